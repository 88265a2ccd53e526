// Divides a convolution into tasks that fit the caches, and deals them to the threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/interrupt.h"
#include "kernels/conv/convolution.h"
#include "kernels/conv/weights/panel.h"

namespace assay::kernels::conv {

/// Some panels over a strip: whole rows of one plane of one image of the output.
struct Task {
  const std::byte* image;  // Of the input.
  std::byte* output;       // The strip's first pixel.
  int64_t plane;
  int64_t strip;  // Within the plane.
  int64_t first_row;
  int64_t rows;
  std::span<const Panel> panels;
  std::byte* scratch;  // The thread's own.
};

/// Hands out aligned places in a piece of scratch memory.
class ScratchLayout {
 public:
  /// Leaves room for loads and stores of whole vectors that begin inside the `bytes`.
  int64_t add(int64_t bytes);
  int64_t bytes() const { return bytes_; }

  static constexpr int64_t kSlack = 256;  // The longest vector.

 private:
  int64_t bytes_ = 0;
};

class Schedule {
 public:
  struct Wishes {
    int64_t rows;          // The most in a strip.
    int64_t row_multiple;  // Which the rows of a strip must be, except in the last.
    double cycles;
    bool split_panels;  // Whether threads had better share the input than the weights.
  };

  Schedule(const Convolution& problem, std::vector<Panel> panels, const Wishes& wishes);

  std::span<const Panel> panels() const { return panels_; }
  int64_t strip_rows() const { return strip_rows_; }
  /// Whether several tasks make one strip.
  bool splits_panels() const { return shares_ > 1; }
  /// How many threads need scratch memory.
  int64_t threads() const { return threads_; }

  /// A place where a long layer can be interrupted. A short one is not worth the look at the clock.
  void poll() const {
    if (is_long_) poll_interrupt();
  }

  /// Each thread gets `thread_bytes` from the start of the scratch memory on.
  void run(const Arguments& arguments, int64_t thread_bytes,
           FunctionRef<void(const Task&)> work) const;

 private:
  std::span<const Panel> share(int64_t index) const;

  std::vector<Panel> panels_;
  bool is_long_;
  int64_t planes_;
  int64_t rows_;
  int64_t image_bytes_;
  int64_t output_row_bytes_;
  int64_t threads_;
  int64_t shares_ = 1;  // Of the panels.
  int64_t strip_rows_;
  int64_t strips_;  // In a plane.
  int64_t tasks_;
};

}  // namespace assay::kernels::conv
