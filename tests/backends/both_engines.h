#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "api/model_state.h"
#include "support/random_graph.h"
#include "support/targets.h"

namespace assay::testing {

/// How many steps ran each kernel, kept apart for each instruction set and thread count.
class KernelCounts {
 public:
  void add(const std::string& setting, const Profile& profile) {
    std::map<std::string, int>& counts = settings_[setting];
    for (const StepProfile& step : profile.steps) ++counts[step.kernel];
  }

  /// Those that ran in any setting.
  std::set<std::string> kernels() const {
    std::set<std::string> names;
    for (const auto& [setting, counts] : settings_) {
      for (const auto& [kernel, count] : counts) names.insert(kernel);
    }
    return names;
  }

  /// Of the kernels whose names start with `start`, in the setting with the fewest and the most.
  int fewest(const std::string& start) const { return std::ranges::min(totals(start)); }
  int most(const std::string& start) const { return std::ranges::max(totals(start)); }

 private:
  std::vector<int> totals(const std::string& start) const {
    std::vector<int> totals(std::max<size_t>(settings_.size(), 1));
    auto total = totals.begin();
    for (const auto& [setting, counts] : settings_) {
      for (const auto& [kernel, count] : counts) *total += kernel.starts_with(start) ? count : 0;
      ++total;
    }
    return totals;
  }

  std::map<std::string, std::map<std::string, int>> settings_;
};

/// Expects the reference engine's bits from the fast one, on every target, on one thread and two.
inline void expect_engines_agree(const RandomGraph& g, KernelCounts& counts) {
  const std::vector<TensorView> inputs(g.inputs.begin(), g.inputs.end());
  const auto session = [&](const Options& options) {
    return api::model_of("graph", g.graph, options).session();
  };
  const std::vector<Tensor> expected = session({.engine = Engine::kReference}).run(inputs);
  for_each_target([&] {
    for (const int threads : {1, 2}) {
      Session fast = session({.threads = threads});
      counts.add(kernels::active_target() + std::to_string(threads), fast.profile(inputs));
      const std::vector<Tensor> outputs = fast.run(inputs);
      for (size_t i = 0; i < expected.size(); ++i) {
        ASSERT_TRUE(std::ranges::equal(outputs[i].bytes(), expected[i].bytes()))
            << "output " << i << " on " << threads << " threads";
      }
    }
  });
}

/// The same for the graphs that `build` makes from `seeds` seeds. It returns their last output.
inline KernelCounts expect_engines_agree(int seeds,
                                         FunctionRef<graph::ValueId(RandomGraph&)> build) {
  KernelCounts counts;
  for (int seed = 0; seed < seeds && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RandomGraph g(seed);
    g.output(build(g));
    expect_engines_agree(g, counts);
  }
  return counts;
}

/// The same, and expects `kernel` to run often in every setting, and no reference loop ever.
inline void expect_kernel(const std::string& kernel, int seeds,
                          FunctionRef<graph::ValueId(RandomGraph&)> build) {
  KernelCounts counts = expect_engines_agree(seeds, build);
  EXPECT_GT(counts.fewest(kernel), seeds / 4);
  EXPECT_EQ(counts.most("reference"), 0);
}

}  // namespace assay::testing
