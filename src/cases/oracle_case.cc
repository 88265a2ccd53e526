#include <algorithm>
#include <filesystem>

#include "assay/model.h"
#include "base/arithmetics.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "cases/case_kind.h"
#include "cases/inputs.h"
#include "formats/read.h"
#include "formats/tensors/tensor_file.h"
#include "graph/tensor_type.h"

namespace assay::cases {
namespace {

bool is_oracle_case(const Folder& folder, const std::string& file) {
  return lower_case(file) == "model.tflite" &&
         std::ranges::any_of(kArithmeticNames,
                             [&](std::string_view name) { return folder.has(std::string(name)); });
}

// The arrays `prefix`0.npy, `prefix`1.npy and so on, whose first axis counts the runs.
std::vector<Tensor> read_numbered_files(const std::string& prefix, size_t count,
                                        const Limits& limits) {
  std::vector<Tensor> arrays;
  for (size_t i = 0; i < count; ++i) {
    const std::string path = fmt::format("{}{}.npy", prefix, i);
    const Shape& shape = arrays.emplace_back(formats::read_tensor(path, limits)).shape();
    if (shape.empty() || shape[0] == 0) fail<FileError>("{}: it needs a first axis of steps", path);
  }
  return arrays;
}

std::vector<TensorView> at_step(const std::vector<Tensor>& arrays, int64_t step, int64_t steps) {
  std::vector<TensorView> views;
  for (const Tensor& array : arrays) {
    if (array.shape()[0] != steps) {
      fail<FileError>("all arrays must have {} steps, but one has {}", steps, array.shape()[0]);
    }
    views.push_back(step_of(array, step));
  }
  return views;
}

Verdict judge_against(const Folder& folder, const std::string& file, const std::string& oracle,
                      Arithmetic arithmetic, const TestSettings& settings) {
  Options options = settings.options;
  options.arithmetic = arithmetic;
  const Model model = Model::load(folder.path_of(file), options);
  const std::vector<Tensor> inputs =
      read_numbered_files(folder.path_of("input_"), model.inputs().size(), options.limits);
  const std::vector<Tensor> outputs = read_numbered_files(folder.path_of(oracle + "/output_"),
                                                          model.outputs().size(), options.limits);
  if (outputs.empty()) return {Status::kFailed, "the model has no output to judge"};

  Session session = model.session();
  for (int64_t step = 0, steps = outputs[0].shape()[0]; step < steps; ++step) {
    const std::vector<Tensor> results = session.run(at_step(inputs, step, steps));
    const std::vector<TensorView> expected = at_step(outputs, step, steps);
    for (size_t i = 0; i < results.size(); ++i) {
      if (const Mismatch mismatch = compare_tflite_output(results[i], expected[i], settings)) {
        return {Status::kFailed, fmt::format("{}, step {}, output {} {}: {}", oracle, step, i,
                                             quote(model.outputs()[i].name), *mismatch)};
      }
    }
  }
  return {};
}

bool has_outputs(const Folder& folder, std::string_view name) {
  return folder.has(std::string(name)) &&
         !std::filesystem::exists(folder.path_of(std::string(name) + "/fails.txt"));
}

// Where a build fails, Assay gives the result of the sound one, and must say that it does.
Verdict judge_failing(const Folder& folder, const std::string& file, const TestSettings& settings) {
  const Options& options = settings.options;
  const std::string path = folder.path_of(file);
  const graph::Graph graph = in_context(path, [&] {
    return formats::read_model(read_file(path, options.limits.file_bytes), options);
  });
  const std::string_view name = name_of(options.arithmetic);
  if (graph.has_oracle)
    return {Status::kFailed, fmt::format("{} fails on it, and Assay does not warn of that", name)};
  for (const std::string_view sound : kArithmeticNames) {
    if (!has_outputs(folder, sound)) continue;
    Verdict verdict = judge_against(folder, file, std::string(sound), options.arithmetic, settings);
    verdict.note = fmt::format("{} fails on it; judged against the outputs of {}", name, sound);
    return verdict;
  }
  return {Status::kSkipped, "no build has outputs for it"};
}

Verdict judge_oracle_case(const Folder& folder, const std::string& file,
                          const TestSettings& settings) {
  const Arithmetic arithmetic = settings.options.arithmetic;
  const std::string chosen(name_of(arithmetic));
  if (has_outputs(folder, chosen)) return judge_against(folder, file, chosen, arithmetic, settings);
  if (folder.has(chosen)) return judge_failing(folder, file, settings);
  const auto other = std::ranges::find_if(
      kArithmeticNames, [&](std::string_view name) { return has_outputs(folder, name); });
  const bool stands_for_others =
      arithmetic == Arithmetic::kTflm || arithmetic == Arithmetic::kLitert;
  if (!stands_for_others || other == kArithmeticNames.end())
    return {Status::kSkipped, fmt::format("it has no {}/", chosen)};
  Verdict verdict =
      judge_against(folder, file, std::string(*other), arithmetic_named(*other), settings);
  verdict.note = fmt::format("no outputs of {}; judged with --arithmetic {}", chosen, *other);
  return verdict;
}

}  // namespace

Mismatch compare_tflite_output(const Tensor& result, const TensorView& expected,
                               const TestSettings& settings) {
  if (result.dtype() != expected.dtype) {
    return fmt::format("the type is {}, expected {}", name_of(result.dtype()),
                       name_of(expected.dtype));
  }
  return compare(result, expected, settings.adjusted(tolerance_of_oracles(expected)));
}

const CaseKind kOracleCase{"a model.tflite with outputs in tflm/ or litert/", is_oracle_case,
                           judge_oracle_case};

}  // namespace assay::cases
