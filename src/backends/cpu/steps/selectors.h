#pragma once

#include "backends/cpu/steps/step.h"

namespace assay::cpu {

std::optional<Step> select_convolution(const Selection&, int);
std::optional<Step> select_gradient(const Selection&, int);
std::optional<Step> select_row_products(const Selection&, int);
std::optional<Step> select_matmul(const Selection&, int);
std::optional<Step> select_quantized_arithmetic(const Selection&, int);
std::optional<Step> select_resize(const Selection&, int);
std::optional<Step> select_pool(const Selection&, int);
std::optional<Step> select_reduction(const Selection&, int);
std::optional<Step> select_strided_copy(const Selection&, int);
std::optional<Step> select_gather_or_scatter(const Selection&, int);
std::optional<Step> select_byte_table(const Selection&, int);
std::optional<Step> select_wide_rescale(const Selection&, int);
std::optional<Step> select_real_rescale(const Selection&, int);
std::optional<Step> select_dynamic_quantize(const Selection&, int);
std::optional<Step> select_dequantize_sums(const Selection&, int);
std::optional<Step> select_wide_matmul(const Selection&, int);
std::optional<Step> select_lstm(const Selection&, int);
std::optional<Step> select_view(const Selection&, int);
std::optional<Step> select_softmax(const Selection&, int);
std::optional<Step> select_bilinear_sample(const Selection&, int);
std::optional<Step> select_elementwise(const Selection&, int);
std::optional<Step> select_reference_loop(const Selection&, int);

/// Each is offered every free node, from the last to the first, before the next one is.
inline constexpr Selector kSelectors[] = {
    select_convolution,
    select_gradient,
    select_row_products,
    select_matmul,
    select_wide_matmul,
    select_dequantize_sums,
    select_quantized_arithmetic,
    select_resize,
    select_pool,
    select_reduction,
    select_view,
    select_strided_copy,
    select_gather_or_scatter,
    select_byte_table,
    select_wide_rescale,
    select_real_rescale,
    select_dynamic_quantize,
    select_softmax,
    select_bilinear_sample,
    select_lstm,
    select_elementwise,  // Late, so that its regions take no part of another step.
    select_reference_loop,
};

}  // namespace assay::cpu
