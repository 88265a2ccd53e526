// What `generate`, `hunt` and `shrink` print.
#pragma once

#include <string>

#include "tools/generate/generate.h"
#include "tools/hunt/hunt.h"

namespace assay::tools {

std::string to_text(const GenerateResult& result);
std::string to_json(const GenerateResult& result);

std::string to_text(const HuntResult& result);
std::string to_json(const HuntResult& result);
/// With a test for each operator and type.
std::string to_junit(const HuntResult& result, std::string_view suite);

}  // namespace assay::tools
