#pragma once

#include <string_view>

#include "assay/error.h"

namespace assay::cases {

/// How reading and running a graph ended. The numbers are the exit statuses of `assay run`.
enum class Outcome {
  kValid = 0,
  kUnpredictable = 1,
  kError = 2,
  kRefused = 3,  // Says nothing about the graph: usage, files, limits, missing operators.
};

inline Outcome outcome_of(const Error& error) {
  if (dynamic_cast<const GraphError*>(&error) != nullptr) return Outcome::kError;
  if (dynamic_cast<const UnpredictableError*>(&error) != nullptr) return Outcome::kUnpredictable;
  return Outcome::kRefused;
}

inline std::string_view outcome_name(Outcome outcome) {
  constexpr std::string_view kNames[] = {"valid", "unpredictable", "error", "refused"};
  return kNames[static_cast<int>(outcome)];
}

}  // namespace assay::cases
