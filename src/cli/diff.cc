#include "base/fail.h"
#include "base/file.h"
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
                  "A device's dumps: .npy, .bin or .csv, named as by `run --dump-all` or by index")
      ->type_name("DIR");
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
  command.footer("Exit status: 0 if all agree, 1 if not, 3 for any error or if no file matches.");

  return [arguments] {
    const tools::DiffRequest& given = arguments->request;
    if (!given.folder.empty() + !given.arithmetic.empty() + !given.engine.empty() != 1) {
      fail<InputError>("give one of --against DIR, --against-arithmetic and --against-engine");
    }
    const tools::DiffResult result = diff_model(given);
    if (!arguments->html_path.empty()) write_file(arguments->html_path, to_html(result));
    print(arguments->json ? to_json(result) : to_text(result));
    return result.first() == nullptr ? 0 : 1;
  };
}

}  // namespace assay::cli
