#include "tools/hunt/groups.h"

#include <algorithm>

namespace assay::tools {
namespace {

constexpr int kMostOfAType = 400;

bool is_explained(const Group::Suspect& suspect, const std::vector<Finding>& findings) {
  return std::ranges::any_of(findings, [&](const Finding& finding) {
    return finding.failure.specimen.type == suspect.type &&
           finding.failure.explains(suspect.features);
  });
}

}  // namespace

void Group::add(const cases::Specimen& specimen) {
  ++count;
  if (kept_of_type[specimen.type]++ < kMostOfAType)
    suspects.push_back({specimen.index, specimen.type, features_of(specimen.recipe)});
}

bool Group::has_unexplained() const {
  return std::ranges::any_of(
      suspects, [&](const Suspect& suspect) { return !is_explained(suspect, findings); });
}

int64_t Group::take() {
  std::vector<std::pair<bool, int>> ranks;
  ranks.reserve(suspects.size());
  for (const Suspect& suspect : suspects)
    ranks.emplace_back(is_explained(suspect, findings), tried_of_type[suspect.type]);
  const auto next = suspects.begin() + (std::ranges::min_element(ranks) - ranks.begin());
  const int64_t index = next->index;
  ++tried, ++tried_of_type[next->type];
  suspects.erase(next);
  return index;
}

}  // namespace assay::tools
