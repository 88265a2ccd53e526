#include "tools/bench/bench.h"

#include <algorithm>
#include <chrono>

#include "api/model_state.h"
#include "assay/version.h"
#include "tools/model_file.h"

namespace assay::tools {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kFewestRuns = 3;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

std::vector<double> time_runs(Session& session, std::span<const TensorView> inputs,
                              double seconds) {
  std::vector<double> times;
  for (const auto start = Clock::now();
       times.size() < kFewestRuns || seconds_since(start) < seconds;) {
    const auto run_start = Clock::now();
    session.run(inputs);
    times.push_back(seconds_since(run_start));
  }
  std::sort(times.begin(), times.end());
  return times;
}

Profile time_steps(Session& session, std::span<const TensorView> inputs, double seconds) {
  const auto start = Clock::now();
  Profile best = session.profile(inputs);
  while (seconds_since(start) < seconds) {
    const Profile profile = session.profile(inputs);
    for (size_t i = 0; i < best.steps.size(); ++i) {
      best.steps[i].seconds = std::min(best.steps[i].seconds, profile.steps[i].seconds);
    }
  }
  return best;
}

std::vector<TimeTotal> totals_by(const Profile& profile,
                                 std::string (*name_of)(const StepProfile&)) {
  std::vector<TimeTotal> totals;
  for (const StepProfile& step : profile.steps) {
    const std::string name = name_of(step);
    const auto found = std::ranges::find(totals, name, &TimeTotal::name);
    TimeTotal& total = found == totals.end() ? totals.emplace_back(TimeTotal{name}) : *found;
    ++total.steps;
    total.seconds += step.seconds;
  }
  std::ranges::stable_sort(totals, std::greater(), &TimeTotal::seconds);
  return totals;
}

}  // namespace

BenchResult bench_model(const BenchRequest& request) {
  BenchResult result{.target = target(), .threads = request.options.threads};
  const auto start = Clock::now();
  const ModelFile file = open_model_file(request.model, request.options.limits);
  const Model model = api::model_of(file.path, file.bytes, request.options);
  Session session = model.session();
  result.load_seconds = seconds_since(start);

  cases::InputRequest input_request = request.inputs;
  input_request.random |= file.inputs.empty();
  const std::vector<Tensor> inputs = cases::gather_inputs(model, input_request, file.inputs);
  const std::vector<double> times = time_runs(session, cases::views_of(inputs), request.seconds);
  result.runs = std::ssize(times);
  result.min_seconds = times.front();
  result.median_seconds = times[times.size() / 2];
  result.profile = time_steps(session, cases::views_of(inputs), request.seconds / 3);
  result.operators =
      totals_by(result.profile, [](const StepProfile& step) { return step.layers.front().op; });
  result.kernels = totals_by(result.profile, [](const StepProfile& step) { return step.kernel; });
  return result;
}

}  // namespace assay::tools
