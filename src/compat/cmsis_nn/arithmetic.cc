// Element-wise functions of two tensors.

#include "compat/cmsis_nn/operands.h"

namespace assay::cmsis_nn {
namespace {

struct Pair {
  int32_t size;
  int32_t a_offset;
  int32_t b_offset;
  cmsis_nn_scaling to_output;
  Finish finish;
};

struct Sum {
  Pair pair;
  cmsis_nn_scaling from_a;
  cmsis_nn_scaling from_b;
  int32_t left_shift;
};

graph::Graph lower_pair(const Pair& layer, OperatorEntry op) {
  const Shape shape = {count_of("an input", {layer.size})};
  ModelBuilder model;
  op.inputs = {add_input(model, layer.finish.bits, shape, layer.a_offset),
               add_input(model, layer.finish.bits, shape, layer.b_offset)};
  op.stated.multipliers.push_back(multiplier_of(layer.to_output.multiplier, layer.to_output.shift));
  return finish_with(model, std::move(op), layer.finish, shape);
}

graph::Graph lower_sum(const Sum& layer, Constants /*constants*/) {
  return lower_pair(
      layer.pair,
      {.name = "ADD",
       .stated = {.multipliers = {multiplier_of(layer.from_a.multiplier, layer.from_a.shift),
                                  multiplier_of(layer.from_b.multiplier, layer.from_b.shift)},
                  .left_shift = layer.left_shift}});
}

graph::Graph lower_product(const Pair& layer, Constants /*constants*/) {
  return lower_pair(layer, {"MUL"});
}

enum class Choice : int32_t { kMinimum, kMaximum };

struct Extremum {
  Choice choice;
  cmsis_nn_dims a;
  cmsis_nn_dims b;
  cmsis_nn_dims output;
};

graph::Graph lower_extremum(const Extremum& layer, Constants /*constants*/) {
  ModelBuilder model;
  const OperatorEntry op{layer.choice == Choice::kMinimum ? "MINIMUM" : "MAXIMUM",
                         {add_input(model, 8, shape_of(layer.a, "an input")),
                          add_input(model, 8, shape_of(layer.b, "an input"))}};
  return graph_of(model, model.apply(op, DType::kInt8, shape_of(layer.output, "the output")));
}

void choose(Choice choice, const int8_t* a, const cmsis_nn_dims* a_dims, const int8_t* b,
            const cmsis_nn_dims* b_dims, int8_t* output, const cmsis_nn_dims* output_dims) {
  const Extremum layer{choice, *given(a_dims, "a_dims"), *given(b_dims, "b_dims"),
                       *given(output_dims, "output_dims")};
  if (layer.output.n != 0) run<lower_extremum>(layer, {}, {{a, b}, output});
}

}  // namespace
}  // namespace assay::cmsis_nn

using namespace assay::cmsis_nn;

arm_cmsis_nn_status arm_elementwise_add_s8(const int8_t* a, const int8_t* b, int32_t a_offset,
                                           int32_t a_multiplier, int32_t a_shift, int32_t b_offset,
                                           int32_t b_multiplier, int32_t b_shift,
                                           int32_t left_shift, int8_t* output,
                                           int32_t output_offset, int32_t output_multiplier,
                                           int32_t output_shift, int32_t output_min,
                                           int32_t output_max, int32_t size) {
  return guarded(__func__, [&] {
    const Sum layer{{size,
                     a_offset,
                     b_offset,
                     {output_multiplier, output_shift},
                     {8, output_offset, {output_min, output_max}}},
                    {a_multiplier, a_shift},
                    {b_multiplier, b_shift},
                    left_shift};
    if (size != 0) run<lower_sum>(layer, {}, {{a, b}, output});
  });
}

arm_cmsis_nn_status arm_elementwise_mul_s8(const int8_t* a, const int8_t* b, int32_t a_offset,
                                           int32_t b_offset, int8_t* output, int32_t output_offset,
                                           int32_t output_multiplier, int32_t output_shift,
                                           int32_t output_min, int32_t output_max, int32_t size) {
  return guarded(__func__, [&] {
    const Pair layer{size,
                     a_offset,
                     b_offset,
                     {output_multiplier, output_shift},
                     {8, output_offset, {output_min, output_max}}};
    if (size != 0) run<lower_product>(layer, {}, {{a, b}, output});
  });
}

arm_cmsis_nn_status arm_elementwise_add_s16(
    const int16_t* a, const int16_t* b, int32_t /*a_offset*/, int32_t a_multiplier, int32_t a_shift,
    int32_t /*b_offset*/, int32_t b_multiplier, int32_t b_shift, int32_t left_shift,
    int16_t* output, int32_t /*output_offset*/, int32_t output_multiplier, int32_t output_shift,
    int32_t output_min, int32_t output_max, int32_t size) {
  return guarded(__func__, [&] {
    const Sum layer{
        {size, 0, 0, {output_multiplier, output_shift}, {16, 0, {output_min, output_max}}},
        {a_multiplier, a_shift},
        {b_multiplier, b_shift},
        left_shift};
    if (size != 0) run<lower_sum>(layer, {}, {{a, b}, output});
  });
}

arm_cmsis_nn_status arm_elementwise_mul_s16(const int16_t* a, const int16_t* b,
                                            int32_t /*a_offset*/, int32_t /*b_offset*/,
                                            int16_t* output, int32_t /*output_offset*/,
                                            int32_t output_multiplier, int32_t output_shift,
                                            int32_t output_min, int32_t output_max, int32_t size) {
  return guarded(__func__, [&] {
    const Pair layer{
        size, 0, 0, {output_multiplier, output_shift}, {16, 0, {output_min, output_max}}};
    if (size != 0) run<lower_product>(layer, {}, {{a, b}, output});
  });
}

arm_cmsis_nn_status arm_minimum_s8(const cmsis_nn_context* /*scratch*/, const int8_t* a,
                                   const cmsis_nn_dims* a_dims, const int8_t* b,
                                   const cmsis_nn_dims* b_dims, int8_t* output,
                                   const cmsis_nn_dims* output_dims) {
  return guarded(__func__,
                 [&] { choose(Choice::kMinimum, a, a_dims, b, b_dims, output, output_dims); });
}

arm_cmsis_nn_status arm_maximum_s8(const cmsis_nn_context* /*scratch*/, const int8_t* a,
                                   const cmsis_nn_dims* a_dims, const int8_t* b,
                                   const cmsis_nn_dims* b_dims, int8_t* output,
                                   const cmsis_nn_dims* output_dims) {
  return guarded(__func__,
                 [&] { choose(Choice::kMaximum, a, a_dims, b, b_dims, output, output_dims); });
}
