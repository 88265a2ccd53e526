// Reads memory as fast as one core can, which bounds any runtime that streams its weights.
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace {

template <bool kPrefetches, int kLocality>
uint64_t read_streams(const std::byte* data, size_t bytes, size_t streams) {
  constexpr size_t kLine = 64, kLead = 512;
  const size_t part = bytes / streams / kLine * kLine;
  uint64_t bits = 0;
  for (size_t at = 0; at < part; at += kLine) {
    for (size_t stream = 0; stream < streams; ++stream) {
      if (kPrefetches) __builtin_prefetch(data + stream * part + at + kLead, 0, kLocality);
      uint64_t word = 0;
      std::memcpy(&word, data + stream * part + at, sizeof(word));
      bits |= word;
    }
  }
  return bits;
}

}  // namespace

/// Fetches each cache line, of `streams` equal parts side by side. `hint` is 0 not to prefetch, 1
/// to prefetch into all caches, and 2 past the outer ones. The result only keeps the reads from
/// being dropped.
extern "C" uint64_t read_memory(const std::byte* data, size_t bytes, size_t streams, size_t hint) {
  if (hint == 0) return read_streams<false, 0>(data, bytes, streams);
  return hint == 1 ? read_streams<true, 3>(data, bytes, streams)
                   : read_streams<true, 0>(data, bytes, streams);
}
