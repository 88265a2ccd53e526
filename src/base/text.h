#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);

/// The pieces of `text` between any of `separators`, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// `text` without the blanks and tabs at its ends.
std::string_view trimmed(std::string_view text);

/// `text` without UTF-8's byte order mark.
std::string_view without_bom(std::string_view text);

/// A name from a file, fit for a terminal: control characters and invalid UTF-8 are escaped.
std::string printable(std::string_view text);

/// The same for a message: in quotes, and shortened if it is long.
std::string quote(std::string_view text);

/// "1 case" or "2 cases".
std::string counted(int64_t count, std::string_view noun);

}  // namespace assay
