// The result of `diff`: for a terminal, as JSON, and as a page.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/diff/diff.h"

namespace assay::tools {

std::string to_text(const DiffResult& result);
std::string to_json(const DiffResult& result);
/// It needs no other file, and has no script.
std::string to_html(const DiffResult& result);

// The wording that those share.

std::string_view name_of(Blame blame);
/// The layer's operator, or "input".
std::string operator_of(const LayerFinding& finding);
/// The layer's index, or "-".
std::string layer_number_of(const LayerFinding& finding);
/// The blame, with what qualifies it.
std::string verdict_of(const LayerFinding& finding);
/// The first difference, as a sentence and its details.
std::vector<std::string> headline_of(const DiffResult& result);
/// What else the user should know, the counts last.
std::vector<std::string> remarks_on(const DiffResult& result);

}  // namespace assay::tools
