// The decisions that make a case. Each has a name and a simplest value, so that a case can be made
// again with some of them simpler, and then be described by those that are left.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assay/tensor.h"
#include "base/function_ref.h"
#include "base/random.h"

namespace assay::cases {

/// In the order in which they are shrunk.
enum class Aspect { kLayers, kSize, kAttribute, kScaling, kValues };

struct Draw {
  /// That of a choice ends in its labels: "input zeros|ones".
  std::string name;
  int64_t value = 0;
  int64_t simplest = 0;
  Aspect aspect = Aspect::kAttribute;
  /// Where in `name` the labels start.
  size_t labels = std::string::npos;
  /// False for one that only helps shrinking, and says nothing about the case.
  bool is_told = true;

  bool is_choice() const { return labels != std::string::npos; }
  /// "stride_w 2" or "SAME".
  std::string text(int64_t of) const;
};

struct CaseRecipe {
  uint64_t seed = 0;
  /// Changes the tensors' values, and nothing else.
  uint64_t variant = 0;
  std::vector<Draw> draws;
};

/// A seed for the part of a case with this name, which does not depend on what was drawn before.
uint64_t mix(uint64_t seed, std::string_view name);
uint64_t mix(uint64_t seed, uint64_t number);

class Draws {
 public:
  /// Draws at random, with sizes for tensors of up to about `most_elements`.
  Draws(uint64_t seed, int64_t most_elements);
  /// Repeats a recipe, which must outlive this. What it lacks is as simple as can be.
  explicit Draws(const CaseRecipe& given);

  CaseRecipe& recipe() { return recipe_; }
  bool is_random() const { return given_ == nullptr; }

  /// From `lowest` to `highest`, with the simplest nearest to 0.
  int64_t number(std::string_view name, int64_t lowest, int64_t highest, Aspect aspect,
                 FunctionRef<int64_t(Random&)> at_random);
  /// An attribute with even odds.
  int64_t between(std::string_view name, int64_t lowest, int64_t highest);
  /// An attribute from 1 to `most`, with these odds of 1, 2 and so on.
  int64_t skewed(std::string_view name, int64_t most, std::initializer_list<int> odds);
  /// An attribute that is mostly 0, and else from `lowest` to `highest`.
  int64_t seldom(std::string_view name, int64_t lowest, int64_t highest, int one_in = 3);
  /// One of the labels between bars, the simplest first. Without `odds` they are even.
  int choose(std::string_view labels, std::initializer_list<int> odds = {},
             Aspect aspect = Aspect::kAttribute);
  int choose(std::string_view labels, Aspect aspect, FunctionRef<int64_t(Random&)> at_random);
  /// Whether scales are other than powers of two, whose products give rounding ties.
  bool has_uneven_scales() {
    return choose("scales are powers of two|uneven scales", {1, 3}, Aspect::kScaling) == 1;
  }
  /// Whether it is the second of two labels.
  bool flag(std::string_view labels, int one_in = 2) {
    return choose(labels, {one_in - 1, 1}) == 1;
  }

  /// Of one tensor. One of them may lie at a corner, and the others are then small.
  Shape sizes(const std::vector<std::string>& names, int long_rows_in_100 = 2);
  /// The same for one that multiplies the work on `others` elements.
  int64_t size(const std::string& name, int64_t others);
  /// A size that is mostly 1.
  int64_t batch(std::string_view name = "batch");

  /// `original`, unless shrinking has moved it towards `simplest`.
  int64_t kept(std::string_view name, int64_t original, int64_t simplest, Aspect aspect,
               bool is_told = true);

  /// The same for the second of two labels.
  bool kept_flag(std::string_view labels);
  /// From 0 to `highest`. Shrinking leaves it alone.
  int64_t fixed(std::string_view name, int64_t highest, FunctionRef<int64_t(Random&)> at_random);

  /// For what is not worth a draw of its own.
  Random stream(std::string_view name) const;
  /// The same for the values of a tensor.
  Random data(std::string_view name) const;
  /// Whether all tensors of this case should lie at the ends of their ranges.
  bool wants_extremes() const { return stream("extremes").one_in(is_stretched_ ? 4 : 40); }

  /// Starts the names of the draws that follow.
  void set_scope(std::string prefix) { prefix_ = std::move(prefix); }
  /// Another attempt at the same part of a case draws anew.
  void set_attempt(uint64_t attempt) { attempt_ = attempt; }
  const std::string& scope() const { return prefix_; }

 private:
  std::optional<int64_t> given(const std::string& name) const;
  int64_t record(Draw draw, int64_t lowest, int64_t highest,
                 FunctionRef<int64_t(Random&)> at_random);
  Shape random_sizes(const std::vector<std::string>& names, int64_t others, int long_rows_in_100);

  const CaseRecipe* given_ = nullptr;
  CaseRecipe recipe_;
  int64_t most_elements_ = 0;
  std::string prefix_;
  uint64_t attempt_ = 0;
  bool is_stretched_ = false;
};

/// An index, with these odds.
int64_t with_odds(Random& random, std::initializer_list<int> odds);

}  // namespace assay::cases
