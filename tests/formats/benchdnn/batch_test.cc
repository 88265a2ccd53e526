#include "formats/benchdnn/batch.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "support/temporary_folder.h"
#include "support/tensors.h"

namespace assay::formats::benchdnn {
namespace {

using Lines = std::vector<std::string>;
using testing::throws;

constexpr const char* kShape = "ic1iw3oc1ow3kw1pw0";

Lines problems_of(const Lines& arguments) {
  Lines lines;
  for (const Problem& problem : read_batch(driver_named("conv"), arguments).problems) {
    lines.push_back(fmt::to_string(fmt::join(arguments_of(problem), " ")));
  }
  return lines;
}

class BatchFile : public ::testing::Test {
 protected:
  Lines read(const std::string& text) {
    return problems_of({"--batch=" + folder_.write("main", text)});
  }

  testing::TemporaryFolder folder_;
};

TEST(Batch, MultipliesLists) {
  const std::string shape = kShape;
  EXPECT_EQ(problems_of({"--mb=0,5", "--dir=FWD_D,", shape}),
            (Lines{"--dir=FWD_D " + shape, "--dir=FWD_D mb5" + shape, shape, "mb5" + shape}));
}

TEST(Batch, ResetClearsOptionsAndMatchButNotTheMode) {
  const Batch batch =
      read_batch(driver_named("conv"), Lines{"--mode=P", "--max-ms-per-prb=7", "--dt=s8",
                                             "--match=nothing", kShape, "--reset", kShape});
  ASSERT_EQ(batch.problems.size(), 1U);
  EXPECT_EQ(batch.problems[0].settings->source_type, DType::kFloat32);
  EXPECT_TRUE(batch.mode.time);
  EXPECT_FALSE(batch.mode.check);
  EXPECT_EQ(batch.mode.max_milliseconds, 7);
}

TEST(Batch, MatchesNamesAndNumbers) {
  const Lines shapes = {"ic1oc1ih5kh3nfirst", "ic1oc1ih5kh1nsecond", "ic1oc1ih50kh33nthird"};
  const auto count = [&](const std::string& pattern) {
    Lines arguments = shapes;
    arguments.insert(arguments.begin(), "--match=" + pattern);
    return problems_of(arguments).size();
  };
  EXPECT_EQ(count("ir"), 2U);
  EXPECT_EQ(count(".*kh3[^0-9].*"), 1U);
}

TEST(Batch, SkipsWhatOnlyBenchdnnKnows) {
  for (const char* option : {"--dt=f64", "--stag=aBx16b", "--attr-post-ops=dw:k3s1p1",
                             "--strides=1x2::", "--attr-dropout=0.5", "--engine=gpu", "--mode=L",
                             "--attr-scales=src:per_dim_1"}) {
    EXPECT_TRUE(read_batch(driver_named("conv"), Lines{option, kShape})
                    .problems.at(0)
                    .settings->skip_reason.starts_with(option));
  }
  for (const char* option :
       {"--skip-impl=ref,x64:gemm", "--attr-fpmath=bf16", "--alg=WINO", "--conv", "-v1"}) {
    EXPECT_EQ(read_batch(driver_named("conv"), Lines{option, kShape})
                  .problems.at(0)
                  .settings->skip_reason,
              "");
  }
}

TEST(Batch, RefusesMisspellings) {
  for (const std::string option :
       {"--dri=FWD_B", "--dir=FWD", "--dir", "--dt=f33", "--dt=s8:s8", "--stag=nhcc", "--alg=fast",
        "--mb=x", "--mode=Q", "--match=[", "--attr-post-ops=rleu", "--attr-post-ops=add",
        "--attr-post-ops=relu:x", "--attr-scales=src:common", "--attr-scales=wie:per_oc",
        "--attr-zero-points=src:common:0.5"}) {
    EXPECT_TRUE(
        throws<InputError>(option, [&] { read_batch(driver_named("conv"), Lines{option}); }));
  }
}

TEST_F(BatchFile, HasCommentsAndContinuedLines) {
  const std::string shape = kShape;
  EXPECT_EQ(read("\xEF\xBB\xBF# one\r\n--dt=f16, \\\r\n   s8:\\\ns8:u8 # two\r\n\r\n" + shape),
            (Lines{"--dt=f16 " + shape, "--dt=s8:s8:u8 " + shape}));
}

TEST_F(BatchFile, NestsBesideItselfAndKeepsOptions) {
  folder_.write("sub/outer", "--dt=f16 --batch=shapes");
  folder_.write("sub/shapes", kShape);
  EXPECT_EQ(read("--batch=sub/outer --batch=sub/shapes"),
            Lines(2, std::string("--dt=f16 ") + kShape));
}

TEST_F(BatchFile, ErrorsHaveFileAndLine) {
  folder_.write("inner", "\n\nic3oc4iw2kw5");
  EXPECT_TRUE(throws<InputError>("inner:3: descriptor", [&] { read("--batch=inner"); }));
  EXPECT_TRUE(throws<InputError>("main:2: '--dt=f3'", [&] { read("#\n--dt=f3"); }));
  EXPECT_TRUE(throws<FileError>("main:1: absent", [&] { read("--batch=absent"); }));
}

TEST_F(BatchFile, MustNotIncludeItself) {
  folder_.write("inner", "--batch=./main");
  EXPECT_TRUE(throws<InputError>("includes itself", [&] { read("--batch=inner"); }));
}

}  // namespace
}  // namespace assay::formats::benchdnn
