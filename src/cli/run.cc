#include "cli/commands.h"
#include "tools/report/model_reports.h"

namespace assay::cli {

Action run_command(CLI::App& command) {
  struct Arguments {
    tools::RunRequest request;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  tools::RunRequest& request = arguments->request;
  add_model_argument(command, request.model);
  add_input_options(command, request.inputs);
  CLI::Option* output =
      command.add_option("-o,--output", request.output_folder, "Write one .npy per output here")
          ->type_name("DIR");
  command.add_flag("--dump-all", request.dump_all, "Write every layer's output too")->needs(output);
  add_json_flag(command, arguments->json);
  add_running_options(command, request.options);
  command.footer(
      "Exit status: 0 valid, 1 unpredictable, 2 error in the graph, 3 usage, file or limit error.");

  return [arguments] {
    const tools::RunResult result = run_model(arguments->request);
    print(arguments->json ? to_json(result) : to_text(result));
    return 0;
  };
}

}  // namespace assay::cli
