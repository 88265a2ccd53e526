// The kinds of case that can be drawn, such as "CONV_2D on int8".
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cases/generate/draft.h"

namespace assay::cases {

struct Kind {
  /// Empty if the case tells, as a graph does.
  std::string op;
  std::string type;
  /// Throws an Error if the draws add up to no case.
  std::function<Specimen(Draws&)> make;
  /// Its operator's share of the cases.
  int weight = 1;
};

/// One for each operator and type. Some have no case at all within `bounds`.
std::vector<Kind> layer_kinds(Format format, const Bounds& bounds, bool is_invalid);

/// Graphs of so many layers, one kind for each type. They are made of `operators`, or of all.
/// Throws InputError on an operator that cannot be a part of one.
std::vector<Kind> graph_kinds(Format format, const Bounds& bounds, bool is_invalid, int64_t layers,
                              const std::vector<std::string>& operators);

}  // namespace assay::cases
