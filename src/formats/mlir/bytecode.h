// MLIR's bytecode, versions 0 to 6.
#pragma once

#include <memory>

#include "formats/mlir/ir.h"

namespace assay::formats::mlir {

inline bool is_bytecode(const Bytes& file) { return file.text().starts_with("ML\xEFR"); }

std::shared_ptr<const Module> parse_bytecode(const Bytes& file);

}  // namespace assay::formats::mlir
