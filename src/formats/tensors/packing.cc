#include "formats/tensors/packing.h"

#include <vector>

#include "base/fixed_point.h"
#include "base/sizes.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::formats {
namespace {

int stored_bits(DType dtype) { return dtype == DType::kBool ? 8 : bits_of(dtype); }

}  // namespace

bool is_packed(DType dtype) { return static_cast<size_t>(stored_bits(dtype)) < 8 * size_of(dtype); }

size_t packed_size(DType dtype, int64_t count) {
  return checked_add(checked_multiply(count, stored_bits(dtype)), 7) / 8;
}

Bytes unpack(DType dtype, int64_t count, const Bytes& packed) {
  if (count == 0) return Bytes::copy_of({});
  if (!is_packed(dtype)) return packed.slice(0, packed_size(dtype, count)).aligned(size_of(dtype));
  const int bits = stored_bits(dtype);
  std::vector<std::byte> elements(count * size_of(dtype));
  const uint8_t* next = packed.as<uint8_t>().data();
  int64_t pending = 0;
  int pending_bits = 0;
  for (int64_t i = 0; i < count; ++i) {
    for (; pending_bits < bits; pending_bits += 8) pending |= int64_t{*next++} << pending_bits;
    const auto field = static_cast<int64_t>(zero_extend(pending, bits));
    graph::store_integer(dtype, elements.data(), i, is_float(dtype) ? field : wrap(field, bits));
    pending >>= bits;
    pending_bits -= bits;
  }
  return Bytes::owning(std::move(elements));
}

Bytes pack(const TensorView& tensor) {
  const int64_t count = graph::element_count(tensor.shape);
  const size_t size = packed_size(tensor.dtype, count);
  if (!is_packed(tensor.dtype)) {
    return Bytes::copy_of({static_cast<const std::byte*>(tensor.data), size});
  }
  const int bits = stored_bits(tensor.dtype);
  const DType container = bits < 8 ? DType::kInt8 : DType::kInt64;
  std::vector<uint8_t> packed;
  packed.reserve(size);
  uint64_t pending = 0;
  int pending_bits = 0;
  for (int64_t i = 0; i < count; ++i) {
    pending |= zero_extend(graph::load_integer(container, tensor.data, i), bits) << pending_bits;
    for (pending_bits += bits; pending_bits >= 8; pending_bits -= 8, pending >>= 8) {
      packed.push_back(static_cast<uint8_t>(pending));
    }
  }
  if (pending_bits > 0) packed.push_back(static_cast<uint8_t>(pending));
  return Bytes::owning(std::move(packed));
}

}  // namespace assay::formats
