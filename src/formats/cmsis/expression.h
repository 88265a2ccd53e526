#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/cmsis/headers.h"

namespace assay::formats::cmsis {

/// The integers of one expression, or of a list in braces, which may nest. An expression has C's
/// literals, macros, parentheses, and + - * /. Errors name the file and the line in `owner`.
std::vector<int64_t> evaluate(std::span<const Token> tokens, const Definition& owner,
                              const Definitions& macros);

}  // namespace assay::formats::cmsis
