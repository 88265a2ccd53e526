// Source locations and strings, as MLIR's text spells them.
#pragma once

#include <string>

#include "formats/mlir/ir.h"

namespace assay::formats::mlir {

/// In quotes, with every byte that could end it or the line escaped.
std::string string_literal(std::string_view text);

/// Such as `loc("net.py":12:4)`, without aliases; empty if it is unknown. One that is very long
/// loses its last parts.
std::string location_text(const Attribute* location);

}  // namespace assay::formats::mlir
