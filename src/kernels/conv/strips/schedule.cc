#include "kernels/conv/strips/schedule.h"

#include <algorithm>
#include <utility>

#include "base/sizes.h"

namespace assay::kernels::conv {
namespace {

// Below this, waking a thread and moving its data between cores costs more than it saves.
constexpr double kLeastCyclesOfThread = 25'000;
constexpr double kLeastCyclesOfLongLayer = 1e8;

}  // namespace

int64_t ScratchLayout::add(int64_t bytes) {
  return std::exchange(bytes_, bytes_ + round_up(bytes + kSlack, kAlignment));
}

Schedule::Schedule(const Convolution& problem, std::vector<Panel> panels, const Wishes& wishes)
    : panels_(std::move(panels)),
      is_long_(wishes.cycles > kLeastCyclesOfLongLayer),
      planes_(problem.geometry.depth().output),
      rows_(problem.geometry.height().output) {
  const ConvGeometry& geometry = problem.geometry;
  image_bytes_ = geometry.input_pixels() / geometry.batch * geometry.input_channels() *
                 bytes_of(problem.input);
  output_row_bytes_ =
      geometry.width().output * geometry.output_channels() * bytes_of(problem.output);
  threads_ = static_cast<int64_t>(
      std::clamp<double>(wishes.cycles / kLeastCyclesOfThread, 1, problem.threads));

  const int64_t all_planes = geometry.batch * planes_;
  const int64_t units = divide_up(rows_, wishes.row_multiple);
  int64_t strips = divide_up(units, std::max<int64_t>(wishes.rows / wishes.row_multiple, 1));
  if (wishes.split_panels || all_planes * units < threads_) {
    shares_ = std::clamp<int64_t>(std::ssize(panels_) / 2, 1, threads_);
  }
  if (shares_ < threads_ && all_planes % threads_ != 0) strips = round_up(strips, threads_);
  strip_rows_ = std::min(divide_up(units, strips) * wishes.row_multiple, rows_);
  strips_ = divide_up(rows_, strip_rows_);
  tasks_ = all_planes * strips_ * shares_;
  if (threads_ > 1) threads_ = problem.threads;  // Any of them may take a task.
}

std::span<const Panel> Schedule::share(int64_t index) const {
  // Panels that overlap stay together, lest two threads write the same output.
  const auto boundary = [&](int64_t share) {
    auto at = panels_.begin() + std::ssize(panels_) * share / shares_;
    if (at != panels_.begin() && at != panels_.end() &&
        at->channel < at[-1].channel + at[-1].count) {
      ++at;
    }
    return at;
  };
  return {boundary(index), boundary(index + 1)};
}

void Schedule::run(const Arguments& arguments, int64_t thread_bytes,
                   FunctionRef<void(const Task&)> work) const {
  const auto* input = static_cast<const std::byte*>(arguments.inputs[0]);
  auto* output = static_cast<std::byte*>(arguments.outputs[0]);
  if (tasks_ == 1) {  // Such a layer may be so small that the divisions below would show.
    return work({.image = input,
                 .output = output,
                 .rows = rows_,
                 .panels = panels_,
                 .scratch = arguments.scratch});
  }
  const auto run_task = [&](int64_t task, int thread) {
    poll();
    const int64_t strip = task / shares_ % strips_;
    const int64_t plane = task / shares_ / strips_;
    const int64_t first_row = strip * strip_rows_;
    work({.image = input + plane / planes_ * image_bytes_,
          .output = output + (plane * rows_ + first_row) * output_row_bytes_,
          .plane = plane % planes_,
          .strip = strip,
          .first_row = first_row,
          .rows = std::min(strip_rows_, rows_ - first_row),
          .panels = shares_ == 1 ? panels() : share(task % shares_),
          .scratch = arguments.scratch + thread * thread_bytes});
  };
  if (threads_ > 1) {
    arguments.workers.for_each(tasks_, run_task);
  } else {
    for (int64_t task = 0; task < tasks_; ++task) run_task(task, 0);
  }
}

}  // namespace assay::kernels::conv
