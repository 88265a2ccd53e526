// `assay --test_desc ...`: the flags of Arm's tosa_reference_model.
#include "tools/drop_in/drop_in.h"

#include <cstdio>

#include "assay/version.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"

namespace assay::cli {
namespace {

struct DropInArguments {
  tools::DropInRequest request;
  std::string log_level = "NONE";
  std::string debug_mask;
  std::string log_file;
};

void add_lists(CLI::App& command, const std::string& flag, const std::string& what,
               tools::ListOverride& lists) {
  const auto add = [&](const std::string& suffix, std::optional<std::vector<std::string>>& list) {
    const auto store = [&list](const std::string& text) {
      const std::vector<std::string_view> entries = split(text, ",");
      list.emplace(entries.begin(), entries.end());
    };
    command
        .add_option_function<std::string>(fmt::format("--{}_{}", flag, suffix), store,
                                          fmt::format("The {}' {}s", what, suffix))
        ->type_name("A,B");
  };
  add("name", lists.names);
  add("file", lists.files);
}

void add_file_options(CLI::App& command, tools::DropInRequest& request) {
  command.add_option("--test_desc", request.test_desc, "The case's desc.json")->type_name("FILE");
  command
      .add_option("--flatbuffer_dir", request.flatbuffer_dir, "Holds graph, inputs and variables")
      ->type_name("DIR");
  command.add_option("--output_dir", request.output_dir, "Gets the outputs")->type_name("DIR");
  command.add_option("--tosa_file", request.tosa_file, "The graph")->type_name("FILE");
  add_lists(command, "ifm", "inputs", request.ifm);
  add_lists(command, "ofm", "outputs", request.ofm);
  add_lists(command, "variable", "variables", request.variable);
}

void add_run_options(CLI::App& command, tools::DropInRequest& request) {
  const auto add_switch = [&](const std::string& flag, bool& value, const std::string& help) {
    command.add_option(flag, value, help)->type_name("0|1")->capture_default_str();
  };
  add_switch("--initialize_variable_tensor_from_numpy",
             request.initialize_variable_tensor_from_numpy, "Read the variables' files first");
  add_switch("-p,--precise_mode", request.precise_mode, "Write float64 results, and their bounds");
  add_switch("--strict", request.options.strict, "Detect every failed REQUIRE on the fast engine");
  add_switch("--validate_only", request.validate_only, "Check the graph, and read no input");
  add_switch("--eval", request.eval, "Run the graph");
  add_switch("--output_tensors", request.output_tensors, "Write the files");
  add_switch("--dump_intermediates", request.dump_intermediates, "Log every layer's output");
  command.add_option("--fp_format", request.fp_format, "Of the floats there")
      ->capture_default_str();
  const auto set_level = [&request](const std::string& level) {
    request.options.level = lower_case(level) == "none" ? Level::kNone : Level::k8K;
  };
  command.add_option_function<std::string>("--tosa_level", set_level, "Default: EIGHTK")
      ->check(CLI::IsMember({"EIGHTK", "NONE"}, CLI::ignore_case));
  const auto set_engine = [&request](const std::string& name) {
    request.options.engine = engine_named(name);
  };
  command.add_option_function<std::string>("--engine", set_engine, "Default: fast")
      ->type_name("fast|reference");
}

void refuse(CLI::App& command, const std::string& flags, const std::string& reason) {
  const auto fail_on_use = [=](const std::string&) {
    fail<InputError>("{} cannot be honoured: {}", flags, reason);
  };
  command.add_option_function<std::string>(flags, fail_on_use)->group("");
}

void write_log(const DropInArguments& arguments, const tools::DropInResult& result) {
  std::string log = result.intermediates;
  if (lower_case(arguments.log_level) != "none" || !arguments.debug_mask.empty()) {
    for (const std::string& path : result.files_written) log += "wrote " + printable(path) + "\n";
  }
  if (!arguments.log_file.empty()) return write_file(arguments.log_file, log);
  std::fputs(log.c_str(), stderr);
}

}  // namespace

Action drop_in_command(CLI::App& command) {
  const auto arguments = std::make_shared<DropInArguments>();
  command.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  command.set_version_flag("-v,--version", fmt::format("assay {}", version()));
  add_file_options(command, arguments->request);
  add_run_options(command, arguments->request);
  add_limit_options(command, arguments->request.options.limits);
  command.add_option("-l,--loglevel", arguments->log_level, "Unless NONE, log the files written");
  command.add_option("-d,--debugmask", arguments->debug_mask, "The same, for any mask");
  command.add_option("-o,--logfile", arguments->log_file, "Log here, and not to stderr");
  command.add_option("--operator_fbs", "Not read: the schemas are built in")->type_name("FILE");
  command.add_flag("--terminate_early", "A failed REQUIRE always ends the run");
  refuse(command, "--custom_op_lib_path", "register CUSTOM operators from C++ or Python");
  refuse(command, "-i,--input_tensor_file", "give the inputs with --ifm_name and --ifm_file");
  command.footer(
      "Exit status: 0 valid, 1 unpredictable, 2 error in the graph, 3 usage, file or limit error.");

  return [arguments] {
    write_log(*arguments, run_drop_in(arguments->request));
    return 0;
  };
}

}  // namespace assay::cli
