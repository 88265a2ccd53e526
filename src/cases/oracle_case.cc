#include "assay/model.h"
#include "base/fail.h"
#include "base/text.h"
#include "cases/case_kind.h"
#include "cases/inputs.h"
#include "formats/tensors/tensor_file.h"
#include "graph/tensor_type.h"

namespace assay::cases {
namespace {

bool is_oracle_case(const Folder& folder, const std::string& file) {
  return lower_case(file) == "model.tflite" &&
         (folder.has("tflm") || folder.has("litert") || folder.has("single-rounding"));
}

// The arrays `prefix`0.npy, `prefix`1.npy and so on, whose first axis counts the runs.
std::vector<Tensor> read_steps(const std::string& prefix, size_t count, const Limits& limits) {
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
                      const TestSettings& settings) {
  Options options = settings.options;
  options.arithmetic = arithmetic_named(oracle);
  const Model model = Model::load(folder.path_of(file), options);
  const std::vector<Tensor> inputs =
      read_steps(folder.path_of("input_"), model.inputs().size(), options.limits);
  const std::vector<Tensor> outputs =
      read_steps(folder.path_of(oracle + "/output_"), model.outputs().size(), options.limits);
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

Verdict judge(const Folder& folder, const std::string& file, const TestSettings& settings) {
  const Arithmetic arithmetic = settings.options.arithmetic;
  if (arithmetic == Arithmetic::kSingleRounding) {
    if (!folder.has("single-rounding")) return {Status::kSkipped, "it has no single-rounding/"};
    return judge_against(folder, file, "single-rounding", settings);
  }
  const std::string chosen = arithmetic == Arithmetic::kTflm ? "tflm" : "litert";
  if (folder.has(chosen)) return judge_against(folder, file, chosen, settings);
  std::string other = arithmetic == Arithmetic::kTflm ? "litert" : "tflm";
  if (!folder.has(other)) other = "single-rounding";
  Verdict verdict = judge_against(folder, file, other, settings);
  verdict.note = fmt::format("no outputs of {}; judged with --arithmetic {}", chosen, other);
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
                           judge};

}  // namespace assay::cases
