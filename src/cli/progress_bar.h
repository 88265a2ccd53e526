#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace assay::cli {

/// Shows progress on stderr: on a terminal as one line that it redraws and finally clears, and in a
/// log as a new line every few seconds.
class ProgressBar {
 public:
  /// `unit` is a plural, such as "samples".
  explicit ProgressBar(std::string_view unit);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// The clock starts with `done` as 0.
  void show(int64_t done, int64_t total);

 private:
  using Clock = std::chrono::steady_clock;

  std::string_view unit_;
  bool on_terminal_;
  Clock::time_point start_;
  Clock::time_point next_update_;
};

}  // namespace assay::cli
