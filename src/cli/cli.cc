#include "cli/cli.h"

#include <cerrno>
#include <cstdio>
#include <map>

#include "assay/version.h"
#include "base/fail.h"
#include "cli/commands.h"
#include "tools/outcome.h"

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
    {"inspect", "Show what a model holds and needs, and whether it is valid", inspect_command},
    {"bench", "Time a model and each of its layers", bench_command},
    {"convert", "Write a model as TOSA 1.x", convert_command},
};

int complain(std::string_view message, tools::Outcome outcome = tools::Outcome::kRefused) {
  const std::string_view kind =
      outcome == tools::Outcome::kUnpredictable ? "unpredictable" : "error";
  std::fputs(fmt::format("assay: {}: {}\n", kind, message).c_str(), stderr);
  return static_cast<int>(outcome);
}

int dispatch(int argc, const char* const* argv) {
  CLI::App program(
      "Runs TOSA graphs and quantized .tflite models with the device's exact integers.", "assay");
  program.set_version_flag("--version", fmt::format("assay {}", version()));
  program.require_subcommand(0, 1);
  std::map<const CLI::App*, Action> actions;
  for (const Command& command : kCommands) {
    CLI::App* parser = program.add_subcommand(command.name, command.summary);
    actions[parser] = command.declare(*parser);
  }
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return program.exit(request);
  } catch (const CLI::ParseError& error) {
    return complain(fmt::format("{}; see --help", error.what()));
  }
  if (program.get_subcommands().empty()) return complain("a command is required; see --help");
  return actions.at(program.get_subcommands().front())();
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail<FileError>("cannot write to stdout: {}", std::generic_category().message(errno));
  }
}

int main(int argc, const char* const* argv) {
  try {
    return dispatch(argc, argv);
  } catch (const Error& error) {
    return complain(error.what(), tools::outcome_of(error));
  } catch (const std::bad_alloc&) {
    return complain("out of memory");
  } catch (const std::exception& error) {
    return complain(fmt::format("internal error: {}", error.what()));
  }
}

}  // namespace assay::cli
