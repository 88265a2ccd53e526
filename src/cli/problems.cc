#include <fmt/format.h>

#include "assay/version.h"
#include "base/text.h"
#include "cli/case_printer.h"
#include "cli/commands.h"
#include "tools/report/perf_template.h"
#include "tools/report/problem_reports.h"

namespace assay::cli {
namespace {

namespace benchdnn = formats::benchdnn;

constexpr std::string_view kImageOptions = R"(--mb=N
  --dir=FWD_B|FWD_D|FWD_I|BWD_D|BWD_W|BWD_WB)";
constexpr std::string_view kMatrixOptions = "--bia-dt=TYPE  --bia_mask=N";

constexpr std::string_view kFooter =
    R"(It takes benchdnn's options, each for the problems that follow it. Most take lists, with commas.
  --batch=FILE  --reset  --match=REGEX  {}
  --dt=TYPE|SRC:WEI:DST      f32, f16, bf16, s8, u8 or s32
  --attr-scales=  --attr-zero-points=  --attr-post-ops=
  --stag=  --wtag=  --dtag=  any, or a plain layout
  --mode=C|P                 Check (the default) or time
  --max-ms-per-prb=MS        How long to time each problem (default: 3000)
  --perf-template=TEMPLATE   Print each time as benchdnn does: def, csv, or your own
  --summary=benchdnn         End with benchdnn's line of counts

Example: assay {} --dt=f32,s8 {}

Exit status: 0 if no problem fails, 1 if one does, 3 usage error or no problem given.)";

struct ProblemArguments {
  std::vector<std::string> words;
  Options options;
  ReportOptions report;
};

int run_batch(const benchdnn::Driver& driver, const ProblemArguments& arguments) {
  const auto batch = tools::read_problems(driver, arguments.words, arguments.options.limits);
  std::optional<tools::PerfTemplate> perf;
  if (batch.mode.perf_template) perf.emplace(*batch.mode.perf_template, driver);
  if (!batch.late_option.empty()) {
    fmt::print(stderr, "assay: warning: {} has no effect, since no problem follows it\n",
               quote(batch.late_option));
  }
  ReportOptions report = arguments.report;
  report.quiet = report.json && batch.mode.time;
  CasePrinter printer(report, batch.problems.size());
  if (perf && batch.mode.time && !report.json) print(perf->header());
  tools::ProblemRunner runner(batch.mode, arguments.options);
  std::vector<cases::CaseResult> outcomes;
  std::vector<tools::Timing> timings;
  for (const auto& problem : batch.problems) {
    tools::ProblemResult result = runner.run(problem);
    if (report.quiet) {
      printer.interject(to_json(problem, result));
    } else if (result.timing) {
      const tools::Timing& timing = timings.emplace_back(*result.timing);
      printer.interject(perf ? perf->line(problem, timing, outcomes.size())
                             : to_text(problem, timing));
    }
    printer.add(outcomes.emplace_back(std::move(result.outcome)));
  }
  const int status = printer.finish(outcomes, fmt::format("assay {}", driver.name));
  if (batch.mode.prints_counts && !report.json) print(tools::benchdnn_summary(outcomes, timings));
  return status;
}

}  // namespace

Action problems_command(CLI::App& command) {
  const benchdnn::Driver& driver = benchdnn::driver_named(command.get_name());
  const auto arguments = std::make_shared<ProblemArguments>();
  command.usage(
      fmt::format("Usage: assay {} [OPTIONS] [benchdnn options] [DESCRIPTOR]...", driver.name));
  command.allow_extras();
  add_report_options(command, arguments->report);
  // benchdnn has an option of this name too.
  const auto set_engine = [arguments](const std::string& name) {
    if (name.starts_with("cpu") || name.starts_with("gpu")) {
      arguments->words.push_back("--engine=" + name);
    } else {
      arguments->options.engine = engine_named(name);
    }
  };
  command
      .add_option_function<std::string>("--engine", set_engine,
                                        "What to check or time (default: fast)")
      ->type_name("fast|reference");
  command.add_option("--threads", arguments->options.threads, "Threads for one run (default: 1)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
  add_limit_options(command, arguments->options.limits);
  command.footer(fmt::format(kFooter, driver.has_images ? kImageOptions : kMatrixOptions,
                             driver.name, driver.example));

  return [arguments, &command, &driver] {
    target();  // A wrong ASSAY_TARGET is a usage error, not a failure of each problem.
    for (const std::string& word : command.remaining()) arguments->words.push_back(word);
    return run_batch(driver, *arguments);
  };
}

}  // namespace assay::cli
