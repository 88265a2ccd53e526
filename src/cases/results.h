// What judging gives, whatever kind of case it was.
#pragma once

#include <algorithm>
#include <span>
#include <string>

namespace assay::cases {

enum class Status { kPassed, kFailed, kSkipped };

struct Verdict {
  Status status = Status::kPassed;
  /// Why it failed or was skipped. For an error case that passed, the rule that rejected it.
  std::string message;
  /// What limits the worth of a pass. Cases with the same note are reported together.
  std::string note;
};

struct CaseResult {
  std::string name;
  Verdict verdict;
  double seconds = 0;
};

inline int count(std::span<const CaseResult> results, Status status) {
  return static_cast<int>(std::count_if(results.begin(), results.end(), [&](const auto& result) {
    return result.verdict.status == status;
  }));
}

}  // namespace assay::cases
