#include <fmt/format.h>

#include "assay/version.h"
#include "base/text.h"
#include "cli/case_printer.h"
#include "cli/commands.h"
#include "tools/report/conv_reports.h"

namespace assay::cli {
namespace {

constexpr const char* kFooter =
    R"(It takes benchdnn's options, each for the problems that follow it. Most take lists, with commas.
  --batch=FILE  --reset  --match=REGEX  --mb=N
  --dir=FWD_B|FWD_D|FWD_I|BWD_D|BWD_W|BWD_WB
  --dt=TYPE|SRC:WEI:DST      f32, f16, bf16, s8, u8 or s32
  --attr-scales=  --attr-zero-points=  --attr-post-ops=
  --stag=  --wtag=  --dtag=  any, or a plain layout
  --mode=C|P                 Check (the default) or time
  --max-ms-per-prb=MS        How long to time each problem (default: 3000)

Example: assay conv --dt=f32,s8 mb1ic16ih32oc32kh3ph1

Exit status: 0 if no problem fails, 1 if one does, 3 usage error or no problem given.)";

struct Arguments {
  std::vector<std::string> words;
  Options options;
  ReportOptions report;
};

int run_batch(const Arguments& arguments) {
  const auto batch = tools::read_problems(arguments.words, arguments.options.limits);
  if (!batch.late_option.empty()) {
    fmt::print(stderr, "assay: warning: {} has no effect, since no problem follows it\n",
               quote(batch.late_option));
  }
  ReportOptions report = arguments.report;
  report.quiet = report.json && batch.mode.time;
  CasePrinter printer(report, batch.problems.size());
  std::vector<cases::CaseResult> outcomes;
  for (const auto& problem : batch.problems) {
    tools::ConvResult result = tools::run_problem(problem, batch.mode, arguments.options);
    if (report.quiet) {
      printer.interject(to_json(problem, result));
    } else if (result.timing) {
      printer.interject(to_text(problem, *result.timing));
    }
    printer.add(outcomes.emplace_back(std::move(result.outcome)));
  }
  return printer.finish(outcomes, "assay conv");
}

}  // namespace

Action conv_command(CLI::App& command) {
  const auto arguments = std::make_shared<Arguments>();
  command.usage("Usage: assay conv [OPTIONS] [benchdnn options] [DESCRIPTOR]...");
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
  command.footer(kFooter);

  return [arguments, &command] {
    target();  // A wrong ASSAY_TARGET is a usage error, not a failure of each problem.
    for (const std::string& word : command.remaining()) arguments->words.push_back(word);
    return run_batch(*arguments);
  };
}

}  // namespace assay::cli
