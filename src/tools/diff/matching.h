// Which tensor of a second graph stands for each of ours.
//
// Our layers are followed in order, each on the values of its inputs' partners, and a tensor of
// theirs that has the result is its partner. A result that none has was rewritten away, or else was
// changed. An experiment tells which: if it was changed, then going on from the right tensor of
// theirs explains more of what follows than going on from ours.
#pragma once

#include <unordered_map>

#include "tools/diff/difference.h"
#include "tools/diff/traced_graph.h"

namespace assay::tools {

/// By our value, theirs.
using Partners = std::unordered_map<graph::ValueId, graph::ValueId>;

/// `ends` has the inputs and the outputs. All other partners are comparable.
Partners match_tensors(const TracedGraph& ours, const TracedGraph& theirs, const Partners& ends,
                       const Comparer& comparer);

}  // namespace assay::tools
