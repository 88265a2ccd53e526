#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "tools/report/hunt_reports.h"

namespace assay::cli {

void add_case_options(CLI::App& command, tools::CaseOptions& options) {
  const auto add = [&](const std::string& flag, auto& value, const std::string& type,
                       const std::string& help) {
    return command.add_option(flag, value, help)->type_name(type)->group("Cases");
  };
  command
      .add_option_function<std::string>(
          "--format",
          [&options](const std::string& name) { options.format = cases::format_named(name); },
          "What the cases are (default: tflite)")
      ->type_name("tflite|tosa|mlir|cmsis")
      ->group("Cases");
  add("--operator", options.operators, "NAME", "Only this operator, such as CONV_2D; repeatable")
      ->allow_extra_args(false);
  add("--type", options.types, "NAME", "Only this type, such as int8 or int8:int4; repeatable")
      ->allow_extra_args(false);
  add("--layers", options.layers, "N", "Graphs of so many layers (default: 1)");
  add("--like", options.like, "MODEL", "That model's own layers, with fresh inputs");
  add("--seed", options.seed, "N", "Chooses the cases (default: 0)");
  add("--steps", options.steps, "N", "So many runs of each case, along a first axis");
  add("--max-case-bytes", options.most_bytes, "N",
      "Of a case's inputs, constants and outputs (default: 262144)");
  command.add_flag("--invalid", options.is_invalid, "TOSA cases that each break one ERROR_IF")
      ->group("Cases");
  add_arithmetic_option(command, options.arithmetic)->group("Cases");
}

Action generate_command(CLI::App& command) {
  struct Arguments {
    tools::GenerateRequest request;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  tools::GenerateRequest& request = arguments->request;
  command.add_option("-o,--output", request.folder, "Gets a folder for each case")
      ->type_name("DIR")
      ->required();
  command.add_option("--count", request.count, "How many (default: 100)")
      ->type_name("N")
      ->check(CLI::Range(1, 10'000'000).description(""));
  add_json_flag(command, arguments->json);
  add_case_options(command, request.cases);
  return [arguments] {
    const tools::GenerateResult result = [&] {
      ProgressBar bar("cases");
      return generate(arguments->request,
                      [&](int64_t done, int64_t total) { bar.show(done, total); });
    }();
    print(arguments->json ? to_json(result) : to_text(result));
    return 0;
  };
}

}  // namespace assay::cli
