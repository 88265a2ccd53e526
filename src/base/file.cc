#include "base/file.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>

#include "base/drafts.h"
#include "base/fail.h"

namespace assay {

namespace fs = std::filesystem;

namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace

Bytes read_file(const std::string& path, int64_t limit) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) fail<FileError>("{}: cannot read: {}", path, error.message());
  if (std::cmp_greater(size, limit)) {
    fail<LimitError>("{}: its {} bytes exceed the limit of {} on a file", path, size, limit);
  }
  const std::shared_ptr<std::byte[]> contents(new std::byte[size]);
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(contents.get()), static_cast<std::streamsize>(size))) {
    fail<FileError>("{}: cannot read: {}", path, last_error().message());
  }
  return {contents, {contents.get(), size}};
}

void write_file(const std::string& path, std::string_view contents) {
  const fs::path folder = fs::path(path).parent_path();
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) fail<FileError>("{}: cannot create its folder: {}", path, error.message());

  // Renaming would replace a device or a pipe, so those are written to directly.
  const bool direct = fs::is_other(fs::status(path, error));
  const fs::path draft =
      direct ? fs::path(path) : folder / fmt::format(".assay-{:08x}.tmp", std::random_device()());
  const OpenDraft announced(direct ? nullptr : draft.c_str());
  std::ofstream file(draft, std::ios::binary);
  file.write(contents.data(), static_cast<std::streamsize>(contents.size()));
  file.close();
  error = file ? std::error_code() : last_error();
  if (!error && !direct) fs::rename(draft, path, error);
  if (error) {
    const std::string reason = error.message();
    if (!direct) fs::remove(draft, error);
    fail<FileError>("{}: cannot write: {}", path, reason);
  }
}

}  // namespace assay
