#include <filesystem>

#include "api/model_state.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "cases/case_kind.h"
#include "cases/description.h"
#include "cases/inputs.h"
#include "cases/stored_tolerance.h"
#include "formats/read.h"
#include "formats/tensors/tensor_file.h"

namespace assay::cases {
namespace {

namespace fs = std::filesystem;

// The outputs of one run, by name.
using Outputs = std::map<std::string, Tensor>;

const Tensor& output_named(const Outputs& outputs, const std::string& name) {
  const auto found = outputs.find(name);
  if (found == outputs.end()) fail<FileError>("the graph has no output {}", quote(name));
  return found->second;
}

bool is_present(const std::string& path) {
  std::error_code error;
  const bool exists = fs::exists(path, error);
  if (error) fail<FileError>("{}: cannot read: {}", path, error.message());
  return exists;
}

class TosaCase {
 public:
  TosaCase(const Folder& folder, const std::string& file, const TestSettings& settings)
      : folder_(folder),
        settings_(settings),
        description_(read_description(folder.path_of(file), settings.options.limits)),
        graph_(read_file(description_.graph_path, settings.options.limits.file_bytes)) {
    for (const NamedFile& input : description_.inputs) {
      if (!is_present(input.path)) fail<FileError>("{}: the input file is missing", input.path);
    }
  }

  Verdict judge() {
    if (description_.outcome != Outcome::kValid) return judge_rejection();
    const Outputs results = run(settings_.options);
    if (description_.outputs.empty()) fail<FileError>("ofm_name lists no output to judge");
    const bool has_rules = description_.results.empty();
    if (has_rules && description_.compliance.empty()) {
      return {Status::kSkipped, "it runs, but has neither expected results nor compliance data"};
    }
    for (const NamedFile& output : description_.outputs) {
      const Mismatch mismatch =
          has_rules ? check_rules(results, output.name) : check_stored(results, output.name);
      if (mismatch) {
        return {Status::kFailed, fmt::format("output {}: {}", quote(output.name), *mismatch)};
      }
    }
    if (!precise_) return {};
    return {.note = "no stored reference; judged against Assay's own float64 results and bounds"};
  }

 private:
  Outputs run(const Options& options) const {
    const Model model =
        api::model_of(fs::path(description_.graph_path).filename(), graph_, options);
    const std::vector<Tensor> inputs = gather_inputs(model, {}, description_.inputs);
    std::vector<Tensor> tensors = model.session().run(views_of(inputs));
    Outputs outputs;
    for (size_t i = 0; i < tensors.size(); ++i) {
      outputs.emplace(model.outputs()[i].name, std::move(tensors[i]));
    }
    return outputs;
  }

  Verdict judge_rejection() const {
    Options options = settings_.options;
    // Only the reference engine detects every REQUIRE.
    if (description_.outcome == Outcome::kUnpredictable) options.engine = Engine::kReference;
    std::string instead = "it ran";
    try {
      run(options);
    } catch (const Error& error) {
      if (outcome_of(error) == description_.outcome) return {Status::kPassed, error.what()};
      instead = fmt::format("it is {}: {}", outcome_name(outcome_of(error)), error.what());
    }
    const std::string fault = description_.fault.empty() ? "" : " (" + description_.fault + ")";
    return {Status::kFailed, fmt::format("expected the outcome {}{}, but {}",
                                         outcome_name(description_.outcome), fault, instead)};
  }

  Tensor read(const std::string& path, const std::string& name, DType dtype,
              const Shape& shape) const {
    return formats::read_tensor(path, {name, 0, dtype, shape}, settings_.options.limits);
  }

  Mismatch check_stored(const Outputs& results, const std::string& name) const {
    const Tensor& result = output_named(results, name);
    const Tensor expected =
        read(listed_path(description_.results, name), name, result.dtype(), result.shape());
    if (!is_float(result.dtype())) return compare(result, expected);
    if (result == expected) return std::nullopt;
    const graph::Graph graph = formats::read_model(graph_, settings_.options);
    return compare(result, expected, settings_.adjusted(stored_tolerance(graph, expected)));
  }

  Mismatch check_rules(const Outputs& results, const std::string& name) {
    for (const auto& [values, rule] : description_.compliance) {
      const bool is_judged_with_values = values != name && rule.scale_name == name &&
                                         !listed_path(description_.outputs, values).empty();
      if (is_judged_with_values) return std::nullopt;
    }
    const auto found = description_.compliance.find(name);
    if (found == description_.compliance.end()) {
      fail<FileError>("there is no compliance data for output {}", quote(name));
    }
    const Compliance& rule = found->second;
    const Evidence values = gather(results, name, description_.needs_bounds);
    const Mismatch mismatch =
        rule.scale_name.empty()
            ? check_compliance(rule, values)
            : check_compliance(rule, values, gather(results, rule.scale_name, false));
    return mismatch ? Mismatch(fmt::format("{} {}", rule.mode, *mismatch)) : std::nullopt;
  }

  Evidence gather(const Outputs& results, const std::string& name, bool with_bounds) {
    const Tensor& result = output_named(results, name);
    const std::string path = fs::path(folder_.path_of(listed_path(description_.outputs, name)))
                                 .replace_extension(kReferenceExtension);
    const bool is_stored = is_present(path);
    const DType dtype = is_float(result.dtype()) ? DType::kFloat64 : result.dtype();
    Evidence evidence{result, is_stored ? read(path, name, dtype, result.shape())
                                        : own(Floats::kPrecise, precise_, name)};
    if (with_bounds) {
      evidence.bounds = is_stored ? read(bounds_path(path), name, dtype, result.shape())
                                  : own(Floats::kBounds, bounds_, name);
    }
    return evidence;
  }

  const Tensor& own(Floats floats, std::optional<Outputs>& outputs, const std::string& name) const {
    Options options = settings_.options;
    options.floats = floats;
    if (!outputs) outputs = run(options);
    return output_named(*outputs, name);
  }

  const Folder& folder_;
  const TestSettings& settings_;
  Description description_;
  Bytes graph_;
  std::optional<Outputs> precise_;
  std::optional<Outputs> bounds_;
};

bool is_tosa_case(const Folder& /*folder*/, const std::string& file) {
  return lower_case(file) == "desc.json";
}

Verdict judge_tosa_case(const Folder& folder, const std::string& file,
                        const TestSettings& settings) {
  return TosaCase(folder, file, settings).judge();
}

}  // namespace

const CaseKind kTosaCase{"a folder with desc.json", is_tosa_case, judge_tosa_case};

}  // namespace assay::cases
