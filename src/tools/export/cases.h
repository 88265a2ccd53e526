// The two forms of golden vectors. `layers` are positions in Graph::layers; none is the whole
// model.
#pragma once

#include <span>

#include "tools/export/draft_folder.h"
#include "tools/export/export.h"

namespace assay::tools {

ExportResult write_tosa_case(const Trace& trace, std::span<const int> layers,
                             const DraftFolder& draft);

/// A case that must end as unpredictable, for the reason in `failure`. The trace has its inputs.
void write_failing_case(const Trace& trace, passes::LayerCut part, const std::string& failure,
                        const DraftFolder& draft);

/// The entry of the report for a case of these layers.
ExportedCase exported(const graph::Graph& graph, std::span<const int> layers,
                      const DraftFolder& draft);

ExportResult write_cmsis_cases(const Subject& subject, const Trace& trace,
                               std::span<const int> layers, const DraftFolder& draft);

}  // namespace assay::tools
