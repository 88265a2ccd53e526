// The result of `eval`, for people and as JSON, and its progress.
#pragma once

#include <string>

#include "tools/eval/eval.h"

namespace assay::tools {

std::string to_text(const EvalResult& result);
std::string to_json(const EvalResult& result);

/// " 50% [##########..........] 500/1000, 250.0 samples/s, 0:02 left", with a bar as long as fits
/// into `columns`.
std::string progress_line(int64_t done, int64_t total, std::string_view unit, double seconds,
                          int columns);

}  // namespace assay::tools
