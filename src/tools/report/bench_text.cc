#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "tools/report/model_reports.h"

namespace assay::tools {
namespace {

// A model with more steps than fill a screen shows only its slowest.
constexpr size_t kMostListed = 40, kSlowest = 20;

std::string step_text(const StepProfile& step, double total_seconds) {
  std::vector<std::string_view> ops;
  for (const LayerInfo& layer : step.layers) {
    if (std::find(ops.begin(), ops.end(), layer.op) == ops.end()) ops.emplace_back(layer.op);
  }
  const LayerInfo& first = step.layers.front();
  return fmt::format("{:>5} {:>10.4f} {:>5.1f}%  {:<28.28}  {:<34}  {:.40}{}\n", first.index,
                     step.seconds * 1e3, 100 * step.seconds / total_seconds,
                     printable(fmt::to_string(fmt::join(ops, "+"))), step.kernel,
                     printable(first.name), graph::at_location(first.location));
}

std::string steps_text(std::vector<StepProfile> steps, double total_seconds, bool shows_all) {
  std::string text;
  if (!shows_all && steps.size() > kMostListed) {
    text = fmt::format("The slowest {} of {} steps; --layers lists all\n", kSlowest, steps.size());
    std::ranges::stable_sort(steps, std::greater(), &StepProfile::seconds);
    steps.resize(kSlowest);
  }
  text += fmt::format("{:>5} {:>10} {:>6}  {:<28}  {:<34}  {}\n", "layer", "ms", "share",
                      "operators", "kernel", "name");
  for (const StepProfile& step : steps) text += step_text(step, total_seconds);
  return text;
}

std::string totals_text(std::string_view what, const std::vector<TimeTotal>& totals,
                        double total_seconds) {
  std::string text =
      fmt::format("\n{:>5} {:>10} {:>6}  total by {}\n", "steps", "ms", "share", what);
  for (const TimeTotal& total : totals) {
    text += fmt::format("{:>5} {:>10.4f} {:>5.1f}%  {}\n", total.steps, total.seconds * 1e3,
                        100 * total.seconds / total_seconds, printable(total.name));
  }
  return text;
}

}  // namespace

std::string to_text(const BenchResult& result, bool shows_all) {
  double total = 1e-12;
  for (const StepProfile& step : result.profile.steps) total += step.seconds;
  return steps_text(result.profile.steps, total, shows_all) +
         fmt::format(
             "\nTarget: {}, {}\nLoad:   {:.3f} ms\nArena:  {} bytes\n"
             "Run:    {:.4f} ms at best, {:.4f} ms in the median of {}\n",
             result.target, counted(result.threads, "thread"), result.load_seconds * 1e3,
             result.profile.arena_bytes, result.min_seconds * 1e3, result.median_seconds * 1e3,
             result.runs) +
         totals_text("operator", result.operators, total) +
         totals_text("kernel", result.kernels, total);
}

}  // namespace assay::tools
