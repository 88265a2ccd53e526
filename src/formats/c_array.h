// Arrays in C or C++ source, as `xxd -i` and firmware projects keep models and inputs.
#pragma once

#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/function_ref.h"

namespace assay::formats {

/// The text between the outermost braces of each `= { ... }`.
std::vector<std::string_view> initializers_in(std::string_view source);

/// Calls `visit` on each element of such a text, without comments, until it returns false.
void for_each_element(std::string_view initializer, FunctionRef<bool(std::string_view)> visit);

/// The model whose bytes an array in `file` holds, or else `file`. Throws FileError if there are
/// several, or if such an array has an element that is no byte.
Bytes unwrap_model(const Bytes& file);

}  // namespace assay::formats
