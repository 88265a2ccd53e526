#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/cmsis/headers.h"

namespace assay::formats::cmsis {

/// The values of one expression, or of a list in braces, which may nest. An expression has C's
/// literals, macros, parentheses, and + - * /; one of doubles also casts to a float type. `Number`
/// is int64_t or double. Errors name the file and the line in `owner`.
template <class Number>
std::vector<Number> evaluate(std::span<const Token> tokens, const Definition& owner,
                             const Definitions& macros);

}  // namespace assay::formats::cmsis
