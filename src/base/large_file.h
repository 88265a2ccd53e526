// Files that may be larger than memory. Failures are FileErrors that name the path.
#pragma once

#include <cstdio>
#include <memory>
#include <span>
#include <string>

#include "base/bytes.h"

namespace assay {

/// A file that threads read in any order. It is not mapped, since that would end the process if
/// another one cut the file short.
class WatchedFile {
 public:
  explicit WatchedFile(const std::string& path);

  size_t size() const { return size_; }

  /// Throws, without the path, if the range does not lie inside or if the file has been changed.
  Bytes read(size_t offset, size_t count) const;

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  size_t size_ = 0;
  int64_t modified_ = 0;
};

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
