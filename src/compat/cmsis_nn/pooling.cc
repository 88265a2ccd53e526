
#include "compat/cmsis_nn/operands.h"

namespace assay::cmsis_nn {
namespace {

enum class Statistic : int32_t { kAverage, kMaximum };

struct Pool {
  Statistic statistic;
  Bits bits;
  cmsis_nn_dims input;
  cmsis_nn_dims output;
  cmsis_nn_tile filter;
  cmsis_nn_pool_params params;
};

graph::Graph lower_pooling(const Pool& layer, Constants /*constants*/) {
  const auto& [stride, padding, range] = layer.params;
  ModelBuilder model;
  const OperatorEntry op{
      .name = layer.statistic == Statistic::kAverage ? "AVERAGE_POOL_2D" : "MAX_POOL_2D",
      .inputs = {add_input(model, layer.bits, shape_of(layer.input, "the input"))},
      .options = {{"filter_height", int64_t{layer.filter.h}},
                  {"filter_width", int64_t{layer.filter.w}},
                  {"stride_h", int64_t{stride.h}},
                  {"stride_w", int64_t{stride.w}}},
      .stated = {.padding = {{padding.h, padding.w}}}};
  return finish_with(model, op, {layer.bits, 0, range}, shape_of(layer.output, "the output"));
}

template <class T>
void pool(Statistic statistic, const cmsis_nn_pool_params* params, const cmsis_nn_dims* input_dims,
          const T* input, const cmsis_nn_dims* filter_dims, const cmsis_nn_dims* output_dims,
          T* output) {
  Pool layer{statistic,
             kBitsOf<T>,
             *given(input_dims, "input_dims"),
             {input_dims->n, given(output_dims, "output_dims")->h, output_dims->w, input_dims->c},
             {given(filter_dims, "filter_dims")->w, filter_dims->h},
             *given(params, "params")};
  layer.params.stride = steps_over(params->stride, {output_dims->w, output_dims->h});
  run<lower_pooling>(layer, {}, {{input}, output});
}

}  // namespace
}  // namespace assay::cmsis_nn

using namespace assay::cmsis_nn;

arm_cmsis_nn_status arm_avgpool_s8(const cmsis_nn_context* /*scratch*/,
                                   const cmsis_nn_pool_params* params,
                                   const cmsis_nn_dims* input_dims, const int8_t* input,
                                   const cmsis_nn_dims* filter_dims,
                                   const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    pool(Statistic::kAverage, params, input_dims, input, filter_dims, output_dims, output);
  });
}

arm_cmsis_nn_status arm_avgpool_s16(const cmsis_nn_context* /*scratch*/,
                                    const cmsis_nn_pool_params* params,
                                    const cmsis_nn_dims* input_dims, const int16_t* input,
                                    const cmsis_nn_dims* filter_dims,
                                    const cmsis_nn_dims* output_dims, int16_t* output) {
  return guarded(__func__, [&] {
    pool(Statistic::kAverage, params, input_dims, input, filter_dims, output_dims, output);
  });
}

arm_cmsis_nn_status arm_max_pool_s8(const cmsis_nn_context* /*scratch*/,
                                    const cmsis_nn_pool_params* params,
                                    const cmsis_nn_dims* input_dims, const int8_t* input,
                                    const cmsis_nn_dims* filter_dims,
                                    const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    pool(Statistic::kMaximum, params, input_dims, input, filter_dims, output_dims, output);
  });
}

arm_cmsis_nn_status arm_max_pool_s16(const cmsis_nn_context* /*scratch*/,
                                     const cmsis_nn_pool_params* params,
                                     const cmsis_nn_dims* input_dims, const int16_t* input,
                                     const cmsis_nn_dims* filter_dims,
                                     const cmsis_nn_dims* output_dims, int16_t* output) {
  return guarded(__func__, [&] {
    pool(Statistic::kMaximum, params, input_dims, input, filter_dims, output_dims, output);
  });
}
