#include "fusion/region.h"

#include <algorithm>
#include <map>

namespace assay::fusion {

using graph::ValueId;

std::vector<int> match_region(const Cover& cover, int root,
                              FunctionRef<bool(const graph::Node&)> may_join) {
  const graph::Dataflow& dataflow = cover.dataflow();
  const Shape& shape = cover.type(cover.node(root).outputs[0]).shape;
  std::vector<int> region = {root};
  std::map<ValueId, size_t> reads_in_region;
  for (size_t next = 0; next < region.size(); ++next) {
    for (const ValueId input : cover.node(region[next]).inputs) {
      const int producer = dataflow.producer(input);
      if (cover.is_free(producer) && ++reads_in_region[input] == dataflow.readers(input).size() &&
          !dataflow.is_pinned(input) && cover.type(input).shape == shape &&
          may_join(cover.node(producer))) {
        region.push_back(producer);
      }
    }
  }
  std::ranges::sort(region);
  return region;
}

}  // namespace assay::fusion
