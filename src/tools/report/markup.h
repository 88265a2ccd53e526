#pragma once

#include <string>
#include <string_view>

namespace assay::tools {

/// `text` as the content of an element of XML or HTML, or of an attribute in double quotes.
std::string markup_text(std::string_view text);

}  // namespace assay::tools
