#include "formats/tensors/tensor_file.h"

#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/sniff.h"
#include "formats/tensors/npy.h"
#include "formats/tensors/packing.h"
#include "formats/tensors/tensor_json.h"
#include "graph/fit.h"
#include "graph/tensor_type.h"

namespace assay::formats {
namespace {

bool packs_whole_rows(DType dtype, std::span<const int64_t> shape) {
  return is_float(dtype) && bits_of(dtype) < 8 && !shape.empty() &&
         shape.back() * bits_of(dtype) % 8 == 0;
}

Tensor unpack_rows(const Tensor& packed, DType dtype) {
  Shape shape = packed.shape();
  shape.back() = shape.back() * 8 / bits_of(dtype);
  const Bytes elements = unpack(dtype, graph::element_count(shape), Bytes::copy_of(packed.bytes()));
  return Tensor(TensorView{dtype, shape, elements.data()});
}

Tensor parse_as_stated(const Bytes& file) {
  if (is_npy(file)) return read_npy(file);
  if (is_json(file)) return read_tensor_json(file.text());
  refuse_foreign(file, "a tensor in .npy or TOSA's .json");
}

}  // namespace

Tensor parse_tensor(const Bytes& file, const TensorInfo& wanted) {
  Tensor tensor = parse_as_stated(file);
  if (is_npy(file) && npy_layout(file).is_opaque) graph::expect_takes_bits(tensor.dtype(), wanted);
  if (packs_whole_rows(wanted.dtype, wanted.shape) && tensor.dtype() == DType::kUint8 &&
      !tensor.shape().empty() && tensor.shape().back() != wanted.shape.back()) {
    return unpack_rows(tensor, wanted.dtype);
  }
  return tensor;
}

Tensor read_tensor(const std::string& path, const Limits& limits) {
  const Bytes file = read_file(path, limits.file_bytes);
  return in_context(path, [&] { return parse_as_stated(file); });
}

Tensor read_tensor(const std::string& path, const TensorInfo& wanted, const Limits& limits) {
  const Bytes file = read_file(path, limits.file_bytes);
  const Tensor tensor = in_context(path, [&] { return parse_tensor(file, wanted); });
  return in_context(fmt::format("{}: for tensor {}", path, quote(wanted.name)),
                    [&] { return graph::fit(tensor, wanted); });
}

void write_tensor(const std::string& path, const TensorView& tensor) {
  if (!packs_whole_rows(tensor.dtype, tensor.shape)) return write_file(path, write_npy(tensor));
  Shape shape(tensor.shape.begin(), tensor.shape.end());
  shape.back() = shape.back() * bits_of(tensor.dtype) / 8;
  write_file(path, write_npy({DType::kUint8, shape, pack(tensor).data()}));
}

}  // namespace assay::formats
