#include "cases/shrink/shrinker.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "cases/generate/original.h"

namespace assay::cases {
namespace {

using Names = std::vector<std::string>;

int64_t distance_of(const Draw& draw) { return std::abs(draw.value - draw.simplest); }

bool fails_alike(const Response& a, const Response& b) {
  return a.fault == b.fault && a.symptom == b.symptom;
}

uint64_t fingerprint(const CaseRecipe& recipe) {
  uint64_t sum = recipe.variant;
  for (const Draw& draw : recipe.draws) sum += mix(draw.value, draw.name);
  return sum;
}

class Shrinker {
 public:
  Shrinker(Failure& best, FunctionRef<Specimen(const CaseRecipe&)> make, const Shrinking& how)
      : best_(best), make_(make), how_(how) {
    // A case that was drawn at random lacks the draws that only shrinking needs.
    best_.specimen.recipe = make(best_.specimen.recipe).recipe;
    outcomes_[fingerprint(best_.specimen.recipe)] = kOther;
  }

  void run() {
    for (int64_t before = -1; std::exchange(before, steps_) != steps_;) {
      for (const Aspect aspect :
           {Aspect::kLayers, Aspect::kSize, Aspect::kAttribute, Aspect::kScaling})
        simplify(aspect);
      if (steps_ != before) continue;
      lower_together();
      if (steps_ == before && best_.response.is_sparse) lower_with_other_values();
      if (steps_ == before) simplify(Aspect::kValues);
    }
    find_cures();
    // Each try of a hang takes the whole timeout.
    if (best_.response.fault != Fault::kTimeout) find_plain_attributes();
  }

 private:
  enum Outcome { kTaken, kPassed, kOther };

  const CaseRecipe& recipe() const { return best_.specimen.recipe; }

  const Draw* find(const std::string& name) const {
    const auto found = std::ranges::find(recipe().draws, name, &Draw::name);
    return found == recipe().draws.end() ? nullptr : &*found;
  }

  Names names_of(Aspect aspect) const {
    Names names;
    for (const Draw& draw : recipe().draws) {
      if (draw.aspect == aspect && distance_of(draw) > 0) names.push_back(draw.name);
    }
    return names;
  }

