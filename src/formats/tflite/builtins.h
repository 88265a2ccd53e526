// The table of the operators that Assay lowers. Each file in families/ defines its own rows.
#pragma once

#include <string_view>
#include <vector>

#include "formats/tflite/layer.h"

namespace assay::formats::tflite {

/// In place of a list of types.
inline constexpr std::string_view kAllTypes = "all";

struct Builtin {
  std::string_view name;
  void (*lower)(LayerLowering&) = nullptr;
  /// The types of the first input or output that TFLite Micro refuses. Also uint8, unless
  /// `tflm_takes_uint8`.
  std::string_view tflm_lacks;
  std::string_view litert_lacks;
  bool tflm_takes_uint8 = false;
};

/// Null if Assay lacks it.
const Builtin* find_builtin(const OperatorEntry& op);

/// For an operator that Assay has.
void lower_builtin(LayerLowering& layer);

std::vector<Builtin> convolution_builtins();
std::vector<Builtin> dense_builtins();
std::vector<Builtin> pooling_builtins();
std::vector<Builtin> arithmetic_builtins();
std::vector<Builtin> logic_builtins();
std::vector<Builtin> activation_builtins();
std::vector<Builtin> function_builtins();
std::vector<Builtin> normalization_builtins();
std::vector<Builtin> conversion_builtins();
std::vector<Builtin> reduction_builtins();
std::vector<Builtin> shape_builtins();
std::vector<Builtin> layout_builtins();
std::vector<Builtin> slicing_builtins();
std::vector<Builtin> resize_builtins();
std::vector<Builtin> lstm_builtins();
std::vector<Builtin> svdf_builtins();
std::vector<Builtin> control_flow_builtins();
std::vector<Builtin> detection_builtins();
std::vector<Builtin> decode_builtins();
std::vector<Builtin> position_builtins();
std::vector<Builtin> complex_builtins();
std::vector<Builtin> signal_builtins();
std::vector<Builtin> streaming_builtins();

}  // namespace assay::formats::tflite
