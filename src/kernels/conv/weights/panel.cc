#include "kernels/conv/weights/panel.h"

#include <algorithm>

namespace assay::kernels::conv {

std::vector<Panel> make_panels(int64_t groups, int64_t channels, int64_t vector_lanes,
                               int64_t most_vectors) {
  std::vector<Panel> panels;
  for (int64_t group = 0; group < groups; ++group) {
    for (int64_t done = 0; done < channels; done += panels.back().count) {
      const int64_t vectors =
          channels - done > vector_lanes && channels >= 2 * vector_lanes ? most_vectors : 1;
      const int64_t count = std::min(vectors * vector_lanes, channels);
      panels.push_back({.index = static_cast<int64_t>(panels.size()),
                        .channel = group * channels + std::min(done, channels - count),
                        .count = count,
                        .vectors = vectors,
                        .lanes = vectors * vector_lanes});
    }
  }
  return panels;
}

}  // namespace assay::kernels::conv
