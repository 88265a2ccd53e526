#include "base/text.h"
#include "cli/commands.h"
#include "tools/report/model_reports.h"

namespace assay::cli {

Action export_command(CLI::App& command) {
  struct Arguments {
    tools::ExportRequest request;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  tools::ExportRequest& request = arguments->request;
  add_trace_options(command, request.trace);
  command.add_option("-o,--output", request.folder, "The folder to write")
      ->type_name("DIR")
      ->required();
  const auto set_layer = [&request](const std::string& layer) { request.layer = layer; };
  command
      .add_option_function<std::string>("--layer", set_layer,
                                        "Only these layers, with the inputs that they saw")
      ->type_name("INDEX|NAME|FIRST-LAST");
  command.add_flag("--allow-unpredictable", request.allows_unpredictable,
                   "Also cut from a run that fails a REQUIRE");
  const auto set_format = [&request](const std::string& name) {
    request.format =
        lower_case(name) == "tosa" ? tools::ExportFormat::kTosa : tools::ExportFormat::kCmsis;
  };
  command
      .add_option_function<std::string>(
          "--format", set_format, "A TOSA case (the default), or C headers in CMSIS-NN's layout")
      ->type_name("tosa|cmsis")
      ->check(CLI::IsMember({"tosa", "cmsis", "cmsis-nn"}, CLI::ignore_case).description(""));
  add_json_flag(command, arguments->json);
  add_running_options(command, request.trace.options);
  command.footer(
      "Exit status: that of `assay run`; 3 also if the format cannot express the layers.");

  return [arguments] {
    const tools::ExportResult result = export_model(arguments->request);
    print(arguments->json ? to_json(result) : to_text(result));
    return 0;
  };
}

}  // namespace assay::cli
