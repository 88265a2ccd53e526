#pragma once

#include "base/file.h"
#include "formats/tosa/document.h"

namespace assay::formats::mlir {

/// Generic text, which LLVM 22 and later read, for a document that tosa::to_document made.
void write_text(const tosa::Document& document, Sink sink);

}  // namespace assay::formats::mlir
