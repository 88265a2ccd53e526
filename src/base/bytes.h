#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

namespace assay {

/// Immutable bytes with shared ownership, so that constants can point into their file.
class Bytes {
 public:
  Bytes() = default;

  /// Takes over a std::vector or std::string.
  template <class Container>
  static Bytes owning(Container container) {
    const auto owner = std::make_shared<const Container>(std::move(container));
    return {owner, std::as_bytes(std::span(*owner))};
  }

  static Bytes copy_of(std::span<const std::byte> bytes);

  /// `bytes` stay valid as long as `owner` lives.
  Bytes(std::shared_ptr<const void> owner, std::span<const std::byte> bytes)
      : owner_(std::move(owner)), bytes_(bytes) {}

  /// Whether it holds anything, even zero bytes.
  explicit operator bool() const { return owner_ != nullptr; }

  const std::shared_ptr<const void>& owner() const { return owner_; }
  const std::byte* data() const { return bytes_.data(); }
  size_t size() const { return bytes_.size(); }
  std::span<const std::byte> span() const { return bytes_; }
  std::string_view text() const { return {reinterpret_cast<const char*>(data()), size()}; }

  /// The elements of an array that is aligned for `T`.
  template <class T>
  std::span<const T> as() const {
    return {reinterpret_cast<const T*>(data()), size() / sizeof(T)};
  }

  /// Throws FileError if the range does not lie inside.
  Bytes slice(size_t offset, size_t count) const;

  /// The same bytes, copied if they do not start on a multiple of `alignment` (at most 16).
  Bytes aligned(size_t alignment) const;

 private:
  std::shared_ptr<const void> owner_;
  std::span<const std::byte> bytes_;
};

/// Throws FileError unless the range lies inside a file of `size` bytes.
void expect_inside(size_t offset, size_t count, size_t size);

}  // namespace assay
