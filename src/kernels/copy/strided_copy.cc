#include "kernels/copy/strided_copy.h"

#include <algorithm>
#include <span>

#include "kernels/copy/plane.h"
#include "kernels/ranges.h"

namespace assay::kernels {
namespace {

// The same copy in bytes, with as few axes as possible. The last is a chunk of contiguous bytes.
std::vector<CopyAxis> merge_axes(const std::vector<CopyAxis>& axes, int64_t element_bytes) {
  std::vector<CopyAxis> merged = {{element_bytes, 1, 1}};
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    if (axis->extent == 1) continue;
    const CopyAxis outer{axis->extent, axis->source_stride * element_bytes,
                         axis->target_stride * element_bytes};
    CopyAxis& inner = merged.back();
    if (outer.source_stride == inner.extent * inner.source_stride &&
        outer.target_stride == inner.extent * inner.target_stride) {
      inner.extent *= outer.extent;
    } else {
      merged.push_back(outer);
    }
  }
  std::reverse(merged.begin(), merged.end());
  return merged;
}

// A StridedCopy as loops around a Plane.
class LoopNest {
 public:
  LoopNest(const StridedCopy& copy, int64_t element_bytes)
      : input_(copy.input),
        source_offset_(copy.source_offset * element_bytes),
        target_offset_(copy.target_offset * element_bytes),
        outer_(merge_axes(copy.axes, element_bytes)) {
    for (const CopyAxis& axis : outer_) bytes_ *= axis.extent;
    plane_.chunk_bytes = take_innermost().extent;
    plane_.columns = take_innermost();
    // Rows that are contiguous in the source make the plane a transpose.
    const auto contiguous = std::find_if(outer_.begin(), outer_.end(), [&](const CopyAxis& axis) {
      return axis.source_stride == element_bytes;
    });
    if (contiguous != outer_.end()) std::rotate(contiguous, contiguous + 1, outer_.end());
    plane_.rows = take_innermost();
    copy_plane_ = choose_plane_copy(plane_, element_bytes);
  }

  // Threads share the outermost loop.
  void run(const Arguments& arguments) const {
    if (bytes_ == 0) return;
    const CopyAxis& shared = outer_.empty() ? plane_.rows : outer_.front();
    const auto* source = static_cast<const std::byte*>(arguments.inputs[input_]) + source_offset_;
    auto* target = static_cast<std::byte*>(arguments.outputs[0]) + target_offset_;
    const auto copy_range = [&](int64_t begin, int64_t end, int) {
      walk(outer_, end - begin, source + begin * shared.source_stride,
           target + begin * shared.target_stride);
    };
    for_each_range(arguments.workers, shared.extent, bytes_ / shared.extent, copy_range);
  }

 private:
  CopyAxis take_innermost() {
    if (outer_.empty()) return {};
    const CopyAxis axis = outer_.back();
    outer_.pop_back();
    return axis;
  }

  // Takes `extent` steps along the first of `axes`, or along the rows if there is none.
  void walk(std::span<const CopyAxis> axes, int64_t extent, const std::byte* source,
            std::byte* target) const {
    if (axes.empty()) {
      Plane plane = plane_;
      plane.rows.extent = extent;
      return copy_plane_(plane, source, target);
    }
    const int64_t next_extent = axes.size() > 1 ? axes[1].extent : plane_.rows.extent;
    for (int64_t i = 0; i < extent; ++i) {
      walk(axes.subspan(1), next_extent, source + i * axes[0].source_stride,
           target + i * axes[0].target_stride);
    }
  }

  int input_;
  int64_t source_offset_;
  int64_t target_offset_;
  std::vector<CopyAxis> outer_;
  int64_t bytes_ = 1;
  Plane plane_;
  PlaneCopy copy_plane_;
};

class StridedCopyKernel final : public Kernel {
 public:
  StridedCopyKernel(const std::vector<StridedCopy>& copies, int64_t element_bytes) {
    for (const StridedCopy& copy : copies) nests_.emplace_back(copy, element_bytes);
  }

  std::string name() const override { return "strided_copy"; }

  void list_parameters(CacheLines& lines) const override {
    lines.add(this, sizeof(*this));
    lines.add_arrays(nests_);
  }

  void run(const Arguments& arguments) const override {
    for (const LoopNest& nest : nests_) nest.run(arguments);
  }

 private:
  std::vector<LoopNest> nests_;
};

}  // namespace

std::unique_ptr<Kernel> make_strided_copies(const std::vector<StridedCopy>& copies,
                                            int64_t element_bytes) {
  return std::make_unique<StridedCopyKernel>(copies, element_bytes);
}

}  // namespace assay::kernels
