// The outputs of TFLite Micro and LiteRT in the public suites.
#include <gtest/gtest.h>

#include <cstdlib>
#include <tuple>

#include "tools/test/suite.h"

namespace assay::tools {
namespace {

class TfliteSuites
    : public ::testing::TestWithParam<std::tuple<const char*, const char*, const char*>> {};

TEST_P(TfliteSuites, EveryOutputIsMet) {
  const char* root = std::getenv("ASSAY_SUITES");
  if (root == nullptr || *root == 0)
    GTEST_SKIP() << "ASSAY_SUITES does not name the folder of the unpacked suites";
  const auto [suite, arithmetic, engine] = GetParam();
  const TestSettings settings{
      {.engine = engine_named(engine), .arithmetic = arithmetic_named(arithmetic)}};
  const std::vector<Case> cases = find_cases(std::vector{std::string(root) + "/" + suite});
  judge_cases(cases, settings, 2, [](const CaseResult& result) {
    EXPECT_EQ(result.verdict.status, Status::kPassed)
        << result.name << ": " << result.verdict.message;
  });
}

INSTANTIATE_TEST_SUITE_P(All, TfliteSuites,
                         ::testing::Combine(::testing::Values("tflite-ops", "tflite-goldens"),
                                            ::testing::Values("tflm", "litert"),
                                            ::testing::Values("fast", "reference")));

}  // namespace
}  // namespace assay::tools
