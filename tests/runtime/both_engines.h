#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "api/model_state.h"
#include "support/random_graph.h"
#include "support/targets.h"

namespace assay::testing {

/// How many steps ran each kernel.
using KernelCounts = std::map<std::string, int>;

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
      for (const StepProfile& step : fast.profile(inputs).steps) ++counts[step.kernel];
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

/// The same, and expects `kernel` to run often, and no reference loop ever.
inline void expect_kernel(const std::string& kernel, int seeds,
                          FunctionRef<graph::ValueId(RandomGraph&)> build) {
  KernelCounts counts = expect_engines_agree(seeds, build);
  EXPECT_GT(counts[kernel], seeds);
  EXPECT_EQ(counts["reference"], 0);
}

}  // namespace assay::testing
