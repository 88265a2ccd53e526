#include "cli/commands.h"
#include "tools/report/model_reports.h"

namespace assay::cli {

Action convert_command(CLI::App& command) {
  struct Arguments {
    std::string input;
    std::string output;
    Options options;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  add_model_argument(command, arguments->input);
  command.add_option("OUT", arguments->output, "JSON if it ends in .json, and otherwise binary")
      ->type_name("")
      ->required();
  add_json_flag(command, arguments->json);
  add_reading_options(command, arguments->options);

  return [arguments] {
    const tools::Conversion conversion =
        tools::convert_model(arguments->input, arguments->output, arguments->options);
    print(arguments->json ? to_json(conversion) : to_text(conversion));
    return 0;
  };
}

}  // namespace assay::cli
