#include "base/file.h"
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "tools/report/audit_reports.h"

namespace assay::cli {

Action audit_command(CLI::App& command) {
  struct Arguments {
    tools::AuditRequest request{.folder = "overflows"};
    std::string model;
    std::vector<std::string> data;
    std::optional<std::string> original;
    std::string html_path;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  tools::AuditRequest& request = arguments->request;
  add_model_argument(command, arguments->model);
  command
      .add_option("DATA", arguments->data,
                  "[NAME=]FILE: a .npy for each input, whose first axis counts samples")
      ->type_name("");
  command.add_flag("--quantize", request.quantize, "Turn real numbers into the model's integers");
  command
      .add_option("--float", arguments->original, "The float original, to compare each layer with")
      ->type_name("MODEL");
  command
      .add_option("-o,--output", request.folder,
                  "Gets the inputs that show an overflow (default: overflows)")
      ->type_name("DIR");
  command
      .add_option("--html", arguments->html_path, "Also write the report as one page, with plots")
      ->type_name("FILE");
  add_json_flag(command, arguments->json);
  add_reading_options(command, request.options);
  command.footer(
      "Exit status: 0 without findings, 1 with some, 2 for an error in the graph, 3 for any "
      "other.");

  return [arguments] {
    tools::AuditRequest& given = arguments->request;
    given.model = tools::open_model_file(arguments->model, given.options.limits);
    if (arguments->original)
      given.original = tools::open_model_file(*arguments->original, given.options.limits);
    for (const std::string& argument : arguments->data) given.data.push_back({argument});
    const tools::AuditResult result = [&] {
      ProgressBar bar("samples");
      return audit(given, [&](int64_t done, int64_t total) { bar.show(done, total); });
    }();
    if (!arguments->html_path.empty()) write_file(arguments->html_path, to_html(result));
    print(arguments->json ? to_json(result) : to_text(result));
    return result.findings.empty() ? 0 : 1;
  };
}

}  // namespace assay::cli
