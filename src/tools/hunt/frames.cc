#include "tools/hunt/frames.h"

#include <cstring>

#include "runner/protocol.h"

namespace assay::tools {

std::string frame_of(std::span<const std::span<const std::byte>> parts) {
  uint32_t checksum = ASSAY_CHECKSUM_START;
  size_t size = sizeof checksum;
  for (const std::span<const std::byte> part : parts) size += part.size();
  std::string frame(2 * size + 2, static_cast<char>(ASSAY_END));
  char* next = frame.data() + 1;
  const auto add = [&next](std::span<const std::byte> bytes, uint32_t sum) {
    char* place = next;
    for (const std::byte each : bytes) {
      const auto byte = static_cast<uint8_t>(each);
      const bool is_special = byte == ASSAY_END || byte == ASSAY_ESCAPE;
      if (is_special) *place++ = static_cast<char>(ASSAY_ESCAPE);
      *place++ = static_cast<char>(is_special ? ~byte : byte);
      sum = assay_checksum(sum, byte);
    }
    next = place;
    return sum;
  };
  for (const std::span<const std::byte> part : parts) checksum = add(part, checksum);
  add(std::as_bytes(std::span(&checksum, 1)), 0);
  frame.resize(next + 1 - frame.data());
  return frame;
}

Bytes contents_of(std::string_view frame) {
  std::string contents(frame.size(), 0);
  char* next = contents.data();
  for (size_t i = 0; i < frame.size(); ++i) {
    const bool is_escaped = static_cast<uint8_t>(frame[i]) == ASSAY_ESCAPE && i + 1 < frame.size();
    *next++ = is_escaped ? static_cast<char>(~frame[++i]) : frame[i];
  }
  uint32_t stated = 0, checksum = ASSAY_CHECKSUM_START;
  const size_t size = next - contents.data();
  if (size < sizeof stated) return {};
  std::memcpy(&stated, next - sizeof stated, sizeof stated);
  contents.resize(size - sizeof stated);
  for (const char byte : contents) checksum = assay_checksum(checksum, byte);
  return checksum == stated ? Bytes::owning(std::move(contents)) : Bytes();
}

}  // namespace assay::tools
