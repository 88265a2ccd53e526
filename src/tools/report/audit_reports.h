#pragma once

#include <string>
#include <vector>

#include "tools/audit/audit.h"

namespace assay::tools {

std::string to_text(const AuditResult& result);
std::string to_json(const AuditResult& result);
std::string to_html(const AuditResult& result);

// What those share.

std::string_view name_of(AuditFinding::Kind kind);

/// "3", or "1:3" in subgraph 1.
std::string number_of(const AuditedLayer& layer);

/// The first row has the titles.
using Cells = std::vector<std::vector<std::string>>;
Cells layer_table(const AuditResult& result);

std::vector<std::string> totals_of(const AuditResult& result);

/// One for all layers with the same message.
std::vector<std::string> finding_lines(const AuditResult& result);

}  // namespace assay::tools
