#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "base/interrupt.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::ops {

/// How an engine holds float tensors.
enum class Precision {
  kDeclared,
  kFloat64,  // Unrounded, which is what results are judged against.
};

/// The bytes that hold a tensor of `type`.
size_t storage_bytes(const graph::TensorType& type, Precision precision);

/// A node's input or output as the reference loops see it: a view whose elements read as int64_t or
/// double, whatever their type. Offsets count elements in C order.
class Operand {
 public:
  /// `data` is null while the values are not known yet. It is written only if this is an output.
  Operand(const graph::TensorType& type, const void* data,
          Precision precision = Precision::kDeclared);

  const graph::TensorType& type() const { return *type_; }
  DType dtype() const { return type_->dtype; }
  const Shape& shape() const { return type_->shape; }
  int rank() const { return type_->rank(); }
  int64_t dim(int64_t axis) const { return type_->shape[axis]; }
  int64_t size() const { return size_; }
  bool is_float() const { return assay::is_float(dtype()); }

  bool known() const { return data_ != nullptr || size_ == 0; }

  /// The memory, and the type that it holds, which is float64 in a run of that precision.
  std::byte* data() const { return data_; }
  DType storage() const { return storage_; }
  template <class T>
  std::span<T> as() const {
    return {reinterpret_cast<T*>(data_), static_cast<size_t>(size_)};
  }

  int64_t integer(int64_t offset) const { return graph::load_integer(storage_, data_, offset); }

  /// Times its block's scale, if it has one.
  double real(int64_t offset) const {
    const double value = storage_ == DType::kFloat32 ? graph::load<float>(data_, offset)
                                                     : graph::load_real(storage_, data_, offset);
    return scales_ == nullptr ? value : value * scale(offset);
  }

  template <class Number>
  Number get(int64_t offset) const {
    if constexpr (std::is_floating_point_v<Number>) {
      return real(offset);
    } else {
      return integer(offset);
    }
  }

  /// An integer keeps its low bits; a float is rounded to nearest. Neither touches a scale.
  /// Every loop writes through these or `copy`, so they are where it can be interrupted.
  void set(int64_t offset, int64_t value) const {
    poll_interrupt_at(offset);
    graph::store_integer(storage_, data_, offset, value);
  }
  void set(int64_t offset, double value) const {
    poll_interrupt_at(offset);
    graph::store_real(storage_, data_, offset, value);
  }

  /// The scale of the block that holds the element at `offset`.
  bool has_scales() const { return scales_ != nullptr; }
  double scale(int64_t offset) const;
  void set_scale(int64_t offset, double value) const;

  /// The same elements, with their scales in a tensor of its own.
  Operand scaled_by(const Operand& scales) const;

  /// Copies `count` elements, with their scales, from a tensor of the same element type.
  void copy(int64_t offset, const Operand& source, int64_t source_offset, int64_t count = 1) const;

  /// Copies all of a tensor of the same element type and size, which may have another precision.
  void assign(const Operand& source) const;

 private:
  DType scale_storage() const;

  const graph::TensorType* type_;
  std::byte* data_;
  std::byte* scales_ = nullptr;
  int64_t size_;
  DType storage_;
};

}  // namespace assay::ops
