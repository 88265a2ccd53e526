// The rows of the operator table, from the files of the same names in families/.
#pragma once

#include "ops/operator.h"

namespace assay::ops {

std::vector<Operator> convolution_operators();
std::vector<Operator> gradient_operators();
std::vector<Operator> matmul_operators();
std::vector<Operator> pooling_operators();
std::vector<Operator> fft_operators();
std::vector<Operator> unary_operators();
std::vector<Operator> binary_operators();
std::vector<Operator> reduction_operators();
std::vector<Operator> layout_operators();
std::vector<Operator> gather_operators();
std::vector<Operator> resize_operators();
std::vector<Operator> cast_operators();
std::vector<Operator> rescale_operators();
std::vector<Operator> shape_operators();
std::vector<Operator> control_flow_operators();
std::vector<Operator> custom_operators();
std::vector<Operator> exact_math_operators();
std::vector<Operator> normalization_operators();
std::vector<Operator> lstm_operators();
std::vector<Operator> dynamic_quantization_operators();
std::vector<Operator> sampling_operators();
std::vector<Operator> detection_operators();
std::vector<Operator> selection_operators();
std::vector<Operator> audio_operators();
std::vector<Operator> stepwise_fft_operators();

}  // namespace assay::ops
