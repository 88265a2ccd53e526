#include "cli/commands.h"
#include "tools/report/model_reports.h"

namespace assay::cli {

Action bench_command(CLI::App& command) {
  struct Arguments {
    tools::BenchRequest request;
    bool shows_all = false;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  tools::BenchRequest& request = arguments->request;
  add_model_argument(command, request.model);
  add_input_options(command, request.inputs);
  command.add_option("--seconds", request.seconds, "How long to repeat the run (default: 1)")
      ->type_name("S");
  command.add_flag("--layers,--all", arguments->shows_all, "List every layer of a long model too");
  add_json_flag(command, arguments->json);
  add_running_options(command, request.options);

  return [arguments] {
    const tools::BenchResult result = bench_model(arguments->request);
    print(arguments->json ? to_json(result) : to_text(result, arguments->shows_all));
    return 0;
  };
}

}  // namespace assay::cli
