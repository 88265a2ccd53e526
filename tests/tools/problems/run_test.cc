#include "tools/problems/run.h"

#include <gtest/gtest.h>

#include <set>

#include "base/text.h"
#include "cases/inputs.h"
#include "formats/benchdnn/batch.h"
#include "support/tensors.h"
#include "tools/problems/check.h"
#include "tools/problems/workload.h"

namespace assay::tools {
namespace {

namespace benchdnn = formats::benchdnn;

constexpr std::string_view kShapes =
    " ic5oc9ih7iw6kh3kw2sh2sw1ph1pw0dh0dw1 g2ic6oc4iw9ow3kw3 g7ic7oc7id4kd3pd1 ic16oc16ih8kh3ph1";

benchdnn::Batch batch_of(const std::string& command) {
  const std::vector<std::string_view> words = split(command, " ");
  const bool names_driver = words[0] == "--deconv" || words[0] == "--matmul";
  return benchdnn::read_batch(benchdnn::driver_named(names_driver ? words[0].substr(2) : "conv"),
                              std::vector<std::string>(words.begin(), words.end()));
}

ProblemResult result_of(const std::string& command, const Options& options = {}) {
  const benchdnn::Batch batch = batch_of(command);
  return ProblemRunner(batch.mode, options).run(batch.problems.at(0));
}

void expect_all_pass(const std::string& options, std::string_view shapes = kShapes) {
  const benchdnn::Batch batch = batch_of(options + std::string(shapes));
  for (const benchdnn::Problem& problem : batch.problems) {
    for (const int threads : {1, 2}) {
      const cases::CaseResult outcome =
          ProblemRunner(batch.mode, {.threads = threads}).run(problem).outcome;
      EXPECT_EQ(outcome.verdict.status, cases::Status::kPassed)
          << outcome.name << ": " << outcome.verdict.message;
    }
  }
}

TEST(Conv, PassesInEveryDirectionTypeAndLayout) {
  expect_all_pass(
      "--dir=FWD_B,BWD_D,BWD_WB --dt=f32,f16,bf16,f32:bf16:f16,u8:s8:s8,s32 --stag=any,abx "
      "--wtag=any,abx");
}

TEST(Conv, PassesWithScalesAndZeroPoints) {
  expect_all_pass(
      "--dt=s8,u8,s8:s8:s32,u8:s8:f16,bf16 --attr-scales=,src:common:0.5+wei:per_oc+dst:per_oc "
      "--attr-zero-points=,src:common:3+wei:common:2+dst:common:1,src:per_dim_1+dst:per_dim_1");
}

TEST(Conv, PassesWithPostOps) {
  expect_all_pass(
      "--dt=f32,s8:s8:u8 --attr-scales=wei:per_oc "
      "--attr-post-ops=relu,sum:0.5:1+gelu_erf+div:s8:per_oc,log,"
      "mish+round,exp+ge:f16:per_tensor,pow:2:0.5+prelu,sqrt+select:u8");
}

TEST(Deconv, PassesInEveryDirectionAndType) {
  constexpr std::string_view kSpread =
      " ic5oc9ih4iw3kh3kw2sh2sw3ph1pw0dh0dw1 g2ic6oc4iw5ow14kw3sw2pw0 g3ic3oc3id2kd3sd2pd1 "
      "ic4oc8iw6ow2kw2";
  expect_all_pass("--deconv --dir=FWD_B,BWD_D,BWD_WB --dt=f32,bf16,u8:s8:s8 --wtag=any,abx",
                  kSpread);
  expect_all_pass(
      "--deconv --dt=s8,u8:s8:f32 --attr-scales=wei:per_oc --attr-post-ops=,sum+relu "
      "--attr-zero-points=src:common:3+dst:common:1,src:per_dim_1",
      kSpread);
}

TEST(Matmul, PassesWithEveryBroadcastBiasAndAttribute) {
  constexpr std::string_view kMatrices = " 3x5x17:1x17x20 1x2x9:4x9x3 2x7x1:2x1x33";
  expect_all_pass(
      "--matmul --dt=f32,f16,s8,u8:s8:s32 --stag=any,acb --bia-dt=undef,f32 --bia_mask=0,3,4",
      kMatrices);
  expect_all_pass(
      "--matmul --dt=s8,bf16:s8:bf16 --attr-scales=wei:4 --attr-post-ops=,prelu:per_oc+add:s8:5 "
      "--attr-zero-points=src:per_dim_1+wei:common:2+dst:per_dim_1,wei:per_oc",
      kMatrices);
}

TEST(Matmul, SkipsWithAReason) {
  for (const std::string command :
       {"2x0:0x3", "--attr-scales=wei:1 2x2:2x2", "--attr-scales=wei:per_ocic 2x2:2x2",
        "--grouped=0:2:1+1 2x3:2x3x4", "--mode=B 1x1:1x1", "--mode=S 1x1:1x1"}) {
    const cases::Verdict verdict = result_of("--matmul " + command).outcome.verdict;
    EXPECT_EQ(verdict.status, cases::Status::kSkipped) << command;
    EXPECT_NE(verdict.message, "");
  }
}

TEST(Conv, FailsAnEngineThatGivesOtherNumbers) {
  const cases::CaseResult outcome =
      result_of("--mb=1 ic3oc4iw5kw3n\"it's\"", {.threads = 2, .floats = Floats::kBounds}).outcome;
  EXPECT_EQ(outcome.verdict.status, cases::Status::kFailed);
  EXPECT_EQ(outcome.name, R"(assay conv --threads=2 'mb1ic3iw5oc4ow3kw3pw0nit'\''s')");
}

TEST(Conv, RemembersOnlyChecksThatPassed) {
  const benchdnn::Batch batch = batch_of("--alg=direct,auto --attr-post-ops=,relu ic3oc4iw5kw3");
  ProblemRunner wrong(batch.mode, {.floats = Floats::kBounds}), right(batch.mode, {});
  for (const benchdnn::Problem& problem : batch.problems) {
    EXPECT_EQ(wrong.run(problem).outcome.verdict.status, cases::Status::kFailed);
    EXPECT_EQ(right.run(problem).outcome.verdict.status, cases::Status::kPassed);
  }
}

TEST(Conv, SkipsWithAReason) {
  for (const std::string command :
       {"--dt=f64 ic1oc1iw1kw1", "--dir=BWD_D --attr-post-ops=relu ic1oc1iw1kw1",
        "ic100000oc1ih100000kh1"}) {
    const cases::Verdict verdict = result_of(command).outcome.verdict;
    EXPECT_EQ(verdict.status, cases::Status::kSkipped) << command;
    EXPECT_NE(verdict.message, "");
  }
}

TEST(Conv, QuantizedDataAndResultsSpanTheirRange) {
  const Workload workload(
      batch_of("--dt=s8 --attr-scales=wei:per_oc ic32oc32ih16kh3").problems.at(0));
  Trial trial(workload.graph, cases::views_of(workload.inputs), {});
  trial.run();
  for (const Tensor& tensor : {workload.inputs[0], trial.outputs()[0]}) {
    const testing::Values values = testing::values_of(tensor);
    EXPECT_EQ(std::set(values.begin(), values.end()).size(), 256U);
    EXPECT_LT(std::ranges::count(values, 127), tensor.size() / 20);
  }
}

TEST(Conv, TimesTunedKernels) {
  for (const std::string options : {"--dt=s8", "--dir=BWD_D", "--dir=BWD_WB"}) {
    const Timing timing =
        result_of(options + " --mode=P --fix-times-per-prb=4 ic8oc8ih6kh3").timing.value();
    EXPECT_EQ(timing.runs, 4);
    EXPECT_LE(timing.min_nanoseconds, timing.median_nanoseconds);
    EXPECT_EQ(timing.kernel.find("reference"), std::string::npos) << timing.kernel;
  }
}

}  // namespace
}  // namespace assay::tools
