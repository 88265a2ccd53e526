#include <flatbuffers/flatbuffer_builder.h>
#include <fmt/ranges.h>

#include <numeric>
#include "api/model_state.h"
#include "base/random.h"
#include "formats/read.h"
#include "formats/tosa/write.h"
#include "ops/validate.h"
#include "support/tensors.h"

namespace assay::formats::tosa {
namespace {

using enum DType;
using testing::tensor_of;
using testing::throws;
using testing::Values;
using testing::values_of;

// A graph from x to y, in the dialect without quotes around keys.
Bytes text(int major, int minor, const std::string& operators, const std::string& tensors) {
  std::string blocks = fmt::format(
      R"(blocks: [{{name: "main", operators: [{}], tensors: [{}], inputs: ["x"], outputs: ["y"]}}])",
      operators, tensors);
  if (minor != 30) blocks = "regions: [{" + blocks + "}]";
  return Bytes::owning(
      fmt::format("{{version: {{_major: {}, _minor: {}}}, {}}}", major, minor, blocks));
}

std::string node(const char* op, const char* attribute, const char* inputs = R"("x")") {
  return fmt::format(R"({{op: "{}", attribute: {{{}}}, inputs: [{}], outputs: ["y"]}})", op,
                     attribute, inputs);
}

std::string x_and_y(const char* x_type, const char* x_shape, const char* y_type,
                    const char* y_shape) {
  return fmt::format(
      R"({{name: "x", type: "{}", shape: [{}]}}, {{name: "y", type: "{}", shape: [{}]}})", x_type,
      x_shape, y_type, y_shape);
}

Tensor run(const Bytes& file, const Tensor& x, Engine engine = Engine::kReference) {
  return api::model_of("graph", file, {.engine = engine}).session().run({x})[0];
}

Document as_1_0(const Bytes& file) {
  graph::Graph graph = read_model(file, {});
  ops::validate(graph);
  return to_document(graph, {});
}

// The same result from the old file and from both forms of its conversion.
void expect_upgraded(const Bytes& file, const Tensor& x, const Values& expected) {
  const Document document = as_1_0(file);
  for (const Bytes& form :
       {file, Bytes::owning(write_binary(document)), Bytes::owning(write_json(document))}) {
    EXPECT_EQ(values_of(run(form, x)), expected);
  }
}

const Bytes& fully_connected() {
  static const Bytes file = text(0, 80, node("FULLY_CONNECTED", "input_zp: 1", R"("x", "w", "b")"),
                                 x_and_y("INT8", "1, 2", "INT32", "1, 1") +
                                     R"(, {name: "w", type: "INT4", shape: [1, 2], data: [242]},
                    {name: "b", type: "INT32", shape: [1], data: [100, 0, 0, 0]})");
  return file;
}

TEST(Legacy, FullyConnectedBecomesAConvolution) {
  expect_upgraded(fully_connected(), tensor_of(kInt8, {4, 2}, {1, 2}), {100 + 3 * 2 - 1});
}

TEST(Legacy, NarrowShiftsGoUpTo31) {
  const Bytes file =
      text(0, 80, node("LOGICAL_LEFT_SHIFT", "", R"("x", "x")"), x_and_y("INT8", "3", "INT8", "3"));
  expect_upgraded(file, tensor_of(kInt8, {2, 7, 20}), {8, -128, 0});
}

TEST(Legacy, TransposedConvolutionSubtractsItsPadsIn030) {
  const Bytes file = text(
      0, 30,
      node("TRANSPOSE_CONV2D", "out_pad: [0, 0, 1, 0], stride: [1, 1], output_shape: [1, 1, 2, 1]",
           R"("x", "w", "b")"),
      x_and_y("INT8", "1, 1, 3, 1", "INT32", "1, 1, 2, 1") +
          R"(, {name: "w", type: "INT8", shape: [1, 1, 1, 1], data: [2]},
               {name: "b", type: "INT32", shape: [1], data: [0, 0, 0, 0]})");
  expect_upgraded(file, tensor_of(kInt8, {1, 2, 3}, {1, 1, 3, 1}), {4, 6});
}

// Two rows at a stride of 4, cropped to the three between them.
Bytes cropped_to_a_gap(const std::string& tensors) {
  return text(
      0, 30,
      node("TRANSPOSE_CONV2D", "out_pad: [1, 1, 0, 0], stride: [4, 1], output_shape: [1, 3, 2, 1]",
           R"("x", "w", "b")"),
      tensors);
}

TEST(Legacy, AnOutputBetweenStridesIsTheBias) {
  expect_upgraded(cropped_to_a_gap(x_and_y("INT8", "1, 2, 1, 1", "INT32", "1, 3, 2, 1") + R"(,
                      {name: "w", type: "INT4", shape: [1, 1, 2, 1], data: [35]},
                      {name: "b", type: "INT32", shape: [1], data: [7, 0, 0, 0]})"),
                  tensor_of(kInt8, {1, 2}, {1, 2, 1, 1}), Values(6, 7));
  // The weights are infinite, and the bias is 2.
  expect_upgraded(cropped_to_a_gap(x_and_y("FP32", "1, 2, 1, 1", "FP32", "1, 3, 2, 1") + R"(,
                      {name: "w", type: "FP32", shape: [1, 1, 2, 1],
                       data: [0, 0, 128, 127, 0, 0, 128, 127]},
                      {name: "b", type: "FP32", shape: [1], data: [0, 0, 0, 64]})"),
                  tensor_of(kFloat32, {1, 2}, {1, 2, 1, 1}), Values(6, 2));
}

TEST(Legacy, AnOutputBetweenStridesAllocatesNothingBeforeItsCheck) {
  const Bytes file =
      cropped_to_a_gap(x_and_y("INT8", "1000000000, 2, 1, 1000000", "INT32", "1, 3, 2, 1") + R"(,
          {name: "w", type: "INT8", shape: [1, 1, 2, 1], data: [2, 3]},
          {name: "b", type: "INT32", shape: [1], data: [7, 0, 0, 0]})");
  EXPECT_TRUE(throws<GraphError>("weight must have shape", [&] { read_model(file, {}); }));
}

TEST(Legacy, ClampRefusesLaterFloatsWhateverItsBounds) {
  for (const char* type : {"MXINT8", "FP8UE8M0", "FLOAT64"}) {
    const Bytes file =
        text(0, 80, node("CLAMP", "min_fp: [0, 0, 192, 127], max_fp: [0, 0, 0, 127]"),
             x_and_y(type, "1", type, "1"));
    EXPECT_TRUE(throws<GraphError>("does not take", [&] { read_model(file, {}); })) << type;
  }
}

TEST(Legacy, UnsignedTensorsKeepTheirType) {
  const Bytes file = text(
      0, 80, node("RESCALE", "input_zp: 128, multiplier: [1073741824], shift: [30], scale32: true"),
      x_and_y("UINT8", "2", "INT8", "2"));
  EXPECT_EQ(api::model_of("graph", file).inputs()[0].dtype, kUint8);
  EXPECT_EQ(values_of(run(file, tensor_of(kUint8, {0, 255}))), (Values{-128, 127}));
}

TEST(Legacy, EachVersionKeepsItsRules) {
  const auto rescale = [](int minor) {
    return run(text(0, minor, node("RESCALE", "multiplier: [1024], shift: [10], scale32: true"),
                    x_and_y("INT32", "1", "INT32", "1")),
               tensor_of(kInt32, {256}));
  };
  EXPECT_EQ(values_of(rescale(80)), Values{256});
  EXPECT_TRUE(throws<UnpredictableError>("-256 to 255", [&] { rescale(30); }));

  const auto square = [](int major, int minor) {
    return run(
        text(major, minor, node("POW", "", R"("x", "x")"), x_and_y("FP32", "1", "FP32", "1")),
        tensor_of(kFloat32, {-2}));
  };
  EXPECT_EQ(values_of(square(0, 80)), Values{0.25});
  EXPECT_THROW(square(1, 0), UnpredictableError);

  EXPECT_TRUE(throws<GraphError>("before 1.1", [] {
    read_model(text(0, 80, node("CAST", ""), x_and_y("BOOL", "1", "FP32", "1")), {});
  }));
  EXPECT_TRUE(throws<UnsupportedError>("TOSA 0.90", [] { read_model(text(0, 90, "", ""), {}); }));
}

TEST(Variables, BothFormsCarryStateUntilAReset) {
  for (const auto& [read, write] :
       {std::pair("IDENTITY", "IDENTITY"), {"VARIABLE_READ", "VARIABLE_WRITE"}}) {
    const Bytes file =
        text(1, 0,
             fmt::format(
                 R"({{op: "VARIABLE", outputs: ["v"]}}, {{op: "{}", inputs: ["v"], outputs: ["y"]}},
                       {{op: "{}", inputs: ["x"], outputs: ["v"]}})",
                 read, write),
             x_and_y("INT8", "1", "INT8", "1") +
                 R"(, {name: "v", type: "INT8", shape: [1], variable: true, data: [7]})");
    for (const Bytes& form : {file, Bytes::owning(write_binary(as_1_0(file)))}) {
      for (const Engine engine : {Engine::kFast, Engine::kReference}) {
        Session session = api::model_of("graph", form, {.engine = engine}).session();
        const auto step = [&](double x) {
          return values_of(session.run({tensor_of(kInt8, {x})})[0])[0];
        };
        EXPECT_EQ(step(1), 7);
        EXPECT_EQ(step(2), 1);
        session.reset();
        EXPECT_EQ(step(3), 7);
      }
    }
  }
}

TEST(Variables, MisuseIsUnpredictable) {
  const auto with = [](const std::string& operators, const char* variable_shape) {
    run(text(1, 0, operators,
             x_and_y("INT8", "1", "INT8", "1") +
                 fmt::format(R"(, {{name: "v", type: "INT8", shape: [{}], variable: true}})",
                             variable_shape)),
        tensor_of(kInt8, {1}));
  };
  const std::string read = node("VARIABLE_READ", "", R"("v")");
  EXPECT_TRUE(throws<UnpredictableError>("written before", [&] { with(read, "1"); }));
  EXPECT_TRUE(throws<UnpredictableError>("used as int8 [1]", [&] { with(read, "2"); }));
  EXPECT_TRUE(throws<UnpredictableError>("used as int8 [1]", [&] {
    with(R"({op: "VARIABLE_WRITE", inputs: ["x"], outputs: ["v"]}, )" + node("IDENTITY", ""), "2");
  }));
}

TEST(UnknownDimensions, AreTakenFromEachRunsInputs) {
  const Bytes file =
      text(1, 1,
           R"({op: "DIM", attribute: {axis: 0}, inputs: ["x"], outputs: ["n"]}, )" +
               node("TILE", "", R"("x", "n")"),
           x_and_y("INT8", "-1", "INT8", "-1") + R"(], shapes: [{name: "n", rank: 1})");
  const Model model = api::model_of("graph", file);
  EXPECT_EQ(model.inputs()[0].shape, Shape{kUnknownDimension});
  Session session = model.session();
  for (const int size : {2, 3, 1, 2, 4, 5, 6, 7, 8, 9, 10, 3}) {
    EXPECT_EQ(values_of(session.run({tensor_of(kInt8, Values(size, 5))})[0]),
              Values(size * size, 5));
  }
}

TEST(Booleans, AnyByteButZeroComesOutAsOne) {
  const std::array<uint8_t, 3> bytes = {0, 2, 128};
  const Tensor x(TensorView{kBool, Shape{3}, bytes.data()});
  const std::string tensors = x_and_y("BOOL", "3", "BOOL", "3") +
                              R"(, {name: "c", type: "BOOL", shape: [3], data: [0, 255, 58]})";
  for (const std::string& op : {node("IDENTITY", ""), node("IDENTITY", "", R"("c")"),
                                node("SELECT", "", R"("x", "c", "x")")}) {
    for (const Engine engine : {Engine::kFast, Engine::kReference}) {
      EXPECT_EQ(run(text(1, 0, op, tensors), x, engine), tensor_of(kBool, {0, 1, 1})) << op;
    }
  }
}

TEST(Writing, ATypeThatTosaLacksIsRefused) {
  const Document document = as_1_0(
      text(1, 0, "", R"({name: "x", type: "FLOAT64"}, {name: "y", type: "INT8", data: [1]})"));
  EXPECT_TRUE(throws<UnsupportedError>("no type float64", [&] { write_json(document); }));
  EXPECT_TRUE(throws<UnsupportedError>("no type float64", [&] { write_binary(document); }));
}

TEST(Writing, TensorsOfTypeShapeKeepTheirRank) {
  for (const Shape& shape : {Shape{}, Shape{3}, Shape{2, 2}}) {
    const Document document = as_1_0(text(1, 0, "",
                                          fmt::format(R"({{name: "x", type: "SHAPE", shape: {}}},
                            {{name: "y", type: "INT8", data: [1]}})",
                                                      shape)));
    for (const std::string& file : {write_binary(document), write_json(document)}) {
      EXPECT_EQ(api::model_of("graph", Bytes::owning(file)).inputs()[0].shape, shape);
    }
  }
}

