#include "formats/mlir/byte_reader.h"

#include <bit>

#include "base/fail.h"

namespace assay::formats::mlir {

void ByteReader::verify(bool is_intact) const {
  if (!is_intact) fail<FileError>("the MLIR bytecode is truncated or damaged at byte {}", at_);
}

uint8_t ByteReader::byte() {
  verify(!at_end());
  return file_->as<uint8_t>()[at_++];
}

// The zeros at the low end of the first byte count the further bytes.
uint64_t ByteReader::number() {
  const uint8_t first = byte();
  const int more = std::countr_zero(first);
  uint64_t rest = 0;
  for (int i = 0; i < more; ++i) rest |= uint64_t{byte()} << 8 * i;
  return first == 0 ? rest : (rest << 8 | first) >> (more + 1);
}

int64_t ByteReader::signed_number() {
  const auto [magnitude, is_negative] = flagged();
  return static_cast<int64_t>(is_negative ? ~magnitude : magnitude);
}

std::pair<uint64_t, bool> ByteReader::flagged() {
  const uint64_t both = number();
  return {both >> 1, (both & 1) != 0};
}

size_t ByteReader::count() {
  const uint64_t length = number();
  verify(length <= remaining());
  return length;
}

size_t ByteReader::checked(uint64_t index, size_t size) const {
  verify(index < size);
  return index;
}

ByteReader ByteReader::part(uint64_t size) {
  verify(size <= remaining());
  ByteReader inner = *this;
  inner.end_ = at_ += size;
  return inner;
}

Bytes ByteReader::bytes(uint64_t size) {
  const size_t start = part(size).at_;
  return size == 0 ? Bytes::copy_of({}) : file_->slice(start, size);
}

std::string_view ByteReader::terminated() {
  const size_t start = at_;
  while (byte() != 0) continue;
  return file_->text().substr(start, at_ - 1 - start);
}

void ByteReader::align(uint64_t alignment) {
  verify(std::has_single_bit(alignment));
  part((0 - at_) % alignment);
}

std::pair<int, ByteReader> ByteReader::section() {
  constexpr int kIsAligned = 0x80;
  const int id = byte();
  const uint64_t size = number();
  if ((id & kIsAligned) != 0) align(number());
  return {id & ~kIsAligned, part(size)};
}

}  // namespace assay::formats::mlir
