#include "tools/conv/conv.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "base/fail.h"
#include "cases/inputs.h"
#include "cases/suite.h"
#include "tools/conv/check.h"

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
  std::string command = "assay conv";
  if (options.threads != 1) command += fmt::format(" --threads={}", options.threads);
  for (const std::string& argument : arguments_of(problem)) command += " " + shell_word(argument);
  return command;
}

Timing time_workload(const Workload& workload, double operations, const benchdnn::Mode& mode,
                     const Options& options) {
  Trial trial(workload.graph, cases::views_of(workload.inputs), options);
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
  return {std::ssize(times), times.front(), times[times.size() / 2],
          operations / static_cast<double>(std::max<int64_t>(times.front(), 1)), trial.kernels()};
}

}  // namespace

benchdnn::Batch read_problems(std::span<const std::string> arguments, const Limits& limits) {
  benchdnn::Batch batch = benchdnn::read_batch(arguments, limits);
  if (batch.problems.empty()) {
    fail<InputError>(
        "there is no problem to run; give a descriptor or --batch=FILE that any --match fits");
  }
  return batch;
}

ConvResult run_problem(const benchdnn::Problem& problem, const benchdnn::Mode& mode,
                       const Options& options) {
  ConvResult result;
  result.outcome = cases::judge_case(command_for(problem, options), [&]() -> cases::Verdict {
    std::optional<Workload> workload;
    try {
      workload.emplace(problem, options.limits);
    } catch (const UnsupportedError& error) {
      return {cases::Status::kSkipped, error.what()};
    } catch (const LimitError& error) {
      return {cases::Status::kSkipped, error.what()};
    }
    if (mode.check) {
      if (const cases::Mismatch mismatch = check_workload(*workload, options))
        return {cases::Status::kFailed, *mismatch};
    }
    if (mode.time)
      result.timing = time_workload(*workload, problem.descriptor.operations(), mode, options);
    return {};
  });
  return result;
}

}  // namespace assay::tools
