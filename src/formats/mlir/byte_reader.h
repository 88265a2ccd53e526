// The numbers and sections of MLIR's bytecode.
#pragma once

#include <cstdint>
#include <utility>

#include "base/bytes.h"

namespace assay::formats::mlir {

/// Reads a part of a file, which must outlive it. Every method throws FileError on damage.
class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(const Bytes& file) : file_(&file), end_(file.size()) {}

  bool at_end() const { return at_ == end_; }
  size_t remaining() const { return end_ - at_; }

  uint8_t byte();
  uint64_t number();
  int64_t signed_number();
  /// A number, and the flag in its lowest bit.
  std::pair<uint64_t, bool> flagged();
  /// The length of a list, each of whose entries takes a byte or more.
  size_t count();
  /// `index`, if it is below `size`.
  size_t checked(uint64_t index, size_t size) const;

  ByteReader part(uint64_t size);
  Bytes bytes(uint64_t size);
  /// Up to a zero byte, which is passed over.
  std::string_view terminated();
  /// Passes over the padding up to a multiple of `alignment` in the file.
  void align(uint64_t alignment);
  /// Its number and contents.
  std::pair<int, ByteReader> section();

  void verify(bool is_intact) const;

 private:
  const Bytes* file_ = nullptr;
  size_t at_ = 0;
  size_t end_ = 0;
};

}  // namespace assay::formats::mlir
