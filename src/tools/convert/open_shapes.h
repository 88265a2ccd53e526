// Documents that keep unknown dimensions, although a checked graph has none.
#pragma once

#include <optional>
#include <span>

#include "api/ports.h"
#include "formats/read.h"

namespace assay::tools {

/// The operators and types of a file of TOSA 1.x, with these inputs. Nothing for any other file.
std::optional<formats::tosa::Document> as_declared(const formats::ParsedModel& model,
                                                   const Options& options,
                                                   std::span<const TensorInfo> inputs);

/// For a file that is lowered for given sizes: what its graphs for several batches have in common.
/// Nothing if they differ in more than MLIR can leave open.
std::optional<formats::tosa::Document> with_open_batch(const formats::ParsedModel& model,
                                                       const Options& options,
                                                       std::span<const TensorInfo> inputs);

}  // namespace assay::tools
