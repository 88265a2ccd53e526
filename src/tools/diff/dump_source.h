// A folder of dumps or a serial log, as entries that are not yet tied to tensors.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/tensors/saved.h"
#include "formats/tensors/serial_log.h"

namespace assay::tools {

struct DumpEntry {
  /// A file's path, or a log's with the line.
  std::string place;
  /// A file's name without its extension; empty in a log.
  std::string stem;
  formats::Mention mention;
  std::function<formats::Radix(const TensorInfo&)> radix_shown;
  std::function<formats::Saved(const TensorInfo&, const formats::Reading&)> read;
};

struct DumpSource {
  std::string path;
  bool is_log = false;
  std::vector<DumpEntry> entries;
  /// The files of a folder that are no dumps.
  std::vector<std::string> strangers;
};

DumpSource dumps_in_folder(const std::string& folder, const Limits& limits);
/// Throws FileError unless it may be a log.
DumpSource dumps_in_file(const std::string& path, const Bytes& file);

/// The source for a log that is in memory.
DumpSource dumps_in_log(const std::string& path, std::string_view log);

}  // namespace assay::tools
