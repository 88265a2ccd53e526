#include "runtime/arena.h"

#include <algorithm>
#include <memory_resource>

#include "base/sizes.h"

namespace assay::runtime {
namespace {

// A buffer that lives longer shares its place with no other. That bounds the rivals of the rest,
// and so keeps planning linear in the size of the graph.
constexpr int kLongestShared = 512;

size_t padded_size(const Lifetime& buffer) {
  return round_up(static_cast<int64_t>(buffer.bytes), kAlignment);
}

using Rivals = std::pmr::vector<std::pmr::vector<int>>;

// For each of `shared`, the others that are in use at the same time.
Rivals find_rivals(std::span<const Lifetime> buffers, std::vector<int> shared,
                   std::pmr::memory_resource& memory) {
  std::sort(shared.begin(), shared.end(),
            [&](int a, int b) { return buffers[a].first < buffers[b].first; });
  Rivals rivals(buffers.size(), &memory);
  for (auto a = shared.begin(); a != shared.end(); ++a) {
    for (auto b = a + 1; b != shared.end() && buffers[*b].first <= buffers[*a].last; ++b) {
      rivals[*a].push_back(*b);
      rivals[*b].push_back(*a);
    }
  }
  return rivals;
}

}  // namespace

ArenaLayout lay_out(std::span<const Lifetime> buffers) {
  std::vector<int> shared, exclusive;
  for (int i = 0; i < std::ssize(buffers); ++i) {
    (buffers[i].last - buffers[i].first > kLongestShared ? exclusive : shared).push_back(i);
  }
  std::pmr::monotonic_buffer_resource memory;
  Rivals rivals = find_rivals(buffers, shared, memory);

  // Largest first, each at the lowest offset that its placed rivals leave free.
  constexpr size_t kUnplaced = SIZE_MAX;
  ArenaLayout layout{std::vector<size_t>(buffers.size(), kUnplaced)};
  std::vector<size_t>& offsets = layout.offsets;
  std::sort(shared.begin(), shared.end(), [&](int a, int b) {
    return std::pair(buffers[b].bytes, a) < std::pair(buffers[a].bytes, b);
  });
  for (const int buffer : shared) {
    const size_t size = padded_size(buffers[buffer]);
    std::sort(rivals[buffer].begin(), rivals[buffer].end(),
              [&](int a, int b) { return offsets[a] < offsets[b]; });
    size_t offset = 0;
    for (const int rival : rivals[buffer]) {
      if (offset + size <= offsets[rival]) break;
      offset = std::max(offset, offsets[rival] + padded_size(buffers[rival]));
    }
    offsets[buffer] = offset;
    layout.bytes = std::max(layout.bytes, offset + size);
  }
  for (const int buffer : exclusive) {
    offsets[buffer] = layout.bytes;
    layout.bytes += padded_size(buffers[buffer]);
  }
  return layout;
}

}  // namespace assay::runtime
