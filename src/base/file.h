// Whole files. Failures are FileErrors that name the path.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "assay/options.h"
#include "base/bytes.h"

namespace assay {

/// Throws LimitError, without reading, if the file is larger than `limit`.
Bytes read_file(const std::string& path, int64_t limit = Limits().file_bytes);

/// Creates the folders above `path`, and replaces the file only once all of it is written.
void write_file(const std::string& path, std::string_view contents);

}  // namespace assay
