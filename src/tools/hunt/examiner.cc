#include "tools/hunt/examiner.h"

#include <algorithm>

#include "base/fail.h"

namespace assay::tools {
namespace {

constexpr double kLongestTimeout = 1e6;
constexpr double kShortSeconds = 0.5, kShortTimes = 5, kLongSeconds = 10, kLongTimes = 100,
                 kFirstSeconds = 2;

}  // namespace

Examiner::Examiner(Target& target, const TrialOptions& options)
    : target_(target), options_(options) {
  if (options.tolerance < 0)
    fail<InputError>("the tolerance must be 0 or more, but is {}", options.tolerance);
  if (const double timeout = options.timeout.value_or(1);
      !(timeout > 0 && timeout <= kLongestTimeout))
    fail<InputError>("the timeout must be above 0 and at most {} seconds, but is {}",
                     kLongestTimeout, timeout);
}

std::vector<cases::Response> Examiner::run(std::span<const cases::Specimen> specimens) {
  const double seconds =
      slowest_ > 0 ? std::max(kShortSeconds, kShortTimes * slowest_) : kFirstSeconds;
  std::vector<cases::Response> responses =
      target_.run(specimens, options_.timeout.value_or(seconds));
  for (size_t i = 0; i < specimens.size(); ++i) {
    cases::Response& response = responses[i];
    const std::string op = specimens[i].layers > 1 ? "" : specimens[i].op;
    if (response.fault == cases::Fault::kTimeout && !options_.timeout && !hanging_.contains(op)) {
      response = std::move(
          target_.run(specimens.subspan(i, 1), std::max(kLongSeconds, kLongTimes * slowest_))[0]);
      if (response.fault == cases::Fault::kTimeout) hanging_.insert(op);
    }
    if (response.fault != cases::Fault::kTimeout) slowest_ = std::max(slowest_, response.seconds);
    judge(specimens[i], response, options_.tolerance);
  }
  return responses;
}

cases::Shrinking Examiner::shrinking() {
  const Effort effort = target_.effort();
  return {[this](const cases::Specimen& specimen) { return run(specimen); }, effort.most_runs,
          effort.variants};
}

}  // namespace assay::tools
