// `assay hunt` and `assay shrink`.
#include "base/drafts.h"
#include "base/fail.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "tools/report/hunt_reports.h"

namespace assay::cli {
namespace {

struct TrialArguments {
  std::optional<std::string> command;
  std::optional<std::string> runner;
  int threads = 1;
  tools::TrialOptions options;
  bool json = false;
  std::string junit;
};

void add_trial_options(CLI::App& command, TrialArguments& arguments) {
  CLI::Option* program = command
                             .add_option("--command", arguments.command,
                                         "A program that is run on a folder for each case")
                             ->type_name("CMD");
  command.add_option("--runner", arguments.runner, "A program built from the runner's sources")
      ->type_name("CMD")
      ->excludes(program);
  command.add_option("-o,--output", arguments.options.folder, "Gets a folder for each finding")
      ->type_name("DIR");
  command
      .add_option("--tolerance", arguments.options.tolerance,
                  "How far an integer may be off (default: 0)")
      ->type_name("STEPS");
  command
      .add_option("--timeout", arguments.options.timeout,
                  "For one case (default: from how long the others take)")
      ->type_name("SECONDS");
  add_json_flag(command, arguments.json);
  command.add_option("--junit", arguments.junit, "Write a JUnit XML report")->type_name("FILE");
  command.footer(
      "Exit status: 0 if nothing is found, 1 if something is, 3 for a usage or file error.");
}

int try_and_report(const TrialArguments& arguments, std::string_view suite,
                   FunctionRef<tools::HuntResult(tools::Target&)> work) {
  if (!arguments.command && !arguments.runner)
    fail<InputError>("--command or --runner is required; see --help");
  // Ctrl-C ends the program only once the findings are saved and printed.
  const PostponedEnd postponed;
  const tools::HuntResult result = [&] {
    const std::unique_ptr<tools::Target> target =
        arguments.runner ? tools::runner_target(*arguments.runner)
                         : tools::command_target(*arguments.command, arguments.threads);
    return work(*target);
  }();
  print(arguments.json ? to_json(result) : to_text(result));
  if (!arguments.junit.empty()) write_file(arguments.junit, to_junit(result, suite));
  return result.findings.empty() ? 0 : 1;
}

void expect_folder(const TrialArguments& arguments) {
  if (arguments.options.folder.empty()) fail<InputError>("--output is required; see --help");
}

}  // namespace

Action hunt_command(CLI::App& command) {
  struct Arguments {
    TrialArguments trial;
    tools::HuntRequest request;
    std::optional<std::string> sources;
    std::optional<std::string> replayed;
  };
  const auto arguments = std::make_shared<Arguments>();
  add_trial_options(command, arguments->trial);
  command
      .add_option("--count", arguments->request.count,
                  "How many cases (default: 1000, or 20000 on a runner)")
      ->type_name("N");
  command
      .add_option("--seconds", arguments->request.seconds,
                  "How long to try cases; shrinking takes more")
      ->type_name("N");
  command
      .add_option("--threads", arguments->trial.threads, "Runs of --command at a time (default: 1)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
  command.add_option("--replay", arguments->replayed, "Only run the case of this finding")
      ->type_name("DIR");
  command.add_option("--write-runner", arguments->sources, "Only write the runner's C sources")
      ->type_name("DIR");
  add_case_options(command, arguments->request.cases);
  return [arguments] {
    if (arguments->sources) {
      write_folder(*arguments->sources, tools::runner_sources());
      const std::string note =
          fmt::format("Wrote the runner to {}; its README.md says how to build it\n",
                      printable(*arguments->sources));
      print(arguments->trial.json ? "{}\n" : note);
      return 0;
    }
    const tools::TrialOptions& options = arguments->trial.options;
    if (!arguments->replayed) expect_folder(arguments->trial);
    return try_and_report(arguments->trial, "assay hunt", [&](tools::Target& target) {
      if (arguments->replayed) return replay(*arguments->replayed, target, options);
      ProgressBar bar("cases");
      return hunt(arguments->request, target, options,
                  [&](int64_t done, int64_t total) { bar.show(done, total); });
    });
  };
}

Action shrink_command(CLI::App& command) {
  struct Arguments {
    TrialArguments trial;
    tools::TraceRequest request;
  };
  const auto arguments = std::make_shared<Arguments>();
  add_trace_options(command, arguments->request);
  add_trial_options(command, arguments->trial);
  add_reading_options(command, arguments->request.options);
  return [arguments] {
    expect_folder(arguments->trial);
    return try_and_report(arguments->trial, "assay shrink", [&](tools::Target& target) {
      return shrink(arguments->request, target, arguments->trial.options);
    });
  };
}

}  // namespace assay::cli
