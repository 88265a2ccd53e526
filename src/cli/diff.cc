#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "tools/report/diff_reports.h"

namespace assay::cli {

Action diff_command(CLI::App& command) {
  struct Arguments {
    tools::DiffRequest request;
    std::string html_path;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  tools::DiffRequest& request = arguments->request;
  add_trace_options(command, request.trace);
  command
      .add_option("--against", request.folder,
                  "A device's dumps, as a folder or a serial log; a second model; or a log of "
                  "MLIR's passes")
      ->type_name("DIR|LOG|MODEL");
  const auto set_names = [&request](const std::string& given) {
    using enum tools::DumpNames;
    const std::string name = lower_case(given);
    request.names = name == "name" ? kName : name == "index" ? kIndex : kLayer;
  };
  command
      .add_option_function<std::string>("--dump-names", set_names,
                                        "What a number in a dump's name is")
      ->type_name("name|index|layer")
      ->check(CLI::IsMember({"name", "index", "layer"}, CLI::ignore_case).description(""));
  command.add_option("--against-arithmetic", request.arithmetic, "Assay with this arithmetic")
      ->type_name("NAME");
  command.add_option("--against-engine", request.engine, "Assay with this engine")
      ->type_name("NAME");
  command.add_option("--rtol", request.rtol, "Relative tolerance for floats")->type_name("X");
  command.add_option("--atol", request.atol, "Absolute tolerance for floats")->type_name("X");
  command.add_option("--html", arguments->html_path, "Also write the report as one page")
      ->type_name("FILE");
  add_json_flag(command, arguments->json);
  add_running_options(command, request.trace.options);
  command.footer(
      "Exit status: 0 if no layer is wrong, 1 if one is, 3 for any error or if no file matches.");

  return [arguments] {
    const tools::DiffRequest& given = arguments->request;
    if (!given.folder.empty() + !given.arithmetic.empty() + !given.engine.empty() != 1) {
      fail<InputError>("give one of --against DIR, --against-arithmetic and --against-engine");
    }
    const tools::DiffResult result = diff_model(given);
    if (!arguments->html_path.empty()) write_file(arguments->html_path, to_html(result));
    print(arguments->json ? to_json(result) : to_text(result));
    return result.has_fault() ? 1 : 0;
  };
}

}  // namespace assay::cli
