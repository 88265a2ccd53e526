// Reads memory as fast as one core can, which bounds any runtime that streams its weights.
#include <cstddef>
#include <cstdint>
#include <cstring>

/// Fetches each cache line, of `streams` equal parts side by side. The result only keeps the reads
/// from being dropped.
extern "C" uint64_t read_memory(const std::byte* data, size_t bytes, size_t streams) {
  constexpr size_t kLine = 64;
  const size_t part = bytes / streams / kLine * kLine;
  uint64_t bits = 0;
  for (size_t at = 0; at < part; at += kLine) {
    for (size_t stream = 0; stream < streams; ++stream) {
      uint64_t word = 0;
      std::memcpy(&word, data + stream * part + at, sizeof(word));
      bits |= word;
    }
  }
  return bits;
}
