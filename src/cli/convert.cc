#include "cli/commands.h"
#include "tools/report/model_reports.h"

namespace assay::cli {

Action convert_command(CLI::App& command) {
  struct Arguments {
    std::string input;
    std::string output;
    Options options;
    std::vector<std::string> shapes;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  add_model_argument(command, arguments->input);
  command
      .add_option("OUT", arguments->output,
                  "JSON if it ends in .json, MLIR if in .mlir, and otherwise binary")
      ->type_name("")
      ->required();
  command
      .add_option("--shape", arguments->shapes, "Fixes an input's unknown dimensions; repeatable")
      ->type_name("[NAME=]1x32")
      ->allow_extra_args(false);
  add_json_flag(command, arguments->json);
  add_reading_options(command, arguments->options);

  return [arguments] {
    std::vector<tools::FixedShape> shapes;
    std::ranges::transform(arguments->shapes, std::back_inserter(shapes), tools::shape_argument);
    const tools::Conversion conversion =
        tools::convert_model(arguments->input, arguments->output, arguments->options, shapes);
    print(arguments->json ? to_json(conversion) : to_text(conversion));
    return 0;
  };
}

Action infer_shapes_command(CLI::App& command) {
  const auto path = std::make_shared<std::string>();
  command
      .add_option("CASE", *path,
                  R"(JSON such as {"tosa_file": "m.tosa", "shapes": {"x": [1, 32]}})")
      ->type_name("")
      ->required();
  command.footer("It writes resolved_m.tosa beside m.tosa.");
  return [path] {
    print(to_text(tools::infer_shapes(*path)));
    return 0;
  };
}

}  // namespace assay::cli
