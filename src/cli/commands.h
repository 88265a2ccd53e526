// Each command declares its arguments, and returns what to do once they are parsed.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string_view>

#include "assay/options.h"
#include "cases/inputs.h"
#include "tools/trace.h"

namespace assay::tools {
struct CaseOptions;
}

namespace assay::cli {

/// Returns the exit status. An Error that it throws is printed, and gives its Outcome's status.
using Action = std::function<int()>;

Action run_command(CLI::App& command);
Action test_command(CLI::App& command);
/// For the benchdnn driver of the command's name.
Action problems_command(CLI::App& command);
Action inspect_command(CLI::App& command);
Action bench_command(CLI::App& command);
Action eval_command(CLI::App& command);
Action audit_command(CLI::App& command);
Action convert_command(CLI::App& command);
Action infer_shapes_command(CLI::App& command);
Action diff_command(CLI::App& command);
Action export_command(CLI::App& command);
Action generate_command(CLI::App& command);
Action hunt_command(CLI::App& command);
Action shrink_command(CLI::App& command);
Action drop_in_command(CLI::App& command);

/// --max-file-bytes and the like.
void add_limit_options(CLI::App& command, Limits& limits);
CLI::Option* add_arithmetic_option(CLI::App& command, Arithmetic& arithmetic);
/// --format, --operator and the others that choose generated cases.
void add_case_options(CLI::App& command, tools::CaseOptions& options);
/// --arithmetic, --level and the limits.
void add_reading_options(CLI::App& command, Options& options);
/// --engine.
void add_engine_option(CLI::App& command, Options& options);
/// All of those, and --threads.
void add_running_options(CLI::App& command, Options& options);
/// --threads as the number of `things` that run at a time. It sets `threads` to one per core.
void add_parallel_option(CLI::App& command, const std::string& things, int& threads);
/// -i, --random-inputs and --seed.
void add_input_options(CLI::App& command, cases::InputRequest& inputs);
/// Those, the model and --steps.
void add_trace_options(CLI::App& command, tools::TraceRequest& request);
void add_model_argument(CLI::App& command, std::string& path);
void add_json_flag(CLI::App& command, bool& json);

/// To stdout. Throws FileError if it cannot be written.
void print(std::string_view text);

}  // namespace assay::cli
