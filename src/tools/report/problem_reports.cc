#include "tools/report/problem_reports.h"

#include <fmt/ranges.h>

#include "base/text.h"
#include "formats/benchdnn/batch.h"
#include "tools/json.h"
#include "tools/report/case_reports.h"

namespace assay::tools {
namespace {

double milliseconds(int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }

}  // namespace

std::string to_text(const formats::benchdnn::Problem& problem, const Timing& timing) {
  return fmt::format("min {:11.6f} ms  median {:11.6f} ms  {:7.2f} GFLOP/s  {}  {}\n",
                     milliseconds(timing.min_nanoseconds), milliseconds(timing.median_nanoseconds),
                     timing.gflops, timing.kernel,
                     printable(fmt::to_string(fmt::join(arguments_of(problem), " "))));
}

std::string to_json(const formats::benchdnn::Problem& problem, const ProblemResult& result) {
  Json line = {{"problem", problem.with_sizes([](const auto& sizes) { return full_form(sizes); })},
               {"name", problem.name()},
               {"options", fmt::to_string(fmt::join(problem.settings->words, " "))},
               {"status", name_of(result.outcome.verdict.status)}};
  if (const std::optional<Timing>& timing = result.timing) {
    line["min_ms"] = milliseconds(timing->min_nanoseconds);
    line["median_ms"] = milliseconds(timing->median_nanoseconds);
    line["runs"] = timing->runs;
    line["gflops"] = timing->gflops;
    line["kernel"] = timing->kernel;
  } else {
    line["message"] = result.outcome.verdict.message;
  }
  return json_line(line);
}

std::string benchdnn_summary(std::span<const cases::CaseResult> outcomes,
                             std::span<const Timing> timings) {
  using enum cases::Status;
  std::string counts = fmt::format(
      "tests:{} passed:{} skipped:{} mistrusted:0 unimplemented:0 invalid_arguments:0 failed:{} "
      "listed:0\n",
      outcomes.size(), count(outcomes, kPassed), count(outcomes, kSkipped),
      count(outcomes, kFailed));
  if (timings.empty()) return counts;
  double least = 0, mean = 0;
  for (const Timing& timing : timings) {
    least += milliseconds(timing.min_nanoseconds);
    mean += timing.mean_nanoseconds / 1e6;
  }
  return fmt::format("{}total perf: min(ms):{:g} avg(ms):{:g}\n", counts, least, mean);
}

}  // namespace assay::tools
