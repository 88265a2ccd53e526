#include "cli/cli.h"

#include <cerrno>
#include <cstdio>
#include <map>

#include <filesystem>
#include "assay/version.h"
#include "base/drafts.h"
#include "base/fail.h"
#include "base/text.h"
#include "cases/outcome.h"
#include "cli/commands.h"

namespace assay::cli {
namespace {

struct Command {
  const char* name;
  const char* summary;
  Action (*declare)(CLI::App&);
};

constexpr Command kCommands[] = {
    {"run", "Run a model, and print or save its outputs", run_command},
    {"test", "Judge TOSA conformance cases and golden vectors", test_command},
    {"conv", "Check or time convolutions given as for oneDNN's benchdnn", problems_command},
    {"deconv", "The same for transposed convolutions", problems_command},
    {"matmul", "The same for matrix products", problems_command},
    {"inspect", "Show what a model holds and needs, and whether it is valid", inspect_command},
    {"bench", "Time a model and each of its layers", bench_command},
    {"eval", "Run a data set, and print the accuracy", eval_command},
    {"audit", "Find device faults, overflow, cost and lost accuracy before a model ships",
     audit_command},
    {"convert", "Write a model as TOSA 1.x or MLIR", convert_command},
    {"infer_shapes", "Fix a graph's unknown dimensions, as Arm's program of that name does",
     infer_shapes_command},
    {"diff", "Find the first layer where a device or a second graph departs", diff_command},
    {"export", "Write golden vectors for a model or one layer", export_command},
    {"generate", "Write seeded cases with their expected results", generate_command},
    {"hunt", "Find and shrink the cases that your kernels or compiler get wrong", hunt_command},
    {"shrink", "Cut a model that goes wrong down to the simplest failing case", shrink_command},
};

// A message may hold paths that came from a file.
std::string printable_lines(std::string_view message) {
  std::string text;
  for (const std::string_view line : split(message, "\n")) {
    text += (text.empty() ? "" : "\n") + printable(line);
  }
  return text;
}

// Runs `action` unless the arguments are wrong or only ask for help.
int parse_and_run(CLI::App& program, int argc, const char* const* argv, const Action& action) {
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return program.exit(request);
  } catch (const CLI::ParseError& error) {
    // CLI11 starts some messages with the program's name, as main() does with all.
    std::string_view message = error.what();
    if (message.starts_with("assay: ")) message.remove_prefix(message.find(' ') + 1);
    fail<InputError>("{}; see --help", message);
  }
  return action();
}

// Arm's program has no commands, so a flag of its own comes first.
bool has_arms_flags(int argc, const char* const* argv) {
  const std::string_view first = argc > 1 ? argv[1] : "";
  return first.starts_with('-') && first != "-h" && first != "--help" && first != "--version";
}

int dispatch(int argc, const char* const* argv) {
  if (argc > 0 && std::filesystem::path(argv[0]).filename() == "infer_shapes") {
    CLI::App program("Stands in for Arm's infer_shapes.", "infer_shapes");
    return parse_and_run(program, argc, argv, infer_shapes_command(program));
  }
  if (has_arms_flags(argc, argv)) {
    CLI::App program("Stands in for Arm's tosa_reference_model.", "assay");
    return parse_and_run(program, argc, argv, drop_in_command(program));
  }
  CLI::App program(
      "Runs TOSA graphs and quantized .tflite models with the device's exact integers.", "assay");
  program.set_version_flag("--version", fmt::format("assay {}", version()));
  program.require_subcommand(0, 1);
  program.footer("It also takes the flags of Arm's reference model: assay --test_desc FILE --help");
  std::map<const CLI::App*, Action> actions;
  for (const Command& command : kCommands) {
    CLI::App* parser = program.add_subcommand(command.name, command.summary);
    actions[parser] = command.declare(*parser);
  }
  return parse_and_run(program, argc, argv, [&] {
    if (program.get_subcommands().empty()) fail<InputError>("a command is required; see --help");
    return actions.at(program.get_subcommands().front())();
  });
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail<FileError>("cannot write to stdout: {}", std::generic_category().message(errno));
  }
}

Exit run(int argc, const char* const* argv) {
  constexpr int kRefused = static_cast<int>(cases::Outcome::kRefused);
  try {
    return {dispatch(argc, argv)};
  } catch (const Error& error) {
    const cases::Outcome outcome = cases::outcome_of(error);
    const bool is_unpredictable = outcome == cases::Outcome::kUnpredictable;
    return {static_cast<int>(outcome),
            fmt::format("{}: {}", is_unpredictable ? "unpredictable" : "error",
                        printable_lines(error.what()))};
  } catch (const std::bad_alloc&) {
    return {kRefused, "error: out of memory"};
  } catch (const std::exception& error) {
    return {kRefused, fmt::format("error: internal error: {}", error.what())};
  }
}

int main(int argc, const char* const* argv) {
  remove_draft_on_signals();
  const Exit exit = run(argc, argv);
  if (!exit.complaint.empty()) std::fputs(("assay: " + exit.complaint + "\n").c_str(), stderr);
  return exit.status;
}

}  // namespace assay::cli
