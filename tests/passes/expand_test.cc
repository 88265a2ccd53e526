#include "formats/tflite/models.h"
#include "ops/operator.h"
#include "ops/validate.h"
#include "passes/passes.h"

namespace assay::formats::tflite {
namespace {

using enum DType;

// `count` values that run through `range` steps around 0 in a scattered order.
Integers scattered(int64_t count, int64_t range) {
  Integers values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = (i * i * 31 + i * 7919) % range - range / 2;
  return values;
}

// Under TOSA's rules, so that an overflow is an error.
void expect_expands(const Model& model, int64_t range) {
  const Tensor& input = model.subgraphs[0].tensors[0];
  const Integers values = scattered(graph::element_count(input.shape), range);
  graph::Graph graph = lower(model, {});
  ASSERT_TRUE(ops::validate(graph).needs.contains(ops::kExtra));
  passes::expand_extra_operators(graph);
  graph.tosa_rules = true;
  const ops::Findings findings = ops::validate(graph);
  EXPECT_FALSE(findings.needs.contains(ops::kExtra) || findings.needs.contains("1.1"));
  Session expanded = api::model_of("expanded", graph, {.engine = Engine::kReference}).session();
  EXPECT_EQ(integers(expanded.run({array(input, values)})[0]), run(model, {values}));
}

TEST(Expand, Softmax) {
  for (const DType output : {kInt8, kInt16}) {
    for (const Shape& shape : {Shape{3, 1}, Shape{2, 200, 10}, Shape{2, 1001}, Shape{1, 4095}}) {
      for (const int64_t range : {1, 9, 256}) {
        expect_expands(
            one_layer("SOFTMAX", {int8(shape, 0.08F)}, plain(output, shape), {{"beta", 1.0}}),
            range);
      }
    }
  }
}

TEST(Expand, SoftmaxWhoseSumWouldOverflow) {
  for (const float scale : {1e-3F, 9.0F}) {
    expect_expands(
        one_layer("SOFTMAX", {int8({1, 40000}, scale)}, plain(kInt8, {1, 40000}), {{"beta", 1.0}}),
        256);
  }
}

TEST(Expand, WideTable) {
  expect_expands(one_layer("TANH", {quantized(kInt16, {4, 500}, 1e-4F)},
                           quantized(kInt16, {4, 500}, 0x1p-15F)),
                 65536);
}

TEST(Expand, GroupedConvolution) {
  const Tensor weights = holding(int8({6, 3, 3, 2}, 0.002F), scattered(108, 255));
  for (const DType dtype : {kInt8, kInt16}) {
    const Tensor images = quantized(dtype, {1, 5, 5, 6}, 1, dtype == kInt8 ? 9 : 0);
    expect_expands(one_layer("CONV_2D", {images, weights, list(scattered(6, 999))}, images), 256);
  }
}

}  // namespace
}  // namespace assay::formats::tflite
