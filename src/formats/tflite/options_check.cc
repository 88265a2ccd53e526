#include "formats/tflite/options_check.h"

#include "formats/tflite/schema.h"

namespace assay::formats::tflite {
namespace {

void check_enumerators(const LayerLowering& layer) {
  const std::pair<std::string_view, int64_t> kLast[] = {
      {"padding", static_cast<int64_t>(Padding::kValid)},
      {"fused_activation_function", static_cast<int64_t>(Activation::kSignBit)},
      {"mode", 1}};
  for (const auto& [name, last] : kLast) {
    const int64_t value = layer.option(name);
    if (value < 0 || value > last)
      fail<UnsupportedError>("its option {} is {}, which has no known meaning", name, value);
  }
  const int64_t bias = layer.option("quantized_bias_type");
  if (bias != 0 && bias != type_code("int32") && bias != type_code("int64"))
    fail<UnsupportedError>("its option quantized_bias_type is {}, and not int32 or int64", bias);
  if (layer.option("diagonal_recurrent_tensors") != 0)
    fail<UnsupportedError>("its option diagonal_recurrent_tensors is set");
  if (!layer.list_option("quant_spec").empty())
    fail<UnsupportedError>("its option quant_spec is set");
}

// An option of 0 was left out.
void expect_stated(const LayerLowering& layer, std::string_view name, int64_t actual) {
  const int64_t stated = layer.option(name);
  expect(stated == 0 || stated == actual, "its option {} is {}, but its tensors make that {}", name,
         stated, actual);
}

}  // namespace

void check_options(const LayerLowering& layer) {
  check_enumerators(layer);
  const OperatorEntry& op = layer.op();
  expect_stated(layer, "num_splits", std::ssize(op.outputs));
  expect_stated(layer, "num", std::ssize(op.outputs));
  expect_stated(layer, "values_count", std::ssize(op.inputs));
  for (const std::string_view name : {"output_type", "out_type"}) {
    if (layer.option(name) != 0)
      expect_stated(layer, name, type_code(name_of(layer.output().file_dtype())));
  }
}

}  // namespace assay::formats::tflite
