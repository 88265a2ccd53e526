// benchdnn problems as lines of text.
#pragma once

#include <span>
#include <string>

#include "tools/problems/run.h"

namespace assay::tools {

std::string to_text(const formats::benchdnn::Problem& problem, const Timing& timing);

/// One that failed or was skipped has a message in place of the times.
std::string to_json(const formats::benchdnn::Problem& problem, const ProblemResult& result);

/// benchdnn's own line of counts and, if any problem was timed, its line of total times.
std::string benchdnn_summary(std::span<const cases::CaseResult> outcomes,
                             std::span<const Timing> timings);

}  // namespace assay::tools
