// Judged cases as text, JSON and JUnit XML.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cases/results.h"

namespace assay::tools {

/// "passed", "failed" or "skipped".
std::string_view name_of(cases::Status status);

/// "FAIL name: why", and alike with PASS and SKIP.
std::string to_text(const cases::CaseResult& result);

/// The notes, and then the line "N passed, N failed, N skipped".
std::string summary_text(std::span<const cases::CaseResult> results);

std::string to_json(std::span<const cases::CaseResult> results);
std::string to_junit(std::span<const cases::CaseResult> results, std::string_view suite);

}  // namespace assay::tools
