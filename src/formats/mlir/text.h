// MLIR's text, in the custom forms of LLVM 21 to 24 and in the generic one.
#pragma once

#include <memory>

#include "formats/mlir/ir.h"

namespace assay::formats::mlir {

/// Whether it starts as such a file does.
bool is_text(const Bytes& file);

/// An error starts with its line and column.
std::shared_ptr<const Module> parse_text(const Bytes& file);

/// The one operation at `position`, with its aliases and resources. Other text may follow.
std::shared_ptr<const Module> parse_excerpt(const Bytes& file, size_t position);

}  // namespace assay::formats::mlir
