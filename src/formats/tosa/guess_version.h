#pragma once

#include "formats/flat/flat_table.h"
#include "formats/tosa/document.h"

namespace assay::formats::tosa {

/// Binaries up to 0.60 store no version, so it is told from what their tables hold.
Version guess_version(const FlatTable& root);

}  // namespace assay::formats::tosa
