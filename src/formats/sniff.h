// Files are told apart by their contents, never by their names.
#pragma once

#include <string_view>

#include "base/bytes.h"

namespace assay::formats {

/// Whether it is text that starts with a brace.
bool is_json(const Bytes& file);

/// A text file without its byte order mark. Throws FileError, naming `path`, unless it is text.
std::string_view text_of(const Bytes& file, std::string_view path);

/// Throws the FileError for a file that is not the `expected` kind.
[[noreturn]] void refuse_foreign(const Bytes& file, std::string_view expected);

}  // namespace assay::formats
