#include <gtest/gtest.h>

#include "cases/suite.h"
#include "support/temporary_folder.h"

namespace assay::cases {
namespace {

// (input + 1) . weights + bias is 2 * 1 + 4 * -2 + 10 = 4 and 2 * 3 + 4 * 4 - 2 = 20. It is halved,
// and 5 is added.
constexpr const char* kDense = R"(#pragma once
#define MY_OUT_CH 2
#define MY_ACCUMULATION_DEPTH 2
#define MY_INPUT_BATCHES 1
#define MY_INPUT_OFFSET 1
#define MY_OUTPUT_OFFSET 5
#define MY_OUTPUT_MULTIPLIER 1073741824
#define MY_OUTPUT_SHIFT 0
#define MY_OUT_ACTIVATION_MIN -128
#define MY_OUT_ACTIVATION_MAX 127
const int8_t my_input[2] = {1, 3};
const int8_t my_weights[4] = {1, -2, 3, 4};
const int32_t my_biases[2] = {10, -2};
const int8_t my_output_ref[2] = {7, 15};
)";

// An average pool.
constexpr const char* kPool = R"(
#define P_INPUT_N 1
#define P_INPUT_H 1
#define P_INPUT_W 3
#define P_INPUT_C 1
#define P_OUTPUT_H 1
#define P_OUTPUT_W 2
#define P_OUTPUT_C 1
#define P_FILTER_H 1
#define P_FILTER_W 2
#define P_STRIDE_H 1
#define P_STRIDE_W 2
#define P_PADDING_H 0
#define P_PADDING_W 0
#define P_ACTIVATION_MIN -128
#define P_ACTIVATION_MAX 127
const int8_t p_input_tensor[3] = {-1, -4, 9};
const int8_t p_output[2] = {-3, 9};
)";

// The features are 2 * (input - 1) / 2 = 2 and 4. The first step leaves the state {7, 7, 2} and the
// second {7, 2, 4}, and (100 * 7 + 10 * 2 + 4) / 8 rounds to 91.
constexpr const char* kSvdf = R"(
#define INPUT_BATCHES 1
#define INPUT_SIZE 1
#define FEATURE_BATCHES 1
#define TIME_BATCHES 3
#define RANK 1
#define INPUT_OFFSET 1
#define OUTPUT_OFFSET 0
#define MULTIPLIER_IN 1073741824
#define SHIFT_1 0
#define MULTIPLIER_OUT 1073741824
#define SHIFT_2 -2
#define IN_ACTIVATION_MIN -32768
#define IN_ACTIVATION_MAX 32767
#define OUT_ACTIVATION_MIN -128
#define OUT_ACTIVATION_MAX 127
const int8_t input_sequence[] = {3, 5};
const int8_t weights_feature[] = {2};
const int16_t weights_time[] = {100, 10, 1};
const int16_t state[] = {7, 7, 7};
const int8_t output_ref[] = {91};
)";

using Edits = std::initializer_list<std::pair<std::string, std::string>>;

class CmsisCase : public ::testing::Test {
 protected:
  // "" if the folder passes.
  std::string failure(std::string header, Edits edits = {}, const std::string& name = "mine") {
    for (const auto& [from, to] : edits) header.replace(header.find(from), from.size(), to);
    folder_.write(name + "/data.h", header);
    folder_.write(name + "/stale.h", "#define MY_OUT_CH 9");
    const std::string paths[] = {
        folder_.write(name + "/test_data.h",
                      "#include <stdint.h>\n#include \"data.h\"\n#include \"test_data.h\"")};
    const Verdict verdict =
        judge_cases(find_cases(paths), settings_, 1, [](const CaseResult&) {}).at(0).verdict;
    EXPECT_EQ(verdict.status, verdict.message.empty() ? Status::kPassed : Status::kFailed);
    return verdict.message;
  }

  static ::testing::AssertionResult says(const std::string& message, const std::string& words) {
    return ::testing::AssertionResult(message.find(words) != std::string::npos)
           << "it says: " << message;
  }

  testing::TemporaryFolder folder_;
  TestSettings settings_;
};

TEST_F(CmsisCase, PassesOnBothEnginesUnlessAValueIsChanged) {
  for (const Engine engine : {Engine::kFast, Engine::kReference}) {
    settings_.options.engine = engine;
    EXPECT_EQ(failure(kDense), "");
    EXPECT_TRUE(says(failure(kDense, {{"7, 15", "7, 16"}}), "got 15, expected 16"));
  }
}

