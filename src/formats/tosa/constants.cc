#include "formats/tosa/constants.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "formats/tensors/packing.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::formats::tosa {
namespace {

Bytes elements(const TensorEntry& tensor, DType dtype, int64_t count, const Bytes& stored) {
  if (stored.size() < packed_size(dtype, count)) {
    fail<GraphError>("tensor {} must hold {} bytes for {} values of {}, but holds {}",
                     quote(tensor.name), packed_size(dtype, count), count, name_of(dtype),
                     stored.size());
  }
  return unpack(dtype, count, stored);
}

Bytes unpack_constant(const TensorEntry& tensor, const Version& version) {
  if (graph::has_unknown_dimension(tensor.shape)) {
    fail<GraphError>("tensor {} holds values, so its shape must be known, but it is {}",
                     quote(tensor.name), graph::to_string(tensor.shape));
  }
  const int64_t count = graph::element_count(tensor.shape);
  if (version.is_legacy() && tensor.dtype == DType::kBFloat16) {
    const Bytes wide = elements(tensor, DType::kFloat32, count, tensor.data);
    std::vector<uint16_t> narrow(count);
    for (int64_t i = 0; i < count; ++i) {
      graph::store_real(tensor.dtype, narrow.data(), i, wide.as<float>()[i]);
    }
    return Bytes::owning(std::move(narrow));
  }
  Bytes values = elements(tensor, tensor.dtype, count, tensor.data);
  if (!tensor.block_scaled) return values;
  const Bytes scales =
      elements(tensor, DType::kFloat8E8M0, count / graph::kBlockSize, tensor.scale_data);
  return Bytes::owning(std::string(values.text()).append(scales.text()));
}

}  // namespace

Bytes constant_data(const TensorEntry& tensor, const Version& version, WeightStore* store) {
  // Most constants stay where they are in the file, and so need no store.
  if (size_of(tensor.dtype) == 1 && bits_of(tensor.dtype) == 8 && !tensor.block_scaled)
    return unpack_constant(tensor, version);
  const Bytes sources[] = {tensor.data, tensor.scale_data};
  return derive(store, Recipe("unpacked", tensor.dtype, tensor.shape, tensor.block_scaled), sources,
                [&] { return unpack_constant(tensor, version); });
}

}  // namespace assay::formats::tosa
