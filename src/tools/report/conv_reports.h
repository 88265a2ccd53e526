// A timed convolution as one line.
#pragma once

#include <string>

#include "tools/conv/conv.h"

namespace assay::tools {

std::string to_text(const formats::benchdnn::Problem& problem, const Timing& timing);

/// One that failed or was skipped has a message in place of the times.
std::string to_json(const formats::benchdnn::Problem& problem, const ConvResult& result);

}  // namespace assay::tools
