// A model against a second graph, or against each state of a compiler's passes.
#pragma once

#include "tools/diff/diff.h"
#include "tools/diff/difference.h"

namespace assay::tools {

DiffResult diff_graphs(const DiffRequest& request, const ModelFile& other);

/// `log` is what `mlir-opt --mlir-print-ir-after-all` printed.
DiffResult diff_passes(const DiffRequest& request, const ModelFile& log);

// The parts that those share. Inputs and outputs go by name if both graphs have the same names, and
// otherwise by position.

/// The subject's runs, as a graph with these inputs takes them. Throws InputError if it cannot.
Runs runs_for(const Subject& subject, std::span<const TensorInfo> inputs);

/// Throws InputError if their outputs cannot stand for ours.
DiffResult compare_graphs(const Subject& subject, const Trace& ours, const Trace& theirs,
                          const Comparer& comparer);

}  // namespace assay::tools
