// The arguments that several commands share.
#include <fmt/ranges.h>

#include <algorithm>
#include <thread>

#include "base/arithmetics.h"
#include "cli/commands.h"

namespace assay::cli {
namespace {

template <class Enum>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, const std::string& choices,
                        const std::string& help, Enum& value, Enum (*named)(std::string_view)) {
  return command
      .add_option_function<std::string>(
          flag, [&value, named](const std::string& name) { value = named(name); }, help)
      ->type_name(choices);
}

void add_limit(CLI::App& command, const std::string& flag, int64_t& limit,
               const std::string& help) {
  command.add_option(flag, limit, help)->type_name("N")->capture_default_str()->group("Limits");
}

}  // namespace

void add_limit_options(CLI::App& command, Limits& limits) {
  add_limit(command, "--max-file-bytes", limits.file_bytes, "The size of a file");
  add_limit(command, "--max-tensor-bytes", limits.tensor_bytes, "The size of a tensor");
  add_limit(command, "--max-run-bytes", limits.run_bytes,
            "The tensors that a run holds at once; 0 is the memory available");
  add_limit(command, "--max-nesting", limits.nesting, "The depth of subgraphs and includes");
  add_limit(command, "--max-loop-iterations", limits.loop_iterations,
            "Of all loops and branches in a run");
}

CLI::Option* add_arithmetic_option(CLI::App& command, Arithmetic& arithmetic) {
  return add_choice(command, "--arithmetic", fmt::to_string(fmt::join(kArithmeticNames, "|")),
                    "Whose integers a .tflite model gives (default: tflm)", arithmetic,
                    arithmetic_named);
}

void add_reading_options(CLI::App& command, Options& options) {
  add_arithmetic_option(command, options.arithmetic);
  // The options only refer to the name, which lasts as long as the command.
  const auto choose = [&options, kept = std::make_shared<std::string>()](const std::string& name) {
    options.signature = *kept = name;
  };
  command
      .add_option_function<std::string>("--signature", choose,
                                        "Which .tflite signature or MLIR function runs")
      ->type_name("NAME");
  add_choice(command, "--level", "8k|none", "The TOSA level to check (default: 8k)", options.level,
             level_named);
  add_limit_options(command, options.limits);
}

void add_engine_option(CLI::App& command, Options& options) {
  add_choice(command, "--engine", "fast|reference", "Tuned kernels or plain loops (default: fast)",
             options.engine, engine_named);
  command.add_flag("--strict", options.strict,
                   "Report every failed REQUIRE, and a .tflite sum that overflows");
}

void add_running_options(CLI::App& command, Options& options) {
  add_engine_option(command, options);
  command.add_option("--threads", options.threads, "Threads for one run (default: 1)")
      ->type_name("N");
  add_reading_options(command, options);
}

void add_parallel_option(CLI::App& command, const std::string& things, int& threads) {
  threads = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  command.add_option("--threads", threads, things + " at a time (default: one per core)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
}

void add_input_options(CLI::App& command, cases::InputRequest& inputs) {
  command
      .add_option("-i,--input", inputs.arguments,
                  "An input as .npy, raw bytes, text or TOSA's .json; repeatable")
      ->type_name("[NAME=]FILE")
      ->allow_extra_args(false);
  command.add_flag("--quantize", inputs.quantize, "Turn real numbers into the model's integers");
  const auto set_radix = [&inputs](int radix) {
    inputs.radix = radix == 10 ? formats::Radix::kDecimal : formats::Radix::kHex;
  };
  command
      .add_option_function<int>("--radix", set_radix,
                                "Of numbers in text, where they do not show it")
      ->type_name("10|16")
      ->check(CLI::IsMember({10, 16}).description(""));
  command.add_flag("--random-inputs", inputs.random, "Make up the inputs that have no -i");
  command.add_option("--seed", inputs.seed, "For random inputs (default: 0)")->type_name("N");
}

void add_trace_options(CLI::App& command, tools::TraceRequest& request) {
  add_model_argument(command, request.model);
  add_input_options(command, request.inputs);
  command
      .add_option("--steps", request.steps,
                  "For a model with state: each input's first axis counts runs, and run N counts")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""));
}

void add_model_argument(CLI::App& command, std::string& path) {
  command
      .add_option("MODEL", path,
                  "A .tosa, TOSA JSON, MLIR or .tflite file, a C array, or a case's folder")
      ->type_name("")
      ->required();
}

void add_json_flag(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print only JSON");
}

}  // namespace assay::cli
