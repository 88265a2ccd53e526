// The two forms of golden vectors. `layer` is a position in Graph::layers; none is the whole model.
#pragma once

#include <optional>

#include "tools/export/draft_folder.h"
#include "tools/export/export.h"

namespace assay::tools {

ExportResult write_tosa_case(const Trace& trace, std::optional<int> layer,
                             const DraftFolder& draft);

ExportResult write_cmsis_cases(const Subject& subject, const Trace& trace, std::optional<int> layer,
                               const DraftFolder& draft);

}  // namespace assay::tools
