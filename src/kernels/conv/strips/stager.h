#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/conv/convolution.h"
#include "kernels/conv/loops/convert.h"
#include "kernels/conv/strips/schedule.h"
#include "kernels/conv/strips/window.h"

namespace assay::kernels::conv {

/// What is taken from each integer input as it is staged.
int32_t staging_offset(const Convolution& problem, Form form);

/// Stages all channels of a strip's inputs.
class Stager {
 public:
  Stager(const Convolution& problem, Form form, const Window& window);

  /// What stands for padding, in every byte. It is zero unless inputs are staged as bytes.
  std::byte padding() const { return padding_; }

  /// Stages what `rows` output rows from the task's first read.
  void stage(const Task& task, int64_t rows, std::byte* to) const;

 private:
  // The staged positions that are not padding.
  struct Inside {
    int64_t begin;
    int64_t end;
  };

  static Inside inside(const StagedAxis& axis, int64_t first_output, int64_t positions);
  void stage_rows(const std::byte* from, int64_t rows, std::byte* to) const;
  void pad(std::byte* to, int64_t bytes) const;

  Window window_;
  ConvertRuns convert_;
  int64_t channels_;
  int64_t pixel_bytes_;  // Of the input.
  bool is_pointwise_;
  Inside columns_;
  int32_t offset_;
  std::byte padding_;
};

}  // namespace assay::kernels::conv
