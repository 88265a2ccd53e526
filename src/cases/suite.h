// Finds the cases below some paths, and judges them.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "cases/case_kind.h"

namespace assay::cases {

struct Case {
  std::string name;
  const CaseKind* kind = nullptr;
  std::shared_ptr<const Folder> folder;
  std::string file;
};

/// Each case once, in the order of the paths and then of names. If there are `filters`, a part of
/// its name must match one of those shell patterns. Throws FileError if that leaves none.
std::vector<Case> find_cases(std::span<const std::string> paths,
                             std::span<const std::string> filters = {});

/// Times `judge`, and turns an exception into a failure.
CaseResult judge_case(std::string name, FunctionRef<Verdict()> judge);

/// Judges `threads` cases at a time. `on_result` is called as each ends, on one thread at a time.
std::vector<CaseResult> judge_cases(std::span<const Case> cases, const TestSettings& settings,
                                    int threads, FunctionRef<void(const CaseResult&)> on_result);

}  // namespace assay::cases
