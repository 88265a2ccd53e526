#include "fuzz/readers.h"

#include <algorithm>
#include <stdexcept>

#include "api/model_state.h"
#include "api/ports.h"
#include "api/prepare.h"
#include "base/fail.h"
#include "cases/case_kind.h"
#include "cases/inputs.h"
#include "formats/benchdnn/batch.h"
#include "formats/c_array.h"
#include "formats/cmsis/read.h"
#include "formats/read.h"
#include "formats/tensors/saved.h"
#include "formats/tensors/tensor_file.h"
#include "ops/builder.h"
#include "ops/operator.h"
#include "ops/validate.h"
#include "support/temporary_folder.h"
#include "tools/convert/convert.h"
#include "tools/diff/dump_source.h"
#include "tools/eval/labels.h"
#include "tools/problems/check.h"

namespace assay::fuzz {
namespace {

// So small that work within them is quick: whatever is slow or large has evaded a limit.
constexpr Limits kLimits{.tensor_bytes = 16 << 10, .nesting = 8, .loop_iterations = 20};

const testing::TemporaryFolder& folder() {
  static const testing::TemporaryFolder instance;
  return instance;
}

// Options follow from the file, so that the file alone repeats a finding.
size_t choice(std::string_view file, size_t count) {
  return std::hash<std::string_view>()(file) % count;
}

// For the same reason, a file may name only those beside it.
bool may_leave_folder(std::string_view file) {
  return std::ranges::any_of(std::array{"..", "\"/", "\\/", "\\u"},
                             [&](const char* start) { return file.find(start) != file.npos; });
}

// The values that may differ between the engines: those that depend on a float which is rounded
// more than once. Whatever passes through a subgraph or a variable counts as such if any value
// does.
std::vector<bool> find_inexact(const graph::Graph& graph) {
  const auto is_inexact = [&](const graph::Node& node) {
    const auto holds_floats = [&](graph::ValueId id) {
      return is_float(graph.values[id].type.dtype);
    };
    return std::ranges::any_of(node.outputs, holds_floats) &&
           !ops::has_trait(node.op, ops::kNeverRounds) &&
           !ops::has_trait(node.op, ops::kCorrectlyRounded);
  };
  const bool has_any = std::ranges::any_of(graph.subgraphs, [&](const graph::Subgraph& subgraph) {
    return std::ranges::any_of(subgraph.nodes, is_inexact);
  });
  std::vector<bool> inexact(graph.values.size());
  for (const graph::Node& node : graph.main().nodes) {
    const bool inherits =
        std::ranges::any_of(node.inputs, [&](graph::ValueId id) { return inexact[id]; });
    for (const graph::ValueId id : node.outputs) {
      inexact[id] = inherits || is_inexact(node) || (has_any && ops::has_effects(node));
    }
  }
  return inexact;
}

// Empty where a REQUIRE fails.
std::optional<std::vector<Tensor>> try_run(const Model& model, const std::vector<Tensor>& inputs,
                                           std::span<const int> tensors) {
  try {
    Session session = model.session();
    return tensors.empty() ? session.run(cases::views_of(inputs))
                           : session.run(cases::views_of(inputs), tensors);
  } catch (const UnpredictableError&) {
    return std::nullopt;
  }
}

// The engines must give the same for every tensor that is exact, and a strict one the same outcome.
void run_on_both_engines(graph::Graph graph, Options options,
                         FunctionRef<std::vector<Tensor>(const Model&)> inputs_for) {
  options.engine = Engine::kReference;
  const Model reference = api::model_of("graph", graph, options);
  options.engine = Engine::kFast;
  const Model fast = api::model_of("graph", graph, options);
  const std::vector<Tensor> inputs = inputs_for(reference);
  api::check(graph, options);
  const std::vector<bool> inexact = find_inexact(graph);
  const auto is_inexact = [&](graph::ValueId id) -> bool { return inexact[id]; };
  const bool is_exact = std::ranges::count(inexact, true) == 0;

  // Asking for a tensor keeps it from being fused, so the outputs alone are compared first.
  const auto compare = [&](const std::vector<graph::ValueId>& values,
                           std::span<const int> tensors) {
    const auto expected = try_run(reference, inputs, tensors),
               results = try_run(fast, inputs, tensors);
    if (is_exact && (options.strict || expected) && expected.has_value() != results.has_value()) {
      throw std::logic_error("the engines disagree on the outcome");
    }
    for (size_t i = 0, port = 0; expected && results && i < values.size(); ++i) {
      if (!is_inexact(values[i]) && cases::compare((*results)[port], (*expected)[port])) {
        throw std::logic_error("the engines disagree");
      }
      port += graph.values[values[i]].type.block_scaled ? 2 : 1;
    }
  };
  compare(graph.main().outputs, {});
  std::vector<graph::ValueId> earlier = api::layer_outputs(graph);
  std::erase_if(earlier, is_inexact);
  if (is_exact || earlier.empty()) return;
  const std::vector<int> indices =
      api::indices_of(api::ports_of(graph, earlier, api::Shapes::kChecked));
  compare(api::values_at(graph, indices), indices);
}

void run_graph(const graph::Graph& graph, const std::vector<Tensor>& inputs) {
  run_on_both_engines(graph, {.limits = kLimits}, [&](const Model&) { return inputs; });
}

void exercise_model(std::string_view file) {
  Options options{.arithmetic = static_cast<Arithmetic>(choice(file, 3)),
                  .level = static_cast<Level>(choice(file, 2)),
                  .limits = kLimits,
                  .strict = choice(file, 11) < 5};
  const auto load = [&](const Options& chosen) {
    return Model::from_bytes(std::as_bytes(std::span(file)), chosen);
  };
  const auto random_inputs = [](const Model& model) {
    return cases::gather_inputs(model, {.random = true});
  };
  load(options);
  run_on_both_engines(formats::read_model(Bytes::owning(std::string(file)), options), options,
                      random_inputs);

  if (choice(file, 7) == 0) {
    const std::string path = folder().write("model", file);
    tools::convert_model(path, path + (choice(file, 5) == 0 ? ".json" : ".tosa"), options);
  } else if (choice(file, 7) == 1) {
    options.floats = choice(file, 5) == 0 ? Floats::kPrecise : Floats::kBounds;
    const Model model = load(options);
    model.session().run(cases::views_of(random_inputs(model)));
  }
}

// What is read must also be written, and then be read again.
void exercise_mlir(std::string_view file) {
  exercise_model(file);
  if (choice(file, 13) > 2) return;
  const Options options{.level = Level::kNone, .limits = kLimits};
  const std::string path = folder().write("model", file);
  tools::convert_model(path, path + ".mlir", options);
  try {
    Model::load(path + ".mlir", options);
  } catch (const FileError& error) {
    throw std::logic_error(error.what());
  }
}

DType some_type(std::string_view file) {
  using enum DType;
  constexpr DType kTypes[] = {kBool,     kInt4,       kInt8,      kUint8,   kInt16,
                              kInt32,    kInt48,      kInt64,     kFloat16, kFloat32,
                              kBFloat16, kFloat8E4M3, kFloat4E2M1};
  return kTypes[choice(file, std::size(kTypes))];
}

void run_cast_of(const Tensor& tensor) {
  graph::Graph graph;
  ops::Builder builder(graph);
  const graph::ValueId input = builder.input("x", tensor.dtype(), tensor.shape());
  builder.output("y", builder.cast(input, DType::kInt16));
  run_graph(graph, {tensor});
}

void exercise_tensor(std::string_view file) {
  const std::string path = folder().write("tensor", file);
  const Tensor stored = formats::read_tensor(path);
  const TensorInfo wanted{"x", 0, some_type(file), Shape(stored.shape().size(), kUnknownDimension)};
  const Tensor tensor = formats::read_tensor(path, wanted);
  formats::write_tensor(path, tensor);
  run_cast_of(tensor);
}

void exercise_csv(std::string_view file) {
  const TensorInfo wanted{"x", 0, some_type(file), {1, kUnknownDimension}};
  run_cast_of(formats::SavedFile("values.csv", Bytes::owning(std::string(file)))
                  .read(wanted, {.limits = kLimits})
                  .tensor);
}

formats::Reading some_reading(std::string_view file) {
  return {.radix = static_cast<formats::Radix>(choice(file, 7) % 5 % 3),
          .is_dump = choice(file, 11) < 8,
          .takes_reals = choice(file, 17) == 0,
          .limits = kLimits};
}

void expect_whole(const formats::Saved& saved, const TensorInfo& wanted) {
  if (saved.tensor.shape() != wanted.shape || saved.count < 1 || saved.count > saved.tensor.size())
    throw std::logic_error("a dump does not have its tensor's shape");
}

void exercise_dump(std::string_view file) {
  const TensorInfo wanted{"x", 0, some_type(file), {1, 6, 8}};
  const char* name =
      std::array{"dump.txt", "dump.txt", "dump", "dump.txt", "dump.bin"}[choice(file, 5)];
  expect_whole(
      formats::SavedFile(name, Bytes::owning(std::string(file))).read(wanted, some_reading(file)),
      wanted);
}

void exercise_log(std::string_view file) {
  const TensorInfo wanted{"x", 0, some_type(file), {1, 6, 8}};
  for (const tools::DumpEntry& entry : tools::dumps_in_log("log", file).entries) {
    entry.radix_shown(wanted);
    expect_whole(entry.read(wanted, some_reading(file)), wanted);
  }
}

void exercise_labels(std::string_view file) {
  const tools::ClassNames names =
      choice(file, 2) == 0 ? tools::ClassNames() : tools::ClassNames{"yes", "no", "a, b"};
  const tools::Labels labels = tools::labels_in_text(file, names);
  if (std::ranges::any_of(labels.classes, [](int64_t label) { return label < 0; }))
    throw std::logic_error("a label is negative");
  tools::labels_by_name(labels, labels.files);
  tools::read_class_names(folder().write("classes", file));
}

void exercise_c_array(std::string_view file) {
  const Bytes model = formats::unwrap_model(Bytes::owning(std::string(file)));
  if (model.size() > file.size()) throw std::logic_error("a model is longer than its text");
}

// The files that most descriptions name.
void write_case_files() {
  folder().write("test.tosa", R"({
    version: {_major: 1, _minor: 0, _patch: 0, _draft: false},
    regions: [{blocks: [{
      name: "main", inputs: ["input-0"], outputs: ["result-0", "result-1"],
      tensors: [{name: "input-0", type: "FP32", shape: [1, 32]},
                {name: "result-0", type: "FP32", shape: [1, 32]},
                {name: "result-1", type: "INT8", shape: [1, 32]}],
      operators: [{op: "EXP", inputs: ["input-0"], outputs: ["result-0"]},
                  {op: "CAST", inputs: ["input-0"], outputs: ["result-1"]}]}]}]})");
  for (const char* name : {"input-0.npy", "input-1.npy", "expected.npy"}) {
    formats::write_tensor(folder().write(name, ""), Tensor(DType::kFloat32, {1, 32}));
  }
}

void exercise_description(std::string_view file) {
  [[maybe_unused]] static const bool is_ready = (write_case_files(), true);
  if (may_leave_folder(file)) return;
  folder().write("desc.json", file);
  const auto engine = static_cast<Engine>(choice(file, 2));
  cases::kTosaCase.judge({folder().path()}, "desc.json", {{.engine = engine, .limits = kLimits}});
}

void exercise_header(std::string_view file) {
  if (may_leave_folder(file)) return;
  const formats::cmsis::Vectors vectors =
      formats::cmsis::read_vectors(folder().write("test_data.h", file), "", {.limits = kLimits});
  for (const std::vector<Tensor>& inputs : vectors.runs) run_graph(vectors.graph, inputs);
}

bool is_small(const formats::benchdnn::Problem& problem) {
  const auto size = [](const Shape& shape) {
    double product = 1;
    for (const int64_t dimension : shape) product *= static_cast<double>(dimension);
    return product;
  };
  const std::array<Shape, 3> shapes = problem.shapes();
  const double weights = size(shapes[1]), points = size(shapes[0]) + size(shapes[2]);
  return weights * points < 2e5 && points < 4096;
}

void exercise_batch(std::string_view file) {
  if (file.find('/') != file.npos) return;
  // A file may name its driver, as a command line does.
  const auto names = [&](std::string_view flag) { return file.find(flag) != file.npos; };
  const char* driver = names("--matmul") ? "matmul" : names("--deconv") ? "deconv" : "conv";
  const formats::benchdnn::Batch batch =
      formats::benchdnn::read_batch(formats::benchdnn::driver_named(driver),
                                    std::array{"--batch=" + folder().write("batch", file)});
  if (batch.problems.empty()) return;
  const formats::benchdnn::Problem& problem = batch.problems[choice(file, batch.problems.size())];
  arguments_of(problem);
  if (!is_small(problem)) return;
  tools::Judged judged;
  if (const cases::Mismatch mismatch =
          tools::check_workload(tools::Workload(problem), {}, judged)) {
    throw std::logic_error(*mismatch);
  }
}

constexpr Reader kReaders[] = {
    {"tosa", false, exercise_model},
    {"tosa-json", true, exercise_model},
    {"mlir", true, exercise_mlir},
    {"mlirbc", false, exercise_mlir},
    {"tflite", false, exercise_model},
    {"npy", true, exercise_tensor},
    {"tensor-json", true, exercise_tensor},
    {"description", true, exercise_description},
    {"header", true, exercise_header},
    {"csv", true, exercise_csv},
    {"batch", true, exercise_batch},
    {"dump", true, exercise_dump},
    {"log", true, exercise_log},
    {"labels", true, exercise_labels},
    {"c-array", true, exercise_c_array},
};

}  // namespace

std::span<const Reader> readers() { return kReaders; }

}  // namespace assay::fuzz