TEST_F(CmsisCase, ReadsHeadersAsPeopleWriteThem) {
  EXPECT_EQ(failure(kDense,
                    {{"#pragma once\n",
                      "\xEF\xBB\xBF#ifndef MY_H\r\n#define MY_H\r\n/* a; \r\n#define b */"},
                     {"OUT_CH 2", "OUT_CH \\\r\n  (1 + 1) // two\r"},
                     {"1073741824", "0x40000000L"},
                     {"MIN -128", "MIN (INT8_MIN)"},
                     {"const int8_t my_weights[4] = {1, -2, 3, 4}",
                      "static const q7_t my_weights[MY_OUT_CH][2] __attribute__((aligned(4))) =\r\n"
                      "{{+1, 0xFE,}, /* 9, */ {03, 4},}"},
                     {"15};", "15};\n#endif"}}),
            "");
}

TEST_F(CmsisCase, FollowsNullAndAliases) {
  EXPECT_EQ(failure(kDense, {{"my_biases[2] = {10, -2}", "*my_biases = NULL"}, {"7, 15", "2, 16"}}),
            "");
  EXPECT_EQ(
      failure(kDense, {{"my_biases[2]", "*const my_biases = other;\nconst int32_t other[2]"}}), "");
}

TEST_F(CmsisCase, AddsAnOutputOffsetBeyondInt8) {
  EXPECT_EQ(failure(kDense, {{"OUTPUT_OFFSET 5", "OUTPUT_OFFSET -135"}, {"7, 15", "-128, -125"}}),
            "");
}

TEST_F(CmsisCase, TakesHalfAsManyWeightsForInt4) {
  EXPECT_EQ(failure(kDense, {{"[4] = {1, -2, 3, 4}", "[2] = {225, 67}"}}), "");
}

TEST_F(CmsisCase, NamesWhatIsWrongWithFileAndLine) {
  const std::array<std::string, 3> faults[] = {
      {"#define MY_INPUT_OFFSET 1", "", "the macro MY_INPUT_OFFSET is missing"},
      {"[4] = {1, -2, 3, 4}", "[3] = {1, -2, 3}",
       "data.h:12: my_weights has 3 values, but the macros call for 4"},
      {"{1, 3}", "{1}", "data.h:11: my_input is declared with 2 values, but has 1"},
      {"{1, 3}", "{1,\n3.5}", "data.h:12: my_input has '3.5' in place of an integer"},
      {"{1, 3}", "{1, 300}", "data.h:11: my_input must lie from -128 to 255, but has 300"},
      {"OUT_CH 2", "OUT_CH 0", "data.h:2: MY_OUT_CH must lie from 1"},
      {"OUT_CH 2", "OUT_CH MY_OUT_CH", "refers to itself"},
      {"OUT_CH 2", "OUT_CH 2/0", "divides by zero"},
      {"my_biases[2] = {10, -2}", "*my_biases = my_biases", "which is no array"},
      {"#pragma once", "#include \"stale.h\"", "data.h:2: MY_OUT_CH has another value"},
      {"#pragma once", "#include \"absent.h\"", "absent.h"},
      {"15};", "15", "data.h:14: the declaration does not end"},
      {"15};", "15}; /*", "data.h:14: the comment does not end"},
  };
  for (const auto& [from, to, words] : faults)
    EXPECT_TRUE(says(failure(kDense, {{from, to}}), words));
}

TEST_F(CmsisCase, TheNameDecidesOnlyWhatTheMacrosCannot) {
  EXPECT_EQ(failure(kDense, {}, "maxpool"), "");
  EXPECT_EQ(failure(kPool, {}, "my_average"), "");
  EXPECT_TRUE(says(failure(kPool, {}, "my_max"), "got -1, expected -3"));
  EXPECT_TRUE(says(failure(kPool), "use --operator"));
  settings_.operator_name = "avg_pool";
  EXPECT_EQ(failure(kPool, {}, "my_max"), "");
}

TEST_F(CmsisCase, RunsEveryStepOfAnSvdfFromItsState) { EXPECT_EQ(failure(kSvdf), ""); }

}  // namespace
}  // namespace assay::cases
