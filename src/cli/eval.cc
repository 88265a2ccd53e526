#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "tools/report/eval_reports.h"

namespace assay::cli {
namespace {

tools::EvalResult evaluate_with_progress(const tools::EvalRequest& request) {
  ProgressBar bar("samples");
  return evaluate(request, [&](int64_t done, int64_t total) { bar.show(done, total); });
}

}  // namespace

Action eval_command(CLI::App& command) {
  struct Arguments {
    tools::EvalRequest request;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  tools::EvalRequest& request = arguments->request;
  add_model_argument(command, request.model);
  command
      .add_option("INPUTS", request.inputs,
                  "[NAME=]PATH: for each input, a .npy whose first axis counts samples, or a "
                  "folder of them")
      ->type_name("")
      ->required();
  command
      .add_option_function<std::string>(
          "--labels", [&request](const std::string& path) { request.labels = path; },
          "Each sample's class: .npy, a JSON list, or a line for each")
      ->type_name("FILE");
  command
      .add_option_function<std::string>(
          "--classes", [&request](const std::string& names) { request.classes = names; },
          "The classes' names: a file with one a line, or a list with commas")
      ->type_name("FILE|A,B");
  command.add_flag("--quantize", request.quantize, "Turn real numbers into the model's integers");
  command
      .add_option("-o,--output", request.output,
                  "Write one stacked .npy per output here, or the only output as FILE.npy")
      ->type_name("DIR");
  add_json_flag(command, arguments->json);
  add_engine_option(command, request.options);
  add_parallel_option(command, "Samples", request.threads);
  add_reading_options(command, request.options);
  command.footer("The exit status is as for `assay run`, whatever the accuracy.");

  return [arguments] {
    const tools::EvalResult result = evaluate_with_progress(arguments->request);
    print(arguments->json ? to_json(result) : to_text(result));
    return 0;
  };
}

}  // namespace assay::cli
