// Takes a failing case towards the simplest that still fails in the same way.
#pragma once

#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "cases/shrink/response.h"

namespace assay::cases {

/// The user wants to stop. It is no Error, since those mean that a recipe gives no case.
struct Interrupted : std::exception {};

struct Failure {
  Specimen specimen;
  Response response;
  /// Once it is shrunk: up to two single changes that make it pass, such as "VALID".
  std::vector<std::string> cures;
  /// The attributes that must stay as simple as can be for it to fail, as VALID may have to.
  std::vector<std::string> plain;

  /// Whether a case with these features has all that makes this one fail.
  bool explains(std::span<const Draw> features) const;
};

/// The draws that say what is special about a case: its attributes, sizes and then values.
std::vector<Draw> features_of(const CaseRecipe& recipe);

/// "CONV_2D int8: wrong values with stride_w 2, SAME, width 3; passes with VALID".
std::string summary_of(const Failure& failure);

struct Shrinking {
  /// Runs a case on the implementation, and judges it.
  std::function<Response(const Specimen&)> attempt;
  /// How often that may be called for one failure.
  int64_t most_runs = 500;
  /// How many sets of values a smaller case gets, if few values are wrong.
  int variants = 4;
};

/// These keep `failure` at the simplest so far, also if they throw.
///
/// The first changes its recipe, which `make` turns into a case or refuses with an Error.
void shrink_recipe(Failure& failure, FunctionRef<Specimen(const CaseRecipe&)> make,
                   const Shrinking& how);
/// The second cuts layers and tensors out of the model, and keeps the values that they had.
void shrink_model(Failure& failure, const Shrinking& how);

}  // namespace assay::cases
