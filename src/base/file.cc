#include "base/file.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>

#include <algorithm>
#include "base/drafts.h"
#include "base/fail.h"

namespace assay {

namespace fs = std::filesystem;

namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

std::string draft_name() { return fmt::format(".assay-{:08x}.tmp", std::random_device()()); }

std::error_code fill(const fs::path& path, FunctionRef<void(Sink)> produce) {
  std::ofstream file(path, std::ios::binary);
  std::error_code error;
  const auto note_failure = [&] {
    if (!file && !error) error = last_error();
  };
  note_failure();
  produce([&](std::string_view piece) {
    file << piece;
    note_failure();
  });
  file.close();
  note_failure();
  return error;
}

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

Bytes read_file_or_pipe(const std::string& path, int64_t limit) {
  const std::string source = path == "-" ? "/dev/stdin" : path;
  std::error_code ignored;
  if (!fs::is_fifo(source, ignored)) return read_file(source, limit);
  std::ifstream pipe(source, std::ios::binary);
  if (!pipe) fail<FileError>("{}: cannot read: {}", path, last_error().message());
  std::vector<char> contents, piece(1 << 16);
  while (pipe.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    contents.insert(contents.end(), piece.begin(), piece.begin() + pipe.gcount());
    if (std::ssize(contents) > limit)
      fail<LimitError>("{}: it exceeds the limit of {} bytes on a file", path, limit);
  }
  return Bytes::owning(std::move(contents));
}

std::vector<std::string> list_folder(const std::string& folder) {
  std::error_code error;
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error))
    paths.push_back(entry.path());
  if (error) fail<FileError>("{}: cannot read the folder: {}", folder, error.message());
  std::ranges::sort(paths);
  return paths;
}

void write_file(const std::string& path, std::string_view contents) {
  write_file_in_pieces(path, [&](Sink sink) { sink(contents); });
}

void write_file_in_pieces(const std::string& path, FunctionRef<void(Sink)> produce) {
  const fs::path folder = fs::path(path).parent_path();
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) fail<FileError>("{}: cannot create its folder: {}", path, error.message());

  // Renaming would replace a device or a pipe, so those are written to directly.
  const bool direct = fs::is_other(fs::status(path, error));
  const fs::path draft = direct ? fs::path(path) : folder / draft_name();
  const OpenDraft announced(direct ? nullptr : draft.c_str());
  try {
    error = fill(draft, produce);
  } catch (...) {
    if (!direct) fs::remove(draft, error);
    throw;
  }
  if (!error && !direct) fs::rename(draft, path, error);
  if (error) {
    const std::string reason = error.message();
    if (!direct) fs::remove(draft, error);
    fail<FileError>("{}: cannot write: {}", path, reason);
  }
}

void write_folder(const std::string& path, const Files& files) {
  if (path.empty()) fail<InputError>("the output folder must have a name");
  std::error_code error;
  if (fs::exists(path, error)) {
    for (const auto& [name, contents] : files) write_file(fs::path(path) / name, contents);
    return;
  }
  const PostponedEnd postponed;
  const fs::path target = (fs::absolute(path) / "").parent_path();
  const fs::path draft = target.parent_path() / draft_name();
  for (const auto& [name, contents] : files) {
    if (name.find('/') != std::string::npos || &name == &files.front().first) {
      fs::create_directories((draft / name).parent_path(), error);
    }
    const std::string_view whole = contents;
    if (!error) error = fill(draft / name, [&](Sink sink) { sink(whole); });
    if (error) break;
  }
  if (!error) fs::rename(draft, target, error);
  if (!error) return;
  const std::string reason = error.message();
  fs::remove_all(draft, error);
  fail<FileError>("{}: cannot write: {}", path, reason);
}

}  // namespace assay
