// Shapes, state, names and refusals.
#include "formats/tflite/models.h"

namespace assay::formats::tflite {
namespace {

using enum DType;

template <class Exception>
std::string refusal(const Model& model) {
  try {
    lower(model, {});
  } catch (const Exception& error) {
    return error.what();
  }
  return "no error";
}

TEST(TfliteLower, AnUnknownBatchTakesTheInputs) {
  Tensor x = int8({1, 1, 2}, 1), y = int8({1, 2}, 1);
  x.signature = {-1, 1, 2};
  y.signature = {-1, 2};
  // The new shape is worked out from the input's, as converters write it.
  const Model model{
      {{.tensors = {x, plain(kInt32, {3}), list({0}), list({3}), list({2}), plain(kInt32, {2}), y},
        .operators = {{"SHAPE", {0}, {1}},
                      {"STRIDED_SLICE", {1, 2, 3, 4}, {5}},
                      {"RESHAPE", {0, 5}, {6}}},
        .inputs = {0},
        .outputs = {6}}}};
  const assay::Model loaded = load(model);
  EXPECT_EQ(loaded.inputs()[0].shape, x.signature);
  EXPECT_EQ(loaded.outputs()[0].shape, y.signature);
  const Integers values = {1, 2, 3, 4, 5, 6};
  EXPECT_EQ(loaded.session().run({array(int8({3, 1, 2}, 1), values)})[0],
            array(int8({3, 2}, 1), values));
  EXPECT_THROW(loaded.session().run({array(int8({1, 1, 6}, 1), values)}), InputError);
}

TEST(TfliteLower, TensorsKeepTheirNamesTypesAndQuantization) {
  Tensor x = quantized(kUint8, {2}, 0.5F, 200), middle = x;
  middle.name = "after/relu";
  const Model model{{{.tensors = {x, middle, int8({2}, 0.5F, 0)},
                      .operators = {{"RELU", {0}, {1}}, {"QUANTIZE", {1}, {2}}},
                      .inputs = {0},
                      .outputs = {2}}}};
  const assay::Model loaded = load(model);
  const TensorInfo& info = loaded.tensors()[0];
  EXPECT_EQ(info.name, "after/relu");
  EXPECT_EQ(info.quantization.zero_points, Integers{200});
  const assay::Tensor input = array(x, {3, 250});
  const std::vector<assay::Tensor> results =
      loaded.session().run(std::vector<TensorView>{input}, std::vector{1, 2});
  EXPECT_EQ(results[0], array(x, {200, 250}));
  EXPECT_EQ(integers(results[1]), (Integers{0, 50}));
}

// Adds its input to a variable, which a subgraph sets once to 100.
Model accumulator(bool initializer_runs_first) {
  const Tensor number = plain(kInt32, {1}), handle{.is_resource = true};
  const OperatorEntry open{"VAR_HANDLE", {}, {0}, {{"shared_name", "total"}}};
  const OperatorEntry once{"CALL_ONCE", {}, {}, {{"init_subgraph_index", 1}}};
  return {{{.tensors = {handle, number, number, number},
            .operators = {initializer_runs_first ? once : open,
                          initializer_runs_first ? open : once,
                          {"READ_VARIABLE", {0}, {2}},
                          {"ADD", {1, 2}, {3}},
                          {"ASSIGN_VARIABLE", {0, 3}}},
            .inputs = {1},
            .outputs = {3}},
           {.tensors = {handle, list({100})}, .operators = {open, {"ASSIGN_VARIABLE", {0, 1}}}}}};
}

TEST(TfliteLower, StateCarriesUntilReset) {
  for (const bool initializer_runs_first : {true, false}) {
    for (const Engine engine : {Engine::kReference, Engine::kFast}) {
      Session session = load(accumulator(initializer_runs_first), {.engine = engine}).session();
      const auto add = [&](int64_t x) {
        return integers(session.run({array(plain(kInt32, {1}), {x})})[0])[0];
      };
      EXPECT_EQ(add(1), 101);
      EXPECT_EQ(add(2), 103);
      session.reset();
      EXPECT_EQ(add(4), 104);
    }
  }
}

TEST(TfliteLower, OneMessageListsEveryUnsupportedOperator) {
  Fields calls_second;
  calls_second.set("init_subgraph_index", int64_t{1});
  const Model model{{{.tensors = {{.unsupported = "string"}},
                      .operators = {{"UNIQUE"},
                                    {"ADD"},
                                    {.name = "ADD", .is_custom = true},
                                    {"UNIQUE"},
                                    {"GATHER", {0}},
                                    {.name = "CALL_ONCE", .options = calls_second}}},
                     {.operators = {{"RANK"}}},
                     {.operators = {{"UNREACHED"}}}}};
  EXPECT_EQ(
      refusal<UnsupportedError>(model),
      "the model has unsupported operators: GATHER on string tensors (layer 4); RANK (layer 0 of "
      "subgraph 1); UNIQUE (layers 0, 3); custom operator ADD (layer 2)");
}

TEST(TfliteLower, AModelFromVelaIsToldWhatToUse) {
  const Model model{{{.operators = {{.name = "ethos-u", .is_custom = true}}}}};
  EXPECT_TRUE(mentions(refusal<UnsupportedError>(model), "from before Vela"));
}

TEST(TfliteLower, ALayerThatMakesNoSenseIsNamed) {
  const Tensor x = int8({1, 2, 2, 1}, 1), one = holding(int8({1, 1, 1, 1}, 1), {1});
  const std::pair<Model, const char*> cases[] = {
      {one_layer("CONV_2D", {x}, x), "input 1 is missing"},
      {one_layer("CONV_2D", {x, one}, x, {{"stride_h", 0}}), "must be positive"},
      {one_layer("CONV_2D", {int8({4}, 1), one}, x), "must have rank 4"},
      {one_layer("CONV_2D", {x, one}, int8(x.shape, -1)), "positive scale"},
      {one_layer("QUANTIZE", {x}, int8(x.shape, 1, 300)), "zero point 300"},
      {one_layer("RESHAPE", {x, list({3})}, x), "cannot take the shape [3]"},
      {one_layer("MEAN", {x, list({4})}, x), "no axis 4"},
      {one_layer("RESHAPE", {x, list({4})}, plain(kFloat32, {4})), "declared as float32"},
      {one_layer("WHILE", {x}, x), "calls itself"},
  };
  for (const auto& [model, message] : cases) {
    EXPECT_TRUE(mentions(refusal<GraphError>(model), message));
    EXPECT_TRUE(mentions(refusal<GraphError>(model), "layer 0"));
  }
  const Model huge = one_layer("FILL", {list({1 << 20, 1 << 20}), list({1})}, plain(kInt32, {}));
  EXPECT_TRUE(mentions(refusal<LimitError>(huge), "exceeds the limit"));
}

}  // namespace
}  // namespace assay::formats::tflite