// A graph whose output is a constant of two bytes at `offset` in the file.
std::string with_outside_data(uint64_t offset) {
  flatbuffers::FlatBufferBuilder builder;
  using Offset = flatbuffers::Offset<void>;
  const auto table = [&](std::initializer_list<std::pair<int, Offset>> fields,
                         const auto& add_scalars) {
    const auto start = builder.StartTable();
    for (const auto& [slot, target] : fields) builder.AddOffset(4 + 2 * slot, target);
    add_scalars();
    return Offset(builder.EndTable(start));
  };
  const auto list = [&](Offset item) { return builder.CreateVector(&item, 1).Union(); };
  const Offset name = builder.CreateString("y").Union();
  const Offset tensor = table({{0, name}, {1, builder.CreateVector<int32_t>({2}).Union()}}, [&] {
    builder.AddElement<uint32_t>(4 + 2 * 2, 3);
    builder.AddElement<uint64_t>(4 + 2 * 7, offset);
    builder.AddElement<uint64_t>(4 + 2 * 8, 2);
  });
  const Offset block = table({{2, list(tensor)}, {4, list(name)}}, [] {});
  const Offset version = table({}, [&] {
    builder.AddElement<int32_t>(4, 1);
    builder.AddElement<int32_t>(6, 0);
  });
  builder.Finish(table({{0, version}, {1, list(table({{1, list(block)}}, [] {}))}}, [] {}), "TOSA");
  std::string file(reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize());
  file.resize(1000);
  return file + "\5\6";
}

