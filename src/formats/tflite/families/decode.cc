// The operator that decompresses constants on the device. Here that happens as the model is read.
#include "base/text.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/compression.h"
#include "formats/tflite/schema.h"
#include "formats/tflite/scope.h"
#include "graph/elements.h"

namespace assay::formats::tflite {
namespace {

// The bytes of the header that comes before the tables.
enum Header { kMethod, kVersion, kTableVersion = 4, kBits, kEntries, kHeaderBytes = 16 };

Bytes constant_input(const LayerLowering& layer, size_t input) {
  const Tensor& tensor = layer.scope().tensor(layer.input_index(input));
  expect(static_cast<bool>(tensor.data), "tensor {} must be a constant", quote(tensor.name));
  return tensor.data;
}

Compressed compressed_of(const Bytes& indices, const Bytes& description) {
  const std::span<const uint8_t> header = description.as<uint8_t>();
  expect(header.size() >= kHeaderBytes, "its header must have 16 bytes, but has {}", header.size());
  if (header[kMethod] != 0)
    fail<UnsupportedError>("it decodes by method {}, and not by look-up tables", header[kMethod]);
  if (header[kVersion] != 1 || header[kTableVersion] != 1)
    fail<UnsupportedError>("its header has the versions {} and {}, and not 1", header[kVersion],
                           header[kTableVersion]);
  return {indices, header[kBits] & 7, description.slice(kHeaderBytes, header.size() - kHeaderBytes),
          header[kEntries]};
}

void lower_decode(LayerLowering& layer) {
  ops::Builder& builder = layer.builder();
  for (size_t i = 0; i < layer.op().outputs.size(); ++i) {
    const Tensor& tensor = layer.output(i).tensor();
    layer.scope().context().check_size(tensor.dtype, tensor.shape);
    const Bytes parts[] = {constant_input(layer, 2 * i), constant_input(layer, 2 * i + 1)};
    const Recipe recipe("decoded", tensor.dtype, tensor.shape, tensor.quantization.axis,
                        tensor.quantization.scales.size());
    const Bytes elements = derive(builder.graph().store, recipe, parts, [&] {
      return decompress(compressed_of(parts[0], parts[1]), tensor);
    });
    layer.scope().set_bits(
        layer.output_index(i),
        {builder, builder.constant(graph::as_signed(tensor.dtype), tensor.shape, elements)});
  }
}

}  // namespace

std::vector<Builtin> decode_builtins() {
  return {{.name = kDecode, .lower = lower_decode, .tflm_takes_uint8 = true}};
}

}  // namespace assay::formats::tflite
