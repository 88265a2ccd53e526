// Files that may be larger than memory. Failures are FileErrors that name the path.
#pragma once

#include <cstdio>
#include <memory>
#include <span>
#include <string>

#include "base/bytes.h"

namespace assay {

/// The file's bytes, which are read only as they are touched.
Bytes map_file(const std::string& path);

/// Takes the pages of what map_file gave out of the process's memory. They stay readable.
void release_pages(const Bytes& mapped);

/// A file that threads write in any order. Until `publish` it has no name, so that it leaves
/// nothing behind however the process ends.
class SpooledFile {
 public:
  /// Creates the folders above `path`.
  explicit SpooledFile(std::string path);

  void write(size_t offset, std::span<const std::byte> bytes) const;

  /// Writes the file at `path`, as write_file does.
  void publish() const;

 private:
  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> spool_;
};

}  // namespace assay
