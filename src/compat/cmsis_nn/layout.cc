// Functions that only move values.
#include <array>
#include <cstring>

#include <algorithm>
#include "compat/cmsis_nn/operands.h"

namespace assay::cmsis_nn {
namespace {

struct Transpose {
  cmsis_nn_dims input;
  cmsis_nn_dims output;
  std::array<uint32_t, 4> order;
};

graph::Graph lower_transpose(const Transpose& layer, Constants /*constants*/) {
  for (const uint32_t axis : layer.order) require(axis < 4, "there is no axis {}", axis);
  ModelBuilder model;
  const OperatorEntry op{"TRANSPOSE",
                         {add_input(model, 8, shape_of(layer.input, "the input")),
                          model.integers({layer.order.begin(), layer.order.end()}, {4})}};
  return graph_of(model, model.apply(op, DType::kInt8, shape_of(layer.output, "the output")));
}

void transpose(const int8_t* input, int8_t* output, const cmsis_nn_dims& input_dims,
               const cmsis_nn_dims* output_dims, const cmsis_nn_transpose_params& params) {
  const int32_t rank = params.num_dims;
  require(rank >= 1 && rank <= 4, "num_dims must be 1 to 4, but is {}", rank);
  const auto leading = [&](const cmsis_nn_dims& dims) {
    return cmsis_nn_dims{dims.n, rank > 1 ? dims.h : 1, rank > 2 ? dims.w : 1,
                         rank > 3 ? dims.c : 1};
  };
  Transpose layer{leading(input_dims), leading(input_dims), {0, 1, 2, 3}};
  if (rank > 1) std::copy_n(given(params.permutations, "permutations"), rank, layer.order.begin());
  // CMSIS-NN reads neither the output's first size nor, below three axes, any other.
  const std::array sizes = {layer.input.n, layer.input.h, layer.input.w, layer.input.c};
  if (rank > 2) layer.output = leading(*given(output_dims, "output_dims"));
  if (rank == 2) layer.output.h = sizes[layer.order[1] % 4];
  layer.output.n = sizes[layer.order[0] % 4];
  run<lower_transpose>(layer, {}, {{input}, output});
}

struct Pad {
  cmsis_nn_dims input;
  cmsis_nn_dims before;
  cmsis_nn_dims after;
  int32_t value;
};

graph::Graph lower_pad(const Pad& layer, Constants /*constants*/) {
  const auto& [input, before, after, value] = layer;
  const Shape padding = {before.n, after.n, before.h, after.h,
                         before.w, after.w, before.c, after.c};
  Shape shape = shape_of(input, "the input");
  ModelBuilder model;
  // PAD fills with the zero point.
  const OperatorEntry op{
      "PAD", {model.input(DType::kInt8, shape, value), model.integers(padding, {4, 2})}};
  for (size_t i = 0; i < padding.size(); ++i) {
    require(padding[i] >= 0, "padding must not be negative, but is {}", padding[i]);
    shape[i / 2] += padding[i];
  }
  count_of("the output", {shape[0], shape[1], shape[2], shape[3]});
  return graph_of(model, model.apply(op, DType::kInt8, shape, value));
}

// Copies `input` to the positions from `offset` of an output that has `total` along the middle
// axis.
void insert(const int8_t* input, const std::array<int64_t, 3>& sizes, int8_t* output, int64_t total,
            int64_t offset) {
  const auto [outer, length, inner] = sizes;
  if (outer == 0 || length == 0 || inner == 0) return;
  require(offset + length <= total, "{} positions from {} do not fit into {}", length, offset,
          total);
  count_of("the output", {outer, total, inner});
  for (int64_t i = 0; i < outer; ++i) {
    std::memmove(given(output, "the output") + (i * total + offset) * inner,
                 given(input, "the input") + i * length * inner, length * inner);
  }
}

}  // namespace
}  // namespace assay::cmsis_nn

using namespace assay::cmsis_nn;

void arm_reshape_s8(const int8_t* input, int8_t* output, uint32_t size) {
  guarded(__func__, [&] { insert(input, {1, size, 1}, output, size, 0); });
}

arm_cmsis_nn_status arm_transpose_s8(const int8_t* input, int8_t* output,
                                     const cmsis_nn_dims* input_dims,
                                     const cmsis_nn_dims* output_dims,
                                     const cmsis_nn_transpose_params* params) {
  return guarded(__func__, [&] {
    transpose(input, output, *given(input_dims, "input_dims"), output_dims,
              *given(params, "params"));
  });
}

arm_cmsis_nn_status arm_pad_s8(const int8_t* input, int8_t* output, int8_t value,
                               const cmsis_nn_dims* input_dims, const cmsis_nn_dims* before,
                               const cmsis_nn_dims* after) {
  return guarded(__func__, [&] {
    const Pad layer{*given(input_dims, "input_dims"), *given(before, "before"),
                    *given(after, "after"), value};
    run<lower_pad>(layer, {}, {{input}, output});
  });
}

void arm_concatenation_s8_x(const int8_t* input, uint16_t x, uint16_t y, uint16_t z, uint16_t w,
                            int8_t* output, uint16_t output_x, uint32_t offset) {
  guarded(__func__, [&] { insert(input, {int64_t{w} * z * y, x, 1}, output, output_x, offset); });
}

void arm_concatenation_s8_y(const int8_t* input, uint16_t x, uint16_t y, uint16_t z, uint16_t w,
                            int8_t* output, uint16_t output_y, uint32_t offset) {
  guarded(__func__, [&] { insert(input, {int64_t{w} * z, y, x}, output, output_y, offset); });
}

void arm_concatenation_s8_z(const int8_t* input, uint16_t x, uint16_t y, uint16_t z, uint16_t w,
                            int8_t* output, uint16_t output_z, uint32_t offset) {
  guarded(__func__, [&] { insert(input, {w, z, int64_t{y} * x}, output, output_z, offset); });
}

void arm_concatenation_s8_w(const int8_t* input, uint16_t x, uint16_t y, uint16_t z, uint16_t w,
                            int8_t* output, uint32_t offset) {
  guarded(__func__,
          [&] { insert(input, {1, w, int64_t{z} * y * x}, output, int64_t{w} + offset, offset); });
}
