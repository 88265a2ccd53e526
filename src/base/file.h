// Whole files. Failures are FileErrors that name the path.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <utility>
#include <vector>
#include "assay/options.h"
#include "base/bytes.h"
#include "base/function_ref.h"

namespace assay {

/// Throws LimitError, without reading, if the file is larger than `limit`.
Bytes read_file(const std::string& path, int64_t limit = Limits().file_bytes);

/// The same for a path that the user gave, which may also be a pipe, or "-" for the standard input.
Bytes read_file_or_pipe(const std::string& path, int64_t limit);

/// The paths of what lies directly in a folder, in order.
std::vector<std::string> list_folder(const std::string& folder);

/// Creates the folders above `path`, and replaces the file only once all of it is written.
void write_file(const std::string& path, std::string_view contents);

/// Takes the next piece of a file.
using Sink = FunctionRef<void(std::string_view)>;

/// The same for contents that `produce` gives piece by piece. If that throws, nothing is replaced.
void write_file_in_pieces(const std::string& path, FunctionRef<void(Sink)> produce);

/// Contents by their paths inside a folder.
using Files = std::vector<std::pair<std::string, std::string>>;

/// A new folder appears only once it is complete. In one that exists, other files stay.
void write_folder(const std::string& path, const Files& files);

}  // namespace assay
