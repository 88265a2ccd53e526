#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "assay/dtype.h"

#pragma GCC visibility push(default)
namespace assay {

using Shape = std::vector<int64_t>;

/// A dimension that the model takes from its inputs.
inline constexpr int64_t kUnknownDimension = -1;

/// Elements in C order that somebody else owns.
struct TensorView {
  DType dtype = DType::kFloat32;
  std::span<const int64_t> shape;
  const void* data = nullptr;
};

/// The same, to be written.
struct MutableTensorView {
  DType dtype = DType::kFloat32;
  std::span<const int64_t> shape;
  void* data = nullptr;
};

/// Elements in C order.
class Tensor {
 public:
  /// Holds zero bits.
  Tensor(DType dtype, Shape shape);
  /// Copies the elements.
  explicit Tensor(const TensorView& view);

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  int64_t size() const { return static_cast<int64_t>(bytes_.size() / size_of(dtype_)); }

  std::span<std::byte> bytes() { return bytes_; }
  std::span<const std::byte> bytes() const { return bytes_; }

  /// The elements as `T`. Throws InputError unless that has an element's size.
  template <class T>
  std::span<T> values() {
    return {reinterpret_cast<T*>(bytes_.data()), count_of_size(sizeof(T))};
  }
  template <class T>
  std::span<const T> values() const {
    return {reinterpret_cast<const T*>(bytes_.data()), count_of_size(sizeof(T))};
  }

  operator TensorView() const { return {dtype_, shape_, bytes_.data()}; }

  MutableTensorView mutable_view() { return {dtype_, shape_, bytes_.data()}; }

  /// Compares bits, so a NaN equals itself.
  bool operator==(const Tensor&) const = default;

 private:
  size_t count_of_size(size_t element_size) const;

  DType dtype_;
  Shape shape_;
  std::vector<std::byte> bytes_;
};

/// real = scale * (integer - zero_point). Both lists are empty if the file states none, and have
/// one entry for each position along `axis` if the tensor is quantized per channel.
struct Quantization {
  std::vector<float> scales;
  std::vector<int64_t> zero_points;
  int axis = 0;
};

/// A tensor as the model's file declares it.
struct TensorInfo {
  std::string name;
  int index = 0;  ///< Its position among the tensors of its subgraph in the file.
  DType dtype = DType::kFloat32;
  Shape shape;         ///< May hold kUnknownDimension.
  bool ranked = true;  ///< If not, any shape will do.
  Quantization quantization;
  /// What a .tflite model's signature calls this input or output, if it has one.
  std::string signature_name;
};

}  // namespace assay
#pragma GCC visibility pop
