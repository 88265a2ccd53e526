// A program of the user's, which may crash, hang or start others.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "cases/shrink/response.h"

struct reproc_t;

namespace assay::tools {

using Clock = std::chrono::steady_clock;

inline Clock::time_point after(double seconds) {
  return Clock::now() +
         std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Throws InputError on what only a shell could do, such as a pipe.
std::vector<std::string> words_of(const std::string& command);

/// "assay hunt --replay FOLDER `flag` COMMAND", quoted for a shell.
std::string replay_command(const std::string& folder, std::string_view flag,
                           const std::string& command, int64_t tolerance);

class Process {
 public:
  /// Without `talks`, its input is empty and its output joins what it says on stderr. Throws
  /// InputError if it cannot be started.
  Process(const std::vector<std::string>& words, bool talks);
  Process(const Process&) = delete;
  /// Kills it and what it has started, unless it has ended by itself.
  ~Process();

  enum class Event { kProgress, kEnded, kTimeout };
  /// Waits until it has taken some of `unsent`, or has added to `output`, or has ended. Throws
  /// cases::Interrupted once a signal asks the program to end.
  Event exchange(std::string_view& unsent, std::string& output, Clock::time_point deadline);

  /// The end of what it has said, to which the caller may add.
  std::string& last_words() { return last_words_; }
  /// Once it has ended. A shell's script reports its child's signal as 128 more.
  int status() const { return *status_; }
  /// "ends with signal 11 (Segmentation fault)" or "ends with status 1".
  std::string ending() const;

 private:
  bool has_ended(bool waits);
  bool read(int stream, std::string& text);

  reproc_t* process_;
  int id_ = 0;
  bool talks_;
  std::string last_words_;
  std::optional<int> status_;
};

}  // namespace assay::tools
