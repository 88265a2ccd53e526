#include "cases/suite.h"
#include "cli/case_printer.h"
#include "cli/commands.h"

namespace assay::cli {

Action test_command(CLI::App& command) {
  struct Arguments {
    std::vector<std::string> paths;
    std::vector<std::string> filters;
    cases::TestSettings settings;
    ReportOptions report;
    int threads = 1;
  };
  const auto arguments = std::make_shared<Arguments>();
  cases::TestSettings& settings = arguments->settings;
  command.add_option("PATH", arguments->paths, "A case, or a folder with cases anywhere below it")
      ->type_name("")
      ->required();
  command
      .add_option("--filter", arguments->filters,
                  "Only cases whose path holds this text, with * and ? as in a shell; repeatable")
      ->type_name("PATTERN")
      ->allow_extra_args(false);
  command.add_option("--rtol", settings.rtol, "Relative tolerance against a stored float result")
      ->type_name("X");
  command.add_option("--atol", settings.atol, "Absolute tolerance against a stored float result")
      ->type_name("X");
  command
      .add_option("--operator", settings.operator_name,
                  "What CMSIS-NN folders hold, such as max_pool or avg_pool")
      ->type_name("NAME");
  add_report_options(command, arguments->report);
  add_engine_option(command, settings.options);
  add_parallel_option(command, "Cases", arguments->threads);
  add_reading_options(command, settings.options);
  command.footer("Exit status: 0 if no case fails, 1 if one does, 3 usage error or no case found.");

  return [arguments] {
    const std::vector<cases::Case> cases = cases::find_cases(arguments->paths, arguments->filters);
    CasePrinter printer(arguments->report, cases.size());
    return printer.finish(
        judge_cases(cases, arguments->settings, arguments->threads,
                    [&](const cases::CaseResult& result) { printer.add(result); }),
        "assay test");
  };
}

}  // namespace assay::cli
