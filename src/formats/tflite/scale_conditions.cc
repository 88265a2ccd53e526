#include "formats/tflite/scale_conditions.h"

#include <algorithm>
#include <cmath>

#include "base/parse.h"
#include "formats/tflite/scaling.h"
#include "formats/tflite/scope.h"

namespace assay::formats::tflite::conditions {
namespace {

// The largest, and 0 for a tensor without one. Nothing here refuses a layer that has been lowered.
double scale_of(const Tensor& tensor) {
  const std::vector<float>& scales = tensor.quantization.scales;
  return scales.empty() || is_float(tensor.dtype) ? 0 : std::ranges::max(scales);
}

int64_t zero_point_of(const Tensor& tensor) {
  return tensor.quantization.zero_points.empty() ? 0 : tensor.quantization.zero_points[0];
}

const Tensor& input_at(Layer layer, size_t input) {
  return layer.scope().tensor(layer.input_index(input));
}
size_t first_slot(Layer layer) { return layer.op().name == "TRANSPOSE_CONV" ? 2 : 0; }
double input_scale(Layer layer) { return scale_of(input_at(layer, first_slot(layer))); }
double output_scale(Layer layer) { return scale_of(layer.output().tensor()); }

// Sources that state their multipliers have scales that mean nothing.
bool has_scales(Layer layer) {
  return layer.stated().multipliers.empty() && input_scale(layer) > 0 && output_scale(layer) > 0;
}

bool differ(const Tensor& a, const Tensor& b, double tolerance = 0) {
  return std::abs(scale_of(a) - scale_of(b)) > tolerance || zero_point_of(a) != zero_point_of(b);
}

}  // namespace

bool has_unfit_bias_scale(Layer layer) {
  const size_t bias = layer.op().name == "TRANSPOSE_CONV" ? 3 : 2;
  const Tensor& weights = input_at(layer, 1);
  const bool is_checked = layer.op().name == "FULLY_CONNECTED"
                              ? weights.quantization.scales.size() == 1
                              : weights.dtype == DType::kUint8;
  if (!has_scales(layer) || !is_checked || !layer.has_input(bias)) return false;
  const double wanted = input_scale(layer) * scale_of(weights);
  return std::abs(wanted - scale_of(input_at(layer, bias))) > 0.02 * output_scale(layer);
}

bool changes_quantization(Layer layer) {
  if (!has_scales(layer)) return false;
  const std::string& op = layer.op().name;
  const Tensor& output = layer.output().tensor();
  if (op == "PADV2") return layer.has_input(2) && differ(input_at(layer, 2), output);
  if (op != "PACK" && op != "ADD_N")
    return differ(input_at(layer, 0), output, op.ends_with("POOL_2D") ? 1e-6 : 0);
  return std::ranges::any_of(layer.op().inputs, [&](int index) {
    return differ(layer.scope().tensor(index), op == "PACK" ? output : input_at(layer, 0));
  });
}

bool has_unusual_output(Layer layer) {
  if (!has_scales(layer)) return false;
  const std::string& op = layer.op().name;
  const bool is_litert = layer.oracle() == Oracle::kLitert;
  const DType from = input_at(layer, 0).dtype, to = layer.output().file_dtype();
  double usual = 0x1p-8;
  if (to == DType::kInt16) {
    usual = from == DType::kInt16 ? 0x1p-15 : 0x1p-16;
    if (is_litert && from != to) return false;
  } else if (op == "LOG_SOFTMAX") {
    usual = 0x1p-4;
  } else if (op == "TANH" || (op != "SOFTMAX" && !is_litert) ||
             (op == "SOFTMAX" && to == DType::kUint8)) {
    return false;
  } else if (op == "L2_NORMALIZATION") {
    usual = 0x1p-7;
  }
  return std::abs(output_scale(layer) / usual - 1) > 1e-3;
}

bool has_tiny_logits(Layer layer) {
  const double beta = layer.op().name == "SOFTMAX" ? layer.real_option("beta") : 1;
  return has_scales(layer) && input_at(layer, 0).dtype != DType::kInt16 &&
         beta * input_scale(layer) <= 0x1p-26;
}

bool has_far_activation_bound(Layer layer) {
  const float highest =
      bounds_of(layer.op().name == "RELU6" ? Activation::kRelu6 : layer.activation()).second;
  return std::isfinite(highest) && has_scales(layer) &&
         highest >= 0x1p31 * std::min(output_scale(layer),
                                      layer.op().name == "RELU6" ? input_scale(layer) : INFINITY);
}

bool scales_up_far(Layer layer) {
  return has_scales(layer) && input_scale(layer) >= 0x1p14 * output_scale(layer);
}

bool has_large_multiplier(Layer layer) {
  if (!has_scales(layer)) return false;
  const std::string& op = layer.op().name;
  if (op == "UNIDIRECTIONAL_SEQUENCE_LSTM")
    return std::ranges::any_of(layer.derived().multipliers,
                               [](Multiplier each) { return each.exponent > 7; });
  const bool is_wide = layer.output().dtype() == DType::kInt16 ||
                       (op == "FULLY_CONNECTED" && layer.oracle() == Oracle::kLitert);
  return is_wide && input_scale(layer) * scale_of(input_at(layer, 1)) >= 128 * output_scale(layer);
}

bool has_extreme_argument(Layer layer) {
  if (!has_scales(layer)) return false;
  const double scale = input_scale(layer);
  const bool is_int16 = input_at(layer, 0).dtype == DType::kInt16;
  if (layer.op().name == "EXP")
    return is_int16 && std::exp(32768 * scale) > 0x1p100 * output_scale(layer);
  if (layer.op().name != "RSQRT") return is_int16 ? scale >= 2 : scale < 0x1p-27;
  const double ratio = 1 / (std::sqrt(scale) * output_scale(layer));
  return ratio >= 0x1p29 || ratio < 0x1p-11;
}

}  // namespace assay::formats::tflite::conditions
