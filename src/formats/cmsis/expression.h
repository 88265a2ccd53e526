#pragma once

#include <cstdint>
#include <vector>

#include "base/function_ref.h"
#include "formats/cmsis/headers.h"

namespace assay::formats::cmsis {

/// The values of one expression, or of a list in braces, which may nest. An expression has C's
/// literals, macros, parentheses, and + - * /; one of doubles also casts to a float type. `Number`
/// is int64_t or double. Errors name the file and the line in `owner`.
template <class Number>
void evaluate(const Source& source, const Definition& owner, const Definitions& macros,
              FunctionRef<void(Number)> take);

template <class Number>
std::vector<Number> evaluate(const Source& source, const Definition& owner,
                             const Definitions& macros) {
  std::vector<Number> values;
  evaluate<Number>(source, owner, macros, [&](Number value) { values.push_back(value); });
  return values;
}

}  // namespace assay::formats::cmsis