TEST(Binary, ReadsDataOutsideTheFlatBuffer) {
  const Model model = api::model_of("graph", Bytes::owning(with_outside_data(1000)));
  EXPECT_EQ(model.session().run({})[0], tensor_of(kInt8, {5, 6}));
  EXPECT_TRUE(throws<FileError>("truncated",
                                [] { read_model(Bytes::owning(with_outside_data(1001)), {}); }));
}

TEST(Binary, DamageGivesAResultOrAnError) {
  const std::string intact = write_binary(as_1_0(fully_connected()));
  const Tensor x = tensor_of(kInt8, {4, 2}, {1, 2});
  Random random(3);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string damaged = intact;
    const int64_t place = random.between(0, std::ssize(intact) - 1);
    if (trial % 3 == 0) {
      damaged.resize(place);
    } else {
      damaged[place] = static_cast<char>(random.bits());
    }
    try {
      api::model_of("graph", Bytes::owning(damaged), {.limits = {.tensor_bytes = 1 << 20}})
          .session()
          .run({x});
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 2000);
}

TEST(TosaWriter, PutsConstantsAfterTheFlatBufferIfTheyAreTooLarge) {
  constexpr int64_t kCount = 100;
  Values weights(kCount);
  std::iota(weights.begin(), weights.end(), -7);
  const Tensor constant = tensor_of(kInt32, weights);
  const Document document{
      {},
      {{.name = "main",
        .operators = {{.op = "CONST", .outputs = {"w"}}, {"ADD", {}, {"x", "w"}, {"y"}}},
        .tensors = {{"x", kInt32, {kCount}},
                    {.name = "w",
                     .dtype = kInt32,
                     .shape = {kCount},
                     .data = Bytes::copy_of(constant.bytes())},
                    {"y", kInt32, {kCount}}},
        .inputs = {"x"},
        .outputs = {"y"}}}};
  std::string file;
  write_binary(document, [&](std::string_view piece) { file += piece; }, 0);
  EXPECT_TRUE(file.ends_with(document.blocks[0].tensors[1].data.text()));
  const Tensor zeros(kInt32, {kCount});
  EXPECT_EQ(values_of(run(Bytes::owning(file), zeros)), weights);
  file.pop_back();
  EXPECT_THROW(run(Bytes::owning(file), zeros), FileError);
}

}  // namespace
}  // namespace assay::formats::tosa
