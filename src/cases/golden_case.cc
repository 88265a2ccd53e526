#include "assay/model.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "cases/case_kind.h"
#include "cases/inputs.h"
#include "formats/tensors/saved.h"

namespace assay::cases {
namespace {

constexpr std::string_view kExtension = ".tflite";

// The file NAME_<role><index>_<type>.csv beside NAME.tflite, or "". Its name may leave out the
// type, and an index of 0.
std::string find_csv(const Folder& folder, const std::string& model, std::string_view role,
                     size_t index) {
  const std::string start =
      fmt::format("{}_{}", lower_case(model).substr(0, model.size() - kExtension.size()), role);
  for (const std::string& entry : folder.entries) {
    const std::string name = lower_case(entry);
    if (!name.starts_with(start) || !name.ends_with(".csv")) continue;
    const size_t end = name.find_first_of("_.", start.size());
    const std::string number = name.substr(start.size(), end - start.size());
    if (number == std::to_string(index) || (number.empty() && index == 0)) return entry;
  }
  return "";
}

bool is_golden_case(const Folder& folder, const std::string& file) {
  return lower_case(file).ends_with(kExtension) && !(find_csv(folder, file, "golden", 0).empty() &&
                                                     find_csv(folder, file, "input", 0).empty());
}

Tensor read_beside(const Folder& folder, const std::string& model, std::string_view role,
                   size_t index, const TensorInfo& tensor, const Limits& limits) {
  const std::string file = find_csv(folder, model, role, index);
  if (file.empty()) {
    fail<FileError>("{}_{}{}_{}.csv is missing", model.substr(0, model.size() - kExtension.size()),
                    role, index, name_of(tensor.dtype));
  }
  const std::string path = folder.path_of(file);
  return formats::SavedFile(path, read_file(path, limits.file_bytes))
      .read(tensor, {.limits = limits})
      .tensor;
}

Verdict judge_golden_case(const Folder& folder, const std::string& file,
                          const TestSettings& settings) {
  const Limits& limits = settings.options.limits;
  const Model model = Model::load(folder.path_of(file), settings.options);
  std::vector<Tensor> inputs;
  for (const TensorInfo& input : model.inputs()) {
    inputs.push_back(read_beside(folder, file, "input", inputs.size(), input, limits));
  }
  const std::vector<Tensor> results = model.session().run(views_of(inputs));
  if (results.empty()) return {Status::kFailed, "the model has no output to judge"};
  for (size_t i = 0; i < results.size(); ++i) {
    TensorInfo output = model.outputs()[i];
    output.shape = results[i].shape();
    const Tensor expected = read_beside(folder, file, "golden", i, output, limits);
    if (const Mismatch mismatch = compare_tflite_output(results[i], expected, settings)) {
      return {Status::kFailed, fmt::format("output {} {}: {}", i, quote(output.name), *mismatch)};
    }
  }
  return {};
}

}  // namespace

const CaseKind kGoldenCase{"NAME.tflite with NAME_input0_TYPE.csv and NAME_golden_TYPE.csv",
                           is_golden_case, judge_golden_case, true};

}  // namespace assay::cases
