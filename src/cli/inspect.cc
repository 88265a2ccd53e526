#include "base/fail.h"
#include "cli/commands.h"
#include "tools/report/model_reports.h"

namespace assay::cli {

Action inspect_command(CLI::App& command) {
  struct Arguments {
    std::string model;
    Options options;
    bool shows_layers = false;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  add_model_argument(command, arguments->model);
  command.add_flag("--layers", arguments->shows_layers, "List each layer's attributes and tensors");
  add_json_flag(command, arguments->json);
  add_reading_options(command, arguments->options);
  command.footer("The exit status is that of `assay run`, as far as it shows without inputs.");

  return [arguments] {
    const tools::Inspection inspection = tools::inspect_model(
        tools::open_model_file(arguments->model, arguments->options.limits), arguments->options);
    print(arguments->json ? to_json(inspection) : to_text(inspection, arguments->shows_layers));
    if (inspection.outcome == cases::Outcome::kRefused)
      fail<UnsupportedError>("{}: {}", arguments->model, inspection.message);
    return static_cast<int>(inspection.outcome);
  };
}

}  // namespace assay::cli
