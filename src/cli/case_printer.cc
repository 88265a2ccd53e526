#include "cli/case_printer.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "base/file.h"
#include "tools/report/case_reports.h"

namespace assay::cli {

using cases::Status;

void add_report_options(CLI::App& command, ReportOptions& options) {
  add_json_flag(command, options.json);
  command.add_flag("--verbose", options.verbose, "List the cases that pass, too");
  command.add_option("--junit", options.junit_path, "Write a JUnit XML report")->type_name("FILE");
}

CasePrinter::CasePrinter(ReportOptions options, size_t total)
    : options_(std::move(options)), total_(total), on_terminal_(isatty(STDERR_FILENO) != 0) {}

void CasePrinter::add(const cases::CaseResult& result) {
  ++done_;
  if (result.verdict.status == Status::kFailed) ++failed_;
  if (!options_.json && (options_.verbose || result.verdict.status != Status::kPassed)) {
    interject(tools::to_text(result));
  }
  const auto now = std::chrono::steady_clock::now();
  if (now < next_update_) return;
  show_progress(fmt::format("{} of {} cases, {} failed", done_, total_, failed_));
  next_update_ = now + std::chrono::milliseconds(100);
}

void CasePrinter::interject(std::string_view line) {
  show_progress("");
  print(line);
  next_update_ = {};
}

int CasePrinter::finish(std::span<const cases::CaseResult> results, std::string_view suite) {
  show_progress("");
  if (!options_.quiet)
    print(options_.json ? tools::to_json(results) : tools::summary_text(results));
  if (!options_.junit_path.empty())
    write_file(options_.junit_path, tools::to_junit(results, suite));
  return count(results, Status::kFailed) == 0 ? 0 : 1;
}

void CasePrinter::show_progress(const std::string& line) const {
  if (on_terminal_) std::fputs(("\r\033[K" + line).c_str(), stderr);
}

}  // namespace assay::cli
