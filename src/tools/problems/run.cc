#include "tools/problems/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <set>

#include "base/fail.h"
#include "cases/inputs.h"
#include "cases/suite.h"
#include "formats/benchdnn/options.h"

namespace assay::tools {
namespace {

namespace benchdnn = formats::benchdnn;
using Clock = std::chrono::steady_clock;

constexpr int64_t kFewestRuns = 3;
constexpr int64_t kMostRuns = 1'000'000;

std::string shell_word(const std::string& word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:.,/";
  if (word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string command_for(const benchdnn::Problem& problem, const Options& options) {
  std::string command = fmt::format("assay {}", problem.driver->name);
  if (options.threads != 1) command += fmt::format(" --threads={}", options.threads);
  for (const std::string& argument : arguments_of(problem)) command += " " + shell_word(argument);
  return command;
}

int64_t bytes_of(const graph::Graph& graph, const std::set<graph::ValueId>& values) {
  int64_t bytes = 0;
  for (const graph::ValueId id : values)
    bytes += static_cast<int64_t>(graph.values[id].type.bytes());
  return bytes;
}

// The inputs, and the constants that are more than one number.
std::set<graph::ValueId> values_read(const graph::Graph& graph) {
  std::set<graph::ValueId> values(graph.main().inputs.begin(), graph.main().inputs.end());
  for (const graph::Node& node : graph.main().nodes) {
    for (const graph::ValueId id : node.inputs) {
      const graph::Value& value = graph.values[id];
      if (value.is_constant() && value.type.size() > 1 && value.type.dtype != DType::kShape)
        values.insert(id);
    }
  }
  return values;
}

Timing time_workload(const Workload& workload, double operations, const benchdnn::Mode& mode,
                     const Options& options) {
  const graph::Graph& graph = workload.graph;
  const auto before_loading = Clock::now();
  Trial trial(graph, cases::views_of(workload.inputs), options);
  const std::chrono::nanoseconds loading = Clock::now() - before_loading;
  const std::chrono::duration<double, std::milli> budget(mode.max_milliseconds);
  const int64_t fewest = mode.runs != 0 ? mode.runs : kFewestRuns;
  const int64_t most = mode.runs != 0 ? mode.runs : kMostRuns;
  std::vector<int64_t> times;
  const auto begin = Clock::now();
  for (auto end = begin; std::ssize(times) < (end - begin < budget ? most : fewest);) {
    const auto start = Clock::now();
    trial.run();
    end = Clock::now();
    times.push_back(std::chrono::nanoseconds(end - start).count());
  }
  std::sort(times.begin(), times.end());
  return {
      .runs = std::ssize(times),
      .min_nanoseconds = times.front(),
      .median_nanoseconds = times[times.size() / 2],
      .max_nanoseconds = times.back(),
      .mean_nanoseconds =
          std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size()),
      .load_nanoseconds = loading.count(),
      .input_bytes = bytes_of(graph, values_read(graph)),
      .output_bytes = bytes_of(graph, {graph.main().outputs.begin(), graph.main().outputs.end()}),
      .gflops = operations / static_cast<double>(std::max<int64_t>(times.front(), 1)),
      .kernel = trial.kernels()};
}

}  // namespace

benchdnn::Batch read_problems(const benchdnn::Driver& driver,
                              std::span<const std::string> arguments, const Limits& limits) {
  benchdnn::Batch batch = benchdnn::read_batch(driver, arguments, limits);
  if (batch.problems.empty()) {
    fail<InputError>(
        "there is no problem to run; give a descriptor or --batch=FILE that any --match fits");
  }
  return batch;
}

ProblemResult ProblemRunner::run(const benchdnn::Problem& problem) {
  std::vector<std::string> essence = arguments_of(problem);
  std::erase_if(essence, benchdnn::only_steers);
  const bool is_known = passed_.contains(essence) && problem.settings->skip_reason.empty();
  ProblemResult result;
  result.outcome = cases::judge_case(command_for(problem, options_), [&]() -> cases::Verdict {
    if (is_known && !mode_.time) return {};
    std::optional<Workload> workload;
    try {
      workload.emplace(problem, options_.limits);
    } catch (const UnsupportedError& error) {
      return {cases::Status::kSkipped, error.what()};
    } catch (const LimitError& error) {
      return {cases::Status::kSkipped, error.what()};
    }
    if (mode_.check && !is_known) {
      if (const cases::Mismatch mismatch = check_workload(*workload, options_, judged_))
        return {cases::Status::kFailed, *mismatch};
      passed_.insert(essence);
    }
    if (mode_.time) result.timing = time_workload(*workload, problem.operations(), mode_, options_);
    return {};
  });
  return result;
}

}  // namespace assay::tools
