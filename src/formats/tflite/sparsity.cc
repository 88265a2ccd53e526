// The stored values are the leaves of a tree with a level for each axis, and one more for each axis
// that is cut into blocks. A level lists either all positions, or those under which there are
// values.
#include "formats/tflite/sparsity.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/fail.h"
#include "base/sizes.h"
#include "graph/tensor_type.h"

namespace assay::formats::tflite {
namespace {

void require(bool condition, std::string_view part) {
  if (!condition) fail<FileError>("its sparse {} not fit its shape", part);
}

struct Step {
  int64_t size;
  /// Of one position, in elements of the dense tensor.
  int64_t stride;
};

// For the axes, and then for the insides of their blocks.
std::vector<Step> steps_of(const Tensor& tensor) {
  const Sparsity& sparsity = *tensor.sparsity;
  const size_t rank = tensor.shape.size();
  Shape all(rank + sparsity.blocked_axes.size());
  std::iota(all.begin(), all.end(), 0);
  require(all.size() <= graph::kMaxRank && sparsity.levels.size() == all.size() &&
              std::ranges::is_permutation(sparsity.order, all),
          "levels do");
  std::vector<Step> steps(all.size());
  int64_t stride = 1;
  for (size_t axis = rank; axis-- > 0; stride *= tensor.shape[axis])
    steps[axis] = {tensor.shape[axis], stride};
  for (size_t block = 0; block < sparsity.blocked_axes.size(); ++block) {
    const int64_t axis = sparsity.blocked_axes[block];
    const auto level = std::ranges::find(sparsity.order, static_cast<int64_t>(rank + block)) -
                       sparsity.order.begin();
    const int64_t size = sparsity.levels[level].dense_size;
    require(axis >= 0 && std::cmp_less(axis, rank) && size > 0 && steps[axis].size % size == 0,
            "blocks do");
    steps[rank + block] = {size, steps[axis].stride};
    steps[axis] = {steps[axis].size / size, steps[axis].stride * size};
  }
  return steps;
}

}  // namespace

Bytes densify(const Tensor& tensor) {
  const Sparsity& sparsity = *tensor.sparsity;
  const int64_t count = graph::element_count(tensor.shape);
  if (count == 0) return Bytes::owning(std::string());
  const std::vector<Step> steps = steps_of(tensor);
  // Where each node of the level starts in the dense tensor.
  std::vector<int64_t> offsets = {0};
  for (size_t depth = 0; depth < steps.size(); ++depth) {
    const Sparsity::Level& level = sparsity.levels[depth];
    const Step step = steps[sparsity.order[depth]];
    require(level.is_dense || level.segments.size() > offsets.size(), "segments do");
    std::vector<int64_t> next;
    for (size_t parent = 0; parent < offsets.size(); ++parent) {
      const int64_t first = level.is_dense ? 0 : level.segments[parent];
      const int64_t end = level.is_dense ? step.size : level.segments[parent + 1];
      require(level.is_dense || (first >= 0 && end >= first && end <= std::ssize(level.indices) &&
                                 end - first <= step.size),
              "segments do");
      for (int64_t child = first; child < end; ++child) {
        const int64_t position = level.is_dense ? child : level.indices[child];
        require(position >= 0 && position < step.size, "indices do");
        next.push_back(offsets[parent] + position * step.stride);
      }
    }
    offsets = std::move(next);
  }
  const size_t size = size_of(tensor.dtype);
  require(offsets.size() * size <= tensor.data.size(), "values do");
  std::string elements(count * size, '\0');
  for (size_t i = 0; i < offsets.size(); ++i)
    std::memcpy(&elements[offsets[i] * size], tensor.data.data() + i * size, size);
  return Bytes::owning(std::move(elements)).aligned(size);
}

}  // namespace assay::formats::tflite
