#pragma once

#include <vector>

#include "tools/diff/diff.h"
#include "tools/diff/difference.h"
#include "tools/diff/dumps.h"

namespace assay::tools {

/// Follows their run layer by layer, and gives a finding for each dump. Each layer runs on their
/// inputs. Where one has no dump, it is what the layers before make of the dumps that exist.
/// `has_history` says that the state comes from earlier runs, which may have gone wrong already.
std::vector<LayerFinding> replay(const Trace& ours, const Dumps& theirs, const Comparer& comparer,
                                 bool has_history);

/// Adds what follows from a result's findings: the counts of layers, and the map of the first.
void summarize(const Trace& ours, const Dumps& theirs, const Comparer& comparer,
               DiffResult& result);

}  // namespace assay::tools
