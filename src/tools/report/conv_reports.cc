#include "tools/report/conv_reports.h"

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

std::string to_json(const formats::benchdnn::Problem& problem, const ConvResult& result) {
  Json line = {{"problem", full_form(problem.descriptor)},
               {"name", problem.descriptor.name},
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

}  // namespace assay::tools
