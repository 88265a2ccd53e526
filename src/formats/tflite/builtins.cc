#include "formats/tflite/builtins.h"

#include <unordered_map>

#include "base/parse.h"
#include "formats/tflite/builds.h"
#include "formats/tflite/options_check.h"
#include "formats/tflite/schema.h"
#include "formats/tflite/scope.h"

namespace assay::formats::tflite {
namespace {

void choose_oracle(LayerLowering& layer, const Builtin& builtin) {
  if (builtin.tflm_lacks == kAllTypes) return layer.refused_by(Oracle::kTflm, "this operator");
  if (builtin.litert_lacks == kAllTypes) return layer.refused_by(Oracle::kLitert, "this operator");
  for (const int index : layer.op().inputs) {
    if (index == kAbsent) continue;
    const Tensor& tensor = layer.scope().tensor(index);
    if (tensor.sparsity || tensor.is_int2)
      layer.refused_by(Oracle::kTflm, "sparse or int2 weights");
  }
  for (const std::vector<int>* ends : {&layer.op().inputs, &layer.op().outputs}) {
    if (ends->empty() || ends->front() == kAbsent) continue;
    const Tensor& tensor = layer.scope().tensor(ends->front());
    if (tensor.is_resource) continue;
    if (lists(builtin.tflm_lacks, name_of(tensor.dtype)) ||
        (tensor.dtype == DType::kUint8 && !builtin.tflm_takes_uint8)) {
      layer.refused_by(Oracle::kTflm, name_of(tensor.dtype));
    }
    if (lists(builtin.litert_lacks, name_of(tensor.dtype)))
      layer.refused_by(Oracle::kLitert, name_of(tensor.dtype));
  }
}

// The graph holds it as int64, which only the signal operators know to read without a sign.
void refuse_uint64(const LayerLowering& layer) {
  if (layer.op().is_custom) return;
  for (const std::vector<int>* ends : {&layer.op().inputs, &layer.op().outputs}) {
    for (const int index : *ends) {
      if (index != kAbsent && layer.scope().tensor(index).dtype == DType::kUint64)
        fail<UnsupportedError>("Assay takes uint64 only between the signal operators");
    }
  }
}

}  // namespace

const Builtin* find_builtin(const OperatorEntry& op) {
  static const auto table = [] {
    std::unordered_map<std::string_view, Builtin> rows;
    for (const auto family :
         {convolution_builtins,  dense_builtins,      pooling_builtins,  arithmetic_builtins,
          logic_builtins,        activation_builtins, function_builtins, normalization_builtins,
          conversion_builtins,   reduction_builtins,  shape_builtins,    layout_builtins,
          slicing_builtins,      resize_builtins,     lstm_builtins,     svdf_builtins,
          control_flow_builtins, detection_builtins,  decode_builtins,   position_builtins,
          complex_builtins,      signal_builtins,     streaming_builtins}) {
      for (const Builtin& builtin : family()) rows.emplace(builtin.name, builtin);
    }
    return rows;
  }();
  // A custom operator may have any name, also that of a builtin.
  if (op.is_custom && !is_oracles_custom(op.name) && op.name != kDecode) return nullptr;
  const auto found = table.find(op.name);
  return found == table.end() ? nullptr : &found->second;
}

void lower_builtin(LayerLowering& layer) {
  const Builtin& builtin = *find_builtin(layer.op());
  refuse_uint64(layer);
  choose_oracle(layer, builtin);
  check_options(layer);
  builtin.lower(layer);
  note_faults(layer);
}

}  // namespace assay::formats::tflite
