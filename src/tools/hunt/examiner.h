// Runs cases on a target, within a time limit, and judges them.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "tools/hunt/hunt.h"

namespace assay::tools {

/// Unless the user sets a timeout, a case gets some times what the slowest has taken. So that a
/// slow case is not taken for a hang, it is run again with much more, until its operator has hung.
class Examiner {
 public:
  /// Throws InputError on a negative tolerance or timeout.
  Examiner(Target& target, const TrialOptions& options);

  std::vector<cases::Response> run(std::span<const cases::Specimen> specimens);
  cases::Response run(const cases::Specimen& specimen) { return std::move(run({&specimen, 1})[0]); }
  cases::Shrinking shrinking();

 private:
  Target& target_;
  const TrialOptions& options_;
  double slowest_ = 0;
  std::set<std::string> hanging_;
};

}  // namespace assay::tools
