#pragma once

#include <span>

#include "assay/options.h"
#include "base/bytes.h"
#include "graph/graph.h"

namespace assay::formats {

/// Reads a model of any format, which is told by its contents. The graph is not checked yet.
///
/// `input_shapes` settles the unknown dimensions of the inputs. If it is empty they are taken as 1,
/// and only the inputs' origins show that they were unknown.
graph::Graph read_model(const Bytes& file, const Options& options,
                        std::span<const Shape> input_shapes = {});

}  // namespace assay::formats
