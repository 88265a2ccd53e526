#include "base/large_file.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include <utility>
#include <vector>
#include "base/fail.h"
#include "base/file.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void fail_to(std::string_view verb, const std::string& path) {
  fail<FileError>("{}: cannot {}: {}", path, verb, std::generic_category().message(errno));
}

int64_t modification_time(const struct stat& status) {
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

Bytes map_all(const File& file, const std::string& path) {
  struct stat status = {};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail_to("read", path);
  const auto size = static_cast<size_t>(status.st_size);
  if (size == 0) return Bytes::copy_of({});
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, fileno(file.get()), 0);
  if (start == MAP_FAILED) fail_to("read", path);
  return {std::shared_ptr<void>(start, [size](void* pages) { munmap(pages, size); }),
          {static_cast<const std::byte*>(start), size}};
}

// In the folder of `path`, which has room for it if any has.
File create_nameless(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) fail<FileError>("{}: cannot create its folder: {}", path, error.message());
  std::string name = folder / ".assay-XXXXXX";
  const int descriptor = mkstemp(name.data());
  if (descriptor < 0) fail_to("write", path);
  unlink(name.c_str());
  File file(fdopen(descriptor, "w+b"), std::fclose);
  if (!file) fail_to("write", path);
  return file;
}

}  // namespace

WatchedFile::WatchedFile(const std::string& path)
    : file_(std::fopen(path.c_str(), "rb"), std::fclose) {
  struct stat status = {};
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) fail_to("read", path);
  size_ = status.st_size;
  modified_ = modification_time(status);
}

Bytes WatchedFile::read(size_t offset, size_t count) const {
  expect_inside(offset, count, size_);
  std::vector<std::byte> bytes(count);
  size_t done = 0;
  while (done < count) {
    const ssize_t more =
        pread(fileno(file_.get()), &bytes[done], count - done, static_cast<off_t>(offset + done));
    if (more < 0) fail<FileError>("cannot read: {}", std::generic_category().message(errno));
    if (more == 0) break;
    done += more;
  }
  struct stat status = {};
  if (done < count || fstat(fileno(file_.get()), &status) != 0 ||
      std::cmp_not_equal(status.st_size, size_) || modification_time(status) != modified_) {
    fail<FileError>("the file was truncated or saved again while it was being read");
  }
  return Bytes::owning(std::move(bytes));
}

SpooledFile::SpooledFile(std::string path)
    : path_(std::move(path)), spool_(create_nameless(path_)) {}

void SpooledFile::write(size_t offset, std::span<const std::byte> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(fileno(spool_.get()), &bytes[done], bytes.size() - done,
                                 static_cast<off_t>(offset + done));
    if (count < 0) fail_to("write", path_);
    done += count;
  }
}

void SpooledFile::publish() const { write_file(path_, map_all(spool_, path_).text()); }

}  // namespace assay
