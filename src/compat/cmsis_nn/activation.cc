// Functions of one tensor: rectifiers, sigmoids and the softmax.
#include <algorithm>
#include <limits>

#include "compat/cmsis_nn/operands.h"
#include "formats/tflite/tables.h"
#include "graph/elements.h"

namespace assay::cmsis_nn {
namespace {

using ops::Expr;

template <class Function>
graph::Graph map(Bits bits, int32_t size, const Function& function) {
  graph::Graph graph{.tosa_rules = false};
  ops::Builder builder(graph);
  const Expr input{builder, builder.input("input", type_of(bits), {count_of("the input", {size})})};
  builder.output("output", function(input).id());
  return graph;
}

struct Rectifier {
  Bits bits;
  int32_t size;
  int32_t highest;
};

graph::Graph lower_rectifier(const Rectifier& layer, Constants /*constants*/) {
  return map(layer.bits, layer.size, [&](const Expr& x) { return x.clamp(0, layer.highest); });
}

template <class T>
void rectify(T* values, int32_t size, int32_t highest) {
  if (size != 0) run<lower_rectifier>(Rectifier{kBitsOf<T>, size, highest}, {}, {{values}, values});
}

struct Sigmoid {
  int32_t function;
  int32_t size;
  int32_t left_shift;
};

graph::Graph lower_sigmoid(const Sigmoid& layer, Constants /*constants*/) {
  require(layer.function == ARM_SIGMOID || layer.function == ARM_TANH, "there is no function {}",
          layer.function);
  require(layer.left_shift >= -31 && layer.left_shift <= 14,
          "left_shift must be -31 to 14, but is {}", layer.left_shift);
  const int up = std::max(layer.left_shift, 0), down = std::max(-layer.left_shift, 0);
  const auto sample = [&](int64_t x) {
    const int64_t argument = ((3 * x << up) + (int64_t{1} << down >> 1)) >> down;
    return layer.function == ARM_SIGMOID ? formats::tflite::interpolated_logistic(argument)
                                         : formats::tflite::interpolated_tanh(argument);
  };
  return map(16, layer.size, [&](const Expr& x) {
    return formats::tflite::look_up(x, formats::tflite::make_table(x.builder(), x.dtype(), sample));
  });
}

struct Softmax {
  int32_t rows;
  int32_t columns;
  int32_t multiplier;
  int32_t shift;
  int32_t diff_min;
};

template <DType kInput, DType kOutput>
graph::Graph lower_softmax(const Softmax& layer, Constants tables) {
  count_of("the input", {layer.rows, layer.columns});
  const Shape shape = {layer.rows, layer.columns};
  ModelBuilder model;
  OperatorEntry op{
      .name = "SOFTMAX", .inputs = {model.input(kInput, shape)}, .options = {{"beta", 1.0}}};
  for (const Constant table : tables) {
    const auto* samples = reinterpret_cast<const int16_t*>(table.data());
    op.stated.softmax_tables.insert(op.stated.softmax_tables.end(), samples,
                                    samples + table.size() / 2);
  }
  if (kInput == DType::kInt16) {
    op.stated.multipliers = {multiplier_of(layer.multiplier, layer.shift)};
    return graph_of(model, model.apply(op, kOutput, shape));
  }
  require(layer.multiplier >= 0 && layer.shift >= 0 && layer.shift <= 31,
          "it needs a multiplier of 0 or more and a shift of 0 to 31, but has {} and {}",
          layer.multiplier, layer.shift);
  op.stated.multipliers = {{layer.multiplier, layer.shift}};
  op.stated.diff_min = layer.diff_min;
  return graph_of(model, model.apply(op, kOutput, shape, graph::lowest_integer(kOutput)));
}

template <DType kInput, DType kOutput, class T>
void softmax(const Softmax& layer, const void* input, T* output, Constants tables = {}) {
  if (layer.rows == 0) return;
  if (layer.diff_min <= 0)
    return run<lower_softmax<kInput, kOutput>>(layer, tables, {{input}, output});
  // Not even the largest input counts, which no .tflite layer can say.
  std::fill_n(given(output, "the output"), count_of("the output", {layer.rows, layer.columns}),
              std::numeric_limits<T>::min());
}

}  // namespace
}  // namespace assay::cmsis_nn

using namespace assay::cmsis_nn;

void arm_relu_q7(int8_t* values, uint16_t size) {
  guarded(__func__, [&] { rectify(values, size, INT8_MAX); });
}

void arm_relu_q15(int16_t* values, uint16_t size) {
  guarded(__func__, [&] { rectify(values, size, INT16_MAX); });
}

void arm_relu6_s8(int8_t* values, uint16_t size) {
  guarded(__func__, [&] { rectify(values, size, 6); });
}

arm_cmsis_nn_status arm_nn_activation_s16(const int16_t* input, int16_t* output, int32_t size,
                                          int32_t left_shift, arm_nn_activation_type function) {
  return guarded(__func__, [&] {
    const Sigmoid layer{static_cast<int32_t>(function), size, left_shift};
    if (size != 0) run<lower_sigmoid>(layer, {}, {{input}, output});
  });
}

void arm_softmax_s8(const int8_t* input, int32_t rows, int32_t columns, int32_t multiplier,
                    int32_t shift, int32_t diff_min, int8_t* output) {
  guarded(__func__, [&] {
    softmax<assay::DType::kInt8, assay::DType::kInt8>({rows, columns, multiplier, shift, diff_min},
                                                      input, output);
  });
}

void arm_softmax_s8_s16(const int8_t* input, int32_t rows, int32_t columns, int32_t multiplier,
                        int32_t shift, int32_t diff_min, int16_t* output) {
  guarded(__func__, [&] {
    softmax<assay::DType::kInt8, assay::DType::kInt16>({rows, columns, multiplier, shift, diff_min},
                                                       input, output);
  });
}

void arm_softmax_u8(const uint8_t* input, int32_t rows, int32_t columns, int32_t multiplier,
                    int32_t shift, int32_t diff_min, uint8_t* output) {
  guarded(__func__, [&] {
    softmax<assay::DType::kUint8, assay::DType::kUint8>(
        {rows, columns, multiplier, shift, diff_min}, input, output);
  });
}

arm_cmsis_nn_status arm_softmax_s16(const int16_t* input, int32_t rows, int32_t columns,
                                    int32_t multiplier, int32_t shift,
                                    const cmsis_nn_softmax_lut_s16* tables, int16_t* output) {
  return guarded(__func__, [&] {
    constexpr int64_t kSamples = std::tuple_size_v<assay::formats::tflite::Samples>;
    const Constant samples[] = {array(given(tables, "tables")->exp_lut, kSamples, 16, "exp_lut"),
                                array(tables->one_by_one_lut, kSamples, 16, "one_by_one_lut")};
    softmax<assay::DType::kInt16, assay::DType::kInt16>({rows, columns, multiplier, shift, 0},
                                                        input, output, samples);
  });
}
