#include "cli/progress_bar.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "tools/report/eval_reports.h"

namespace assay::cli {
namespace {

constexpr std::chrono::milliseconds kTerminalPeriod(100);
constexpr std::chrono::milliseconds kLogPeriod(5000);
constexpr const char* kClearLine = "\r\033[K";

// A line that reaches the last column would wrap.
int usable_columns() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return (size.ws_col > 0 ? size.ws_col : 80) - 1;
}

}  // namespace

ProgressBar::ProgressBar(std::string_view unit)
    : unit_(unit), on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (on_terminal_) std::fputs(kClearLine, stderr);
}

void ProgressBar::show(int64_t done, int64_t total) {
  const Clock::time_point now = Clock::now();
  if (done == 0) {
    start_ = now;
    next_update_ = on_terminal_ ? now : now + kLogPeriod;
  }
  if (now < next_update_ && !(on_terminal_ && done == total)) return;
  const double seconds = std::chrono::duration<double>(now - start_).count();
  const std::string line = tools::progress_line(done, total, unit_, seconds, usable_columns());
  std::fputs((on_terminal_ ? kClearLine + line : line + "\n").c_str(), stderr);
  next_update_ = now + (on_terminal_ ? kTerminalPeriod : kLogPeriod);
}

}  // namespace assay::cli
