#include "tools/hunt/findings.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/arithmetics.h"
#include "base/fail.h"
#include "base/text.h"
#include "cases/generate/case_files.h"
#include "cases/generate/cmsis_layer.h"
#include "cases/generate/original.h"
#include "formats/tensors/npy.h"
#include "formats/tensors/tensor_file.h"
#include "tools/case_source.h"
#include "tools/json.h"

namespace assay::tools {
namespace {

using cases::Specimen;
using Features = std::set<std::string>;

constexpr size_t kMostOfOneFault = 5;

struct Candidate {
  Finding* finding;
  Features features;
  /// Those among them that are sizes and attributes.
  Features geometry;
  int64_t bytes;

  /// A fault at such sizes is seldom the one that shows in small cases, and matters to fewer users.
  bool is_large() const { return bytes > 8192; }
  const Specimen& specimen() const { return finding->failure.specimen; }
  cases::Fault fault() const { return finding->failure.response.fault; }
};

Candidate candidate_of(Finding& finding) {
  Candidate candidate{&finding, {}, {}, finding.failure.specimen.bytes()};
  for (const cases::Draw& draw : features_of(finding.failure.specimen.recipe)) {
    const std::string& feature =
        *candidate.features.insert(draw.is_choice() ? draw.text(draw.value) : draw.name).first;
    if (draw.aspect < cases::Aspect::kScaling) candidate.geometry.insert(feature);
  }
  return candidate;
}

// Which values are wrong, and by how much, depends on the data. Other symptoms do not.
bool shows_alike(const Candidate& a, const Candidate& b) {
  return a.fault() == b.fault() &&
         (a.fault() == cases::Fault::kWrong ||
          a.finding->failure.response.symptom == b.finding->failure.response.symptom);
}

// One fault may show in two ways, such as a crash and wrong values.
bool may_share_a_fault(const Candidate& a, const Candidate& b) {
  return a.fault() == b.fault() ||
         (a.is_large() == b.is_large() && (std::ranges::includes(a.features, b.features) ||
                                           std::ranges::includes(b.features, a.features)));
}

// Lower for one that is more likely to show another fault than those that are kept.
std::tuple<bool, int, bool> sameness(const Candidate& candidate,
                                     const std::vector<Candidate>& kept) {
  const std::vector<cases::Draw> features = features_of(candidate.specimen().recipe);
  std::vector<cases::Draw> new_choices = features;
  std::erase_if(new_choices, [](const cases::Draw& draw) {
    return !draw.is_choice() || draw.aspect != cases::Aspect::kAttribute;
  });
  bool is_explained = false;
  int alike = 0;
  for (const Candidate& other : kept) {
    if (!shows_alike(other, candidate) || other.specimen().type != candidate.specimen().type)
      continue;
    ++alike;
    is_explained = is_explained || other.finding->failure.explains(features);
    std::erase_if(new_choices, [&](const cases::Draw& draw) {
      return other.features.contains(draw.text(draw.value));
    });
  }
  // A case that kept its zero points and scales mostly could not be shrunk any further.
  const bool is_stuck =
      std::ranges::count(features, cases::Aspect::kScaling, &cases::Draw::aspect) > 0;
  return {is_explained, alike + (alike > 0 && (is_stuck || candidate.is_large()) ? 2 : 0),
          new_choices.empty() && alike > 0};
}

// Of one operator, the simplest first.
std::vector<Candidate> choose(std::vector<Candidate> candidates) {
  std::vector<Candidate> kept;
  while (!candidates.empty()) {
    const auto next = std::ranges::min_element(
        candidates, {}, [&](const Candidate& each) { return sameness(each, kept); });
    const auto count = [&](const auto& is_alike) {
      return static_cast<size_t>(std::ranges::count_if(kept, is_alike));
    };
    if (count([&](const Candidate& other) { return may_share_a_fault(*next, other); }) <
        kMostOfOneFault)
      kept.push_back(*next);
    candidates.erase(next);
  }
  return kept;
}

// Code that operators share, such as rounding, shows one fault in all of them.
void fold_across_operators(std::vector<Candidate>& candidates) {
  std::map<std::pair<std::string, Features>, std::vector<Finding*>> clusters;
  for (const Candidate& candidate : candidates) {
    const std::string& symptom = candidate.finding->failure.response.symptom;
    clusters[{symptom, symptom == cases::kOneStepOff ? Features() : candidate.features}].push_back(
        candidate.finding);
  }
  std::set<const Finding*> folded;
  for (auto& [key, cluster] : clusters) {
    std::set<std::string> operators;
    std::vector<Finding*> firsts, others;
    for (Finding* finding : cluster)
      (operators.insert(finding->failure.specimen.op).second ? firsts : others).push_back(finding);
    for (size_t i = kMostOfOneFault; i < firsts.size(); ++i)
      firsts[kMostOfOneFault - 1]->also.push_back(firsts[i]->failure.specimen.op);
    firsts.insert(firsts.end(), others.begin(), others.end());
    if (firsts.size() > kMostOfOneFault)
      folded.insert(firsts.begin() + kMostOfOneFault, firsts.end());
  }
  std::erase_if(candidates,
                [&](const Candidate& candidate) { return folded.contains(candidate.finding); });
}

}  // namespace

int64_t keep_distinct(std::vector<Finding>& findings) {
  std::vector<Candidate> all;
  all.reserve(findings.size());
  for (Finding& finding : findings) all.push_back(candidate_of(finding));
  std::ranges::stable_sort(all, {}, [](const Candidate& each) {
    return std::tuple(each.is_large(), each.features.size(), each.bytes);
  });
  std::map<std::string, std::vector<Candidate>> by_operator;
  int64_t unequal = 0;
  for (const Candidate& candidate : all) {
    // Graphs that fail only as a whole differ in their layers.
    std::vector<Candidate>& others =
        by_operator[candidate.specimen().layers > 1 ? "" : candidate.specimen().op];
    const auto equals = [&](const Candidate& other) {
      return shows_alike(other, candidate) && other.geometry == candidate.geometry &&
             std::ranges::includes(candidate.features, other.features) &&
             other.is_large() == candidate.is_large() &&
             other.specimen().type == candidate.specimen().type &&
             other.specimen().op == candidate.specimen().op;
    };
    if (std::ranges::any_of(others, equals)) continue;
    others.push_back(candidate);
    ++unequal;
  }
  std::vector<Candidate> kept;
  for (auto& [op, candidates] : by_operator) {
    std::vector<Candidate> chosen = choose(std::move(candidates));
    std::ranges::stable_sort(chosen, {}, &Candidate::fault);
    kept.insert(kept.end(), chosen.begin(), chosen.end());
  }
  fold_across_operators(kept);
  std::vector<Finding> distinct;
  distinct.reserve(kept.size());
  for (const Candidate& candidate : kept) distinct.push_back(std::move(*candidate.finding));
  findings = std::move(distinct);
  return unequal - std::ssize(findings);
}

std::string folder_name(const Finding& finding) {
  Specimen named = finding.failure.specimen;
  named.index = -1;
  uint64_t hash = cases::mix(0, named.file());
  for (const Tensor& input : named.inputs) hash = cases::mix(hash, formats::write_npy(input));
  return fmt::format("{}_{}_{:06x}", case_name(named), name_of(finding.failure.response.fault),
                     hash >> 40);
}

Files finding_files(const Finding& finding) {
  Specimen specimen = finding.failure.specimen;
  const cases::Response& response = finding.failure.response;
  if (!specimen.is_tosa()) specimen.format = cases::Format::kTflite;
  Files files = case_files(specimen, "finding");
  for (size_t i = 0; i < response.outputs.size(); ++i) {
    // Like the expected ones beside them.
    const TensorView output = response.outputs[i];
    const bool gains_axis = !specimen.is_tosa() && !specimen.shows_steps;
    files.emplace_back(fmt::format("actual_{}.npy", i),
                       formats::write_npy(gains_axis ? cases::stack({&output, 1}) : output));
  }
  const Json facts = {{"summary", finding.summary},
                      {"kind", name_of(response.fault)},
                      {"operator", specimen.op},
                      {"type", specimen.type},
                      {"symptom", response.symptom},
                      {"detail", response.detail},
                      {"seed", specimen.seed},
                      {"index", specimen.index < 0 ? Json() : Json(specimen.index)},
                      {"format", name_of(specimen.format)},
                      {"arithmetic", name_of(specimen.arithmetic)},
                      {"steps", specimen.shows_steps ? specimen.steps : 0},
                      {"broken_rule", specimen.broken_rule},
                      {"replay", finding.replay}};
  files.emplace_back("finding.json",
                     facts.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  files.emplace_back("summary.txt",
                     fmt::format("{}\n\n{}\n\nSeed {}. To run it again:\n{}\n", finding.summary,
                                 response.detail, specimen.seed, finding.replay));
  return files;
}

Specimen read_finding(const std::string& folder) {
  const std::string path = folder + "/finding.json";
  Specimen facts;
  try {
    const Json json = Json::parse(without_bom(read_file(path).text()));
    facts.format = cases::format_named(json.at("format").get<std::string>());
    facts.arithmetic = arithmetic_named(json.at("arithmetic").get<std::string>());
    facts.shows_steps = json.at("steps").get<int64_t>() > 0;
    facts.broken_rule = json.at("broken_rule").get<std::string>();
    facts.op = json.at("operator").get<std::string>();
    facts.type = json.at("type").get<std::string>();
  } catch (const Json::exception& error) {
    fail<FileError>("{}: {}", path, printable(error.what()));
  }
  facts.own_file = read_file(fmt::format("{}/{}", folder, facts.file_name()));
  for (std::string name; std::filesystem::exists(
           name = fmt::format("{}/input_{}.npy", folder, facts.inputs.size()));) {
    const Tensor input = formats::read_tensor(name);
    const TensorView view = input;
    const bool has_axis = !facts.is_tosa() || facts.shows_steps;
    if (has_axis && (input.shape().empty() || input.shape()[0] == 0 ||
                     (!facts.inputs.empty() && input.shape()[0] != facts.inputs[0].shape()[0])))
      fail<FileError>("{}: it needs the same first axis of runs as the other inputs", name);
    facts.inputs.push_back(has_axis ? input : cases::stack({&view, 1}));
  }
  if (!facts.broken_rule.empty()) return facts;
  return in_context(folder, [&] {
    Specimen specimen = specimen_of(facts.own_file, facts.inputs,
                                    {.arithmetic = facts.arithmetic, .level = Level::kNone});
    compute_outputs(specimen, false);
    specimen.shows_steps = facts.shows_steps || specimen.steps > 1;
    specimen.op = facts.op, specimen.type = facts.type;
    return specimen;
  });
}

}  // namespace assay::tools
