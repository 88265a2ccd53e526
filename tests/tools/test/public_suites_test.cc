// Every case of the public TOSA suites passes on both engines.
#include <gtest/gtest.h>

#include <cstdlib>
#include <thread>

#include "tools/report/case_reports.h"
#include "tools/test/suite.h"

namespace assay::tools {
namespace {

void expect_all_pass(const std::string& suite, int cases) {
  const char* suites = std::getenv("ASSAY_SUITES");
  if (suites == nullptr || *suites == '\0') {
    GTEST_SKIP() << "ASSAY_SUITES does not name the folder of the unpacked suites";
  }
  const std::string paths[] = {suites + ("/" + suite)};
  const int threads = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  for (const Engine engine : {Engine::kFast, Engine::kReference}) {
    SCOPED_TRACE(engine == Engine::kFast ? "fast" : "reference");
    const std::vector<CaseResult> results =
        judge_cases(find_cases(paths), {{.engine = engine}}, threads, [](const CaseResult& result) {
          EXPECT_EQ(result.verdict.status, Status::kPassed) << to_text(result);
        });
    EXPECT_EQ(summary_text(results), std::to_string(cases) + " passed, 0 failed, 0 skipped\n");
  }
}

TEST(TosaSuites, Published) { expect_all_pass("tosa-published", 3); }
TEST(TosaSuites, Version030) { expect_all_pass("tosa-0.30", 2282); }
TEST(TosaSuites, Version080) { expect_all_pass("tosa-0.80", 2531); }
TEST(TosaSuites, Version10) { expect_all_pass("tosa-1.0", 3780); }
TEST(TosaSuites, Version11) { expect_all_pass("tosa-1.1", 1163); }
TEST(TosaSuites, Networks) { expect_all_pass("tosa-networks", 90); }

}  // namespace
}  // namespace assay::tools
