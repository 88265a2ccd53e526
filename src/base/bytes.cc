#include "base/bytes.h"

#include <cstdint>
#include <vector>

#include "base/fail.h"

namespace assay {

Bytes Bytes::copy_of(std::span<const std::byte> bytes) {
  return owning(std::vector<std::byte>(bytes.begin(), bytes.end()));
}

void expect_inside(size_t offset, size_t count, size_t size) {
  if (offset <= size && count <= size - offset) return;
  fail<FileError>("{} bytes at offset {} lie beyond the end, at {}; is the file truncated?", count,
                  offset, size);
}

Bytes Bytes::slice(size_t offset, size_t count) const {
  expect_inside(offset, count, size());
  return {owner_, bytes_.subspan(offset, count)};
}

Bytes Bytes::aligned(size_t alignment) const {
  return reinterpret_cast<uintptr_t>(data()) % alignment == 0 ? *this : copy_of(bytes_);
}

}  // namespace assay
