#include "assay/model.h"
#include "base/fail.h"
#include "base/text.h"
#include "cases/case_kind.h"
#include "cases/inputs.h"
#include "formats/tensors/tensor_file.h"

namespace assay::cases {
namespace {

bool is_mlir_case(const Folder& folder, const std::string& file) {
  const std::string name = lower_case(file);
  return !folder.has("desc.json") &&
         (name == "model.mlir" || (name == "model.mlirbc" && !folder.has("model.mlir")));
}

class MlirCase {
 public:
  MlirCase(const Folder& folder, const std::string& file, const TestSettings& settings)
      : folder_(folder),
        settings_(settings),
        model_(Model::load(folder.path_of(file), settings.options)) {}

  Verdict judge() const {
    const bool has_results = folder_.has("expected_0.npy");
    // With a first axis more, the arrays hold one run after another.
    const Shape stored =
        has_results ? formats::read_tensor(folder_.path_of("expected_0.npy"), limits()).shape()
                    : Shape();
    const std::vector<TensorInfo>& outputs = model_.outputs();
    const bool has_steps = !outputs.empty() && outputs[0].ranked &&
                           stored.size() == outputs[0].shape.size() + 1 && stored[0] > 0;
    if (has_results && outputs.empty())
      return {Status::kFailed, "the model has no output to judge"};
    const int64_t steps = has_steps ? stored[0] : 0;
    Session session = model_.session();
    for (int64_t step = 0; step < std::max<int64_t>(steps, 1); ++step) {
      std::vector<Tensor> inputs;
      for (const TensorInfo& input : model_.inputs())
        inputs.push_back(read("input", inputs.size(), input, steps, step));
      const std::vector<Tensor> results = session.run(views_of(inputs));
      if (!has_results) return {Status::kSkipped, "it runs, but has no expected_0.npy"};
      for (size_t i = 0; i < results.size(); ++i) {
        const TensorInfo wanted{outputs[i].name, 0, results[i].dtype(), results[i].shape()};
        const Tensor expected = read("expected", i, wanted, steps, step);
        const bool is_wide_float = is_float(wanted.dtype) && bits_of(wanted.dtype) > 8;
        const Tolerance usual = is_wide_float ? tolerance_of_sums(expected) : Tolerance();
        if (const Mismatch mismatch = compare(results[i], expected, settings_.adjusted(usual))) {
          return {Status::kFailed,
                  fmt::format("{}output {} {}: {}", has_steps ? fmt::format("step {}, ", step) : "",
                              i, quote(wanted.name), *mismatch)};
        }
      }
    }
    return {};
  }

 private:
  const Limits& limits() const { return settings_.options.limits; }

  Tensor read(std::string_view role, size_t number, TensorInfo wanted, int64_t steps,
              int64_t step) const {
    if (steps > 0) wanted.shape.insert(wanted.shape.begin(), steps);
    Tensor all = formats::read_tensor(folder_.path_of(fmt::format("{}_{}.npy", role, number)),
                                      wanted, limits());
    return steps > 0 ? Tensor(step_of(all, step)) : std::move(all);
  }

  const Folder& folder_;
  const TestSettings& settings_;
  Model model_;
};

Verdict judge_mlir_case(const Folder& folder, const std::string& file,
                        const TestSettings& settings) {
  try {
    return MlirCase(folder, file, settings).judge();
  } catch (const UnsupportedError& error) {
    return {Status::kSkipped, error.what()};
  } catch (const Error& error) {
    if (folder.has("expected_0.npy")) throw;
    return {Status::kSkipped,
            fmt::format("it has no expected_0.npy, and is refused: {}", error.what())};
  }
}

}  // namespace

const CaseKind kMlirCase{"a model.mlir with input_0.npy and expected_0.npy", is_mlir_case,
                         judge_mlir_case};

}  // namespace assay::cases
