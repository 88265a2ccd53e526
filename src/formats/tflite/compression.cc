#include "formats/tflite/compression.h"

#include <cstring>

#include "base/fail.h"
#include "base/sizes.h"
#include "graph/tensor_type.h"

namespace assay::formats::tflite {
namespace {

size_t index_at(std::span<const uint8_t> stream, int64_t position, int bits) {
  const int64_t first = position * bits / 8, offset = position * bits % 8;
  const size_t pair = size_t{stream[first]} << 8 | (offset + bits > 8 ? stream[first + 1] : 0);
  return pair >> (16 - offset - bits) & ((size_t{1} << bits) - 1);
}

}  // namespace

Bytes decompress(const Compressed& compressed, const Tensor& tensor) {
  const auto& [indices, bits, tables, stated_entries] = compressed;
  if (bits < 1 || bits > 7)
    fail<FileError>("its compressed indices must have 1 to 7 bits, but have {}", bits);
  if (bits_of(tensor.dtype) < 8 && tensor.dtype != DType::kBool)
    fail<UnsupportedError>("it is compressed {}", name_of(tensor.dtype));
  const int64_t count = graph::element_count(tensor.shape);
  const int64_t needed = divide_up(checked_multiply(count, bits), 8);
  if (std::cmp_less(indices.size(), needed))
    fail<FileError>("its compressed indices take {} bytes, but there are {}", needed,
                    indices.size());

  const auto channels = std::max<int64_t>(std::ssize(tensor.quantization.scales), 1);
  const int64_t axis = tensor.quantization.axis;
  int64_t run = 1;  // Of elements in one channel.
  if (channels > 1) {
    if (axis < 0 || axis >= std::ssize(tensor.shape) || tensor.shape[axis] != channels)
      fail<FileError>("it has {} scales, which do not fit axis {} of {}", channels, axis,
                      graph::to_string(tensor.shape));
    for (size_t i = axis + 1; i < tensor.shape.size() && count > 0; ++i) run *= tensor.shape[i];
  }

  const size_t size = size_of(tensor.dtype), all_entries = tables.size() / size;
  const size_t entries = stated_entries > 0 ? stated_entries : all_entries / channels;
  std::string elements(count * size, '\0');
  for (int64_t i = 0; i < count; ++i) {
    const size_t index = index_at(indices.as<uint8_t>(), i, bits);
    const size_t entry = i / run % channels * entries + index;
    if (index >= entries || entry >= all_entries)
      fail<FileError>("its element {} is entry {} of a table that is too short for it", i, index);
    std::memcpy(&elements[i * size], tables.data() + entry * size, size);
  }
  return Bytes::owning(std::move(elements)).aligned(size);
}

}  // namespace assay::formats::tflite
