// The output of the commands that judge cases.
#pragma once

#include <chrono>
#include <span>
#include <string>

#include "cases/results.h"
#include "cli/commands.h"

namespace assay::cli {

struct ReportOptions {
  bool json = false;
  bool verbose = false;
  std::string junit_path;
  /// The command prints all of its JSON itself.
  bool quiet = false;
};

/// --json, --verbose and --junit.
void add_report_options(CLI::App& command, ReportOptions& options);

/// Prints failures and skips as they come, and a progress line if stderr is a terminal.
class CasePrinter {
 public:
  CasePrinter(ReportOptions options, size_t total);

  void add(const cases::CaseResult& result);

  /// Prints a line of the command's own, clear of the progress line.
  void interject(std::string_view line);

  /// Prints the last line or the JSON, writes the JUnit file, and returns the exit status.
  int finish(std::span<const cases::CaseResult> results, std::string_view suite);

 private:
  void show_progress(const std::string& line) const;

  ReportOptions options_;
  size_t total_;
  size_t done_ = 0;
  size_t failed_ = 0;
  bool on_terminal_;
  std::chrono::steady_clock::time_point next_update_;
};

}  // namespace assay::cli