  std::optional<Specimen> made_from(const CaseRecipe& candidate) const {
    try {
      return make_(candidate);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  Outcome attempt(const CaseRecipe& candidate) {
    const auto [known, is_new] = outcomes_.try_emplace(fingerprint(candidate), kOther);
    if (!is_new || runs_ >= how_.most_runs || std::ssize(outcomes_) > 20 * how_.most_runs)
      return known->second;
    const uint64_t asked = known->first;
    std::optional<Specimen> specimen = made_from(candidate);
    if (!specimen) return kOther;
    // Other draws may have had to change too.
    const uint64_t made = fingerprint(specimen->recipe);
    if (made != asked && !outcomes_.try_emplace(made, kOther).second)
      return outcomes_[asked] = outcomes_[made];
    ++runs_;
    Response response = how_.attempt(*specimen);
    if (response.fault == Fault::kNone) return outcomes_[asked] = outcomes_[made] = kPassed;
    if (!fails_alike(response, best_.response)) return kOther;
    best_ = {std::move(*specimen), std::move(response)};
    ++steps_;
    return kTaken;
  }

  // `nearer` gives each draw's new distance from its simplest value.
  CaseRecipe moved(std::span<const std::string> names, FunctionRef<int64_t(int64_t)> nearer) const {
    CaseRecipe candidate = recipe();
    for (Draw& draw : candidate.draws) {
      if (std::ranges::count(names, draw.name) == 0) continue;
      const int64_t distance = std::clamp<int64_t>(nearer(distance_of(draw)), 0, distance_of(draw));
      draw.value = draw.simplest + (draw.value < draw.simplest ? -distance : distance);
    }
    return candidate;
  }

  bool move_to(std::span<const std::string> names, int64_t distance) {
    CaseRecipe candidate = moved(names, [&](int64_t) { return distance; });
    for (int tries = 0; tries <= variants_; ++tries, ++candidate.variant) {
      const Outcome outcome = attempt(candidate);
      if (outcome != kPassed) return outcome == kTaken;
    }
    return false;
  }

  // Most draws do not matter, so all are tried at once, and then each half.
  void drop(std::span<const std::string> names) {
    if (names.empty() || move_to(names, 0) || names.size() == 1) return;
    drop(names.first(names.size() / 2));
    drop(names.subspan(names.size() / 2));
  }

  // For draws that are equally far from their simplest value.
  void lower(std::span<const std::string> names) {
    const Draw* draw = find(names[0]);
    if (draw == nullptr) return;
    int64_t failing = distance_of(*draw), passing = draw->is_choice()                 ? 8
                                                    : draw->aspect == Aspect::kValues ? 0
                                                                                      : 4;
    const bool is_size = draw->aspect == Aspect::kSize;
    for (int64_t distance = 0; distance <= passing; ++distance) {
      if (distance >= failing || move_to(names, distance)) return;
    }
    // A fault in what is left over after whole blocks shows with fewer blocks.
    for (int64_t block = 8; is_size && block < failing; block *= 2) {
      if (failing % block > passing && move_to(names, failing % block)) failing %= block;
    }
    while (failing - passing > 1) {
      const int64_t middle = (failing + passing) / 2;
      (move_to(names, middle) ? failing : passing) = middle;
    }
    for (const int64_t step : {2, 4}) {
      if (is_size && failing > step && move_to(names, failing - step)) return;
    }
  }

  void simplify(Aspect aspect) {
    drop(names_of(aspect));
    for (const std::string& name : names_of(aspect)) lower({&name, 1});
  }

  // Sizes that must be equal, and a size with the stride or filter that needs it.
  void lower_together() {
    constexpr size_t kMostCombined = 8;
    std::map<std::pair<int64_t, int64_t>, Names> equals;
    for (const std::string& name : names_of(Aspect::kSize))
      equals[{find(name)->value, find(name)->simplest}].push_back(name);
    for (const auto& [values, names] : equals) {
      const int64_t before = steps_;
      if (names.size() > 1) lower(names);
      const size_t count = std::min(names.size(), kMostCombined);
      for (unsigned subset = 3; subset < 1U << count && steps_ == before; ++subset) {
        if (std::popcount(subset) < 2 || std::popcount(subset) > 3) continue;
        Names some;
        for (size_t i = 0; i < count; ++i) {
          if ((subset >> i & 1) != 0) some.push_back(names[i]);
        }
        lower(some);
      }
    }
    const std::vector<Draw> features = features_of(recipe());
    for (size_t i = 0; i < std::min(features.size(), kMostCombined); ++i) {
      for (size_t j = 0; j < i; ++j) {
        if (features[i].is_choice() && features[j].is_choice()) continue;
        const Names pair = {features[i].name, features[j].name};
        if (!move_to(pair, 0)) attempt(moved(pair, [](int64_t distance) { return distance - 1; }));
      }
    }
  }

  void lower_with_other_values() {
    variants_ = how_.variants;
    for (const std::string& name : names_of(Aspect::kSize)) lower({&name, 1});
    drop(names_of(Aspect::kAttribute));
    drop(names_of(Aspect::kScaling));
    variants_ = 0;
  }

  // A choice is the plainest way around a fault, and a size the least so.
  void find_cures() {
    std::vector<Draw> features = features_of(recipe());
    std::ranges::stable_partition(features, [](const Draw& draw) {
      return draw.is_choice() && draw.aspect == Aspect::kAttribute;
    });
    for (const Draw& draw : features) {
      const int64_t distance = draw.is_choice() ? 0 : distance_of(draw) - 1;
      const auto known =
          outcomes_.find(fingerprint(moved({&draw.name, 1}, [&](int64_t) { return distance; })));
      if (known == outcomes_.end() || known->second != kPassed || draw.aspect == Aspect::kValues)
        continue;
      best_.cures.push_back(
          draw.text(draw.simplest + (draw.value < draw.simplest ? -distance : distance)));
      if (best_.cures.size() == 2) return;
    }
  }

  void find_plain_attributes() {
    for (size_t i = 0; i < recipe().draws.size() && runs_ < how_.most_runs; ++i) {
      CaseRecipe other = recipe();
      Draw& draw = other.draws[i];
      if (draw.aspect != Aspect::kAttribute || distance_of(draw) > 0) continue;
      ++draw.value;
      const std::optional<Specimen> specimen = made_from(other);
      if (!specimen || fingerprint(specimen->recipe) == fingerprint(recipe())) continue;
      ++runs_;
      if (how_.attempt(*specimen).fault == Fault::kNone) best_.plain.push_back(draw.name);
    }
  }

  Failure& best_;
  FunctionRef<Specimen(const CaseRecipe&)> make_;
  const Shrinking& how_;
  /// A recipe that was taken is never taken again.
  std::unordered_map<uint64_t, Outcome> outcomes_;
  int64_t runs_ = 0;
  int64_t steps_ = 0;
  int variants_ = 0;
};

// Takes the first layer that fails by itself, if there is one.
void find_one_layer(Failure& failure, const Original& original, const Shrinking& how) {
  const CaseRecipe unchanged;
  for (int64_t layer = 0; layer < std::ssize(original.layers()); ++layer) {
    Draws draws(unchanged);
    std::optional<Specimen> specimen;
    try {
      specimen = original.excerpt(layer, 1, draws);
    } catch (const Error&) {
      continue;
    }
    Response response = how.attempt(*specimen);
    // A rounding error grows in the layers after it, so the symptom may be another.
    if (response.fault != failure.response.fault) continue;
    failure = {std::move(*specimen), std::move(response)};
    return;
  }
}

void shrink_excerpt(Failure& failure, const Shrinking& how) {
  const Original original(failure.specimen);
  const auto make = [&](const CaseRecipe& recipe) {
    Draws draws(recipe);
    return original.excerpt(0, std::ssize(original.layers()), draws);
  };
  failure.specimen.recipe = {};
  failure.cures = failure.plain = {};
  try {
    make({});
  } catch (const Error&) {
    return;  // Nothing can be cut from it.
  }
  Shrinking same_values = how;
  same_values.variants = 0;
  shrink_recipe(failure, make, same_values);
}

}  // namespace

std::vector<Draw> features_of(const CaseRecipe& recipe) {
  std::vector<Draw> features;
  for (const Aspect aspect :
       {Aspect::kAttribute, Aspect::kSize, Aspect::kScaling, Aspect::kValues}) {
    std::ranges::copy_if(recipe.draws, std::back_inserter(features), [&](const Draw& draw) {
      return draw.aspect == aspect && draw.is_told && distance_of(draw) > 0;
    });
  }
  return features;
}

bool Failure::explains(std::span<const Draw> features) const {
  const auto has = [&](const Draw& wanted) {
    const auto found = std::ranges::find(features, wanted.name, &Draw::name);
    if (found == features.end()) return false;
    return wanted.is_choice() ? found->value == wanted.value
                              : distance_of(*found) >= distance_of(wanted);
  };
  return std::ranges::all_of(features_of(specimen.recipe), has) &&
         std::ranges::find_first_of(features, plain, {}, &Draw::name) == features.end();
}

std::string summary_of(const Failure& failure) {
  const Specimen& specimen = failure.specimen;
  Names features;
  for (const Draw& draw : features_of(specimen.recipe)) features.push_back(draw.text(draw.value));
  std::string summary = fmt::format(
      "{} {}: {} ", specimen.layers > 6 ? fmt::format("{} layers", specimen.layers) : specimen.op,
      specimen.type, failure.response.symptom);
  summary += features.empty()
                 ? (specimen.recipe.draws.empty() ? "as it is" : "in the simplest case")
                 : fmt::format("with {}", fmt::join(features, ", "));
  if (!failure.cures.empty())
    summary += fmt::format("; passes with {}", fmt::join(failure.cures, ", or "));
  return summary;
}

void shrink_recipe(Failure& failure, FunctionRef<Specimen(const CaseRecipe&)> make,
                   const Shrinking& how) {
  Shrinker(failure, make, how).run();
}

void shrink_model(Failure& failure, const Shrinking& how) {
  if (failure.specimen.layers > 1) find_one_layer(failure, Original(failure.specimen), how);
  // The second round starts from the cropped tensors, and so tells their sizes.
  shrink_excerpt(failure, how);
  shrink_excerpt(failure, how);
}

}  // namespace assay::cases
