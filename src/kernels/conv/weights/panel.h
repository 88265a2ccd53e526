#pragma once

#include <cstdint>
#include <vector>

namespace assay::kernels::conv {

/// Two of the longest vectors.
inline constexpr int64_t kMostPanelLanes = 128;

/// Output channels that are computed together.
struct Panel {
  int64_t index;
  int64_t channel;  // The first, counted over all groups.
  int64_t count;
  int64_t vectors;  // One or two.
  int64_t lanes;    // Of those vectors together. More than `count` only in a tiny group.
};

/// Covers `groups` runs of `channels` each. The last panel of a run overlaps the one before it
/// rather than leave lanes empty, so that it too is loaded and stored in whole vectors.
std::vector<Panel> make_panels(int64_t groups, int64_t channels, int64_t vector_lanes,
                               int64_t most_vectors = 2);

}  // namespace assay::kernels::conv
