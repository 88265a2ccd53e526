#include <gtest/gtest.h>

#include <cstring>
#include <thread>

#include "assay/assay.h"
#include "assay/version.h"

// What a program calls that was compiled before assay_options had `strict`.
#pragma push_macro("assay_model_from_bytes")
#undef assay_model_from_bytes
extern "C" decltype(assay_model_from_bytes_2) assay_model_from_bytes;
constexpr auto& kFirstModelFromBytes = assay_model_from_bytes;
#pragma pop_macro("assay_model_from_bytes")

namespace assay::testing {
namespace {

// y = total += a / b
constexpr std::string_view kGraph = R"({
  version: {_major: 1, _minor: 0, _patch: 0, _draft: false},
  regions: [{blocks: [{name: "main", inputs: ["a", "b"], outputs: ["y"],
    operators: [{op: "INTDIV", inputs: ["a", "b"], outputs: ["quotient"]},
                {op: "VARIABLE_READ", inputs: ["total"], outputs: ["before"]},
                {op: "ADD", inputs: ["before", "quotient"], outputs: ["y"]},
                {op: "VARIABLE_WRITE", inputs: ["y"], outputs: ["total"]}],
    tensors: [{name: "a", type: "INT32", shape: [1]}, {name: "b", type: "INT32", shape: [1]},
              {name: "quotient", type: "INT32", shape: [1]}, {name: "y", type: "INT32", shape: [1]},
              {name: "before", type: "INT32", shape: [1]},
              {name: "total", type: "INT32", shape: [1], variable: true, data: [0, 0, 0, 0]}]}]}]})";

constexpr int64_t kOneElement[] = {1};

assay_tensor input_of(const int32_t* value) { return {ASSAY_INT32, 1, kOneElement, value, 4}; }

::testing::AssertionResult failed(assay_status status, assay_status expected, const char* words) {
  return ::testing::AssertionResult(status == expected &&
                                    std::strstr(assay_last_error(), words) != nullptr)
         << "status " << status << ": " << assay_last_error();
}

// The status of 1 / 0 on the fast engine.
assay_status divide_by_zero(decltype(assay_model_from_bytes) load, const assay_options& options) {
  assay_model* model = nullptr;
  assay_session* session = nullptr;
  EXPECT_EQ(load(kGraph.data(), kGraph.size(), &options, &model), ASSAY_OK);
  EXPECT_EQ(assay_session_create(model, &session), ASSAY_OK);
  const int32_t one = 1, zero = 0;
  const assay_tensor inputs[] = {input_of(&one), input_of(&zero)};
  const assay_status status = assay_session_run(session, inputs, 2);
  assay_session_free(session);
  assay_model_free(model);
  return status;
}

TEST(COptions, StrictReportsAFailedRequire) {
  EXPECT_EQ(divide_by_zero(assay_model_from_bytes, {}), ASSAY_OK);
  EXPECT_TRUE(failed(divide_by_zero(assay_model_from_bytes, {.strict = 1}), ASSAY_UNPREDICTABLE,
                     "divisor"));
}

TEST(COptions, TheFirstSymbolReadsNothingBeyondItsFields) {
  EXPECT_EQ(divide_by_zero(kFirstModelFromBytes, {.strict = 1}), ASSAY_OK);
}

class CApi : public ::testing::Test {
 protected:
  void SetUp() override {
    const assay_options options{.engine = "reference"};
    ASSERT_EQ(assay_model_from_bytes(kGraph.data(), kGraph.size(), &options, &model), ASSAY_OK)
        << assay_last_error();
    ASSERT_EQ(assay_session_create(model, &session), ASSAY_OK);
  }

  void TearDown() override {
    assay_session_free(session);
    assay_model_free(model);
  }

  assay_status run(const assay_tensor& a, int32_t b) const {
    const assay_tensor inputs[] = {a, input_of(&b)};
    return assay_session_run(session, inputs, 2);
  }
  assay_status run(int32_t a, int32_t b) const { return run(input_of(&a), b); }

  int32_t result() const {
    const assay_tensor* output = assay_session_output(session, 0);
    return output != nullptr ? *static_cast<const int32_t*>(output->data) : -1;
  }

  assay_model* model = nullptr;
  assay_session* session = nullptr;
};

TEST_F(CApi, DescribesTheModel) {
  EXPECT_EQ(assay_version(), version());
  ASSERT_EQ(assay_model_input_count(model), 2U);
  ASSERT_EQ(assay_model_output_count(model), 1U);
  EXPECT_STREQ(assay_model_input(model, 1)->name, "b");
  EXPECT_EQ(assay_model_input(model, 2), nullptr);
  const assay_tensor_info& y = *assay_model_output(model, 0);
  EXPECT_EQ(std::tuple(y.dtype, y.rank, y.shape[0], y.bytes, y.scale_count),
            std::tuple(ASSAY_INT32, 1, 1, 4U, 0U));
}

TEST_F(CApi, NamesEachType) {
  EXPECT_STREQ(assay_dtype_name(ASSAY_BOOL), "bool");
  EXPECT_STREQ(assay_dtype_name(ASSAY_UINT8), "uint8");
  EXPECT_STREQ(assay_dtype_name(ASSAY_FLOAT32), "float32");
  EXPECT_STREQ(assay_dtype_name(ASSAY_MXINT8), "mxint8");
  EXPECT_EQ(assay_dtype_name(ASSAY_SHAPE + 1), nullptr);
}

TEST_F(CApi, StateLastsUntilAResetAndOutlivesTheModel) {
  assay_model_free(std::exchange(model, nullptr));
  ASSERT_EQ(run(12, 2), ASSAY_OK);
  ASSERT_EQ(run(*assay_session_output(session, 0), 3), ASSAY_OK);
  EXPECT_EQ(result(), 8);
  EXPECT_EQ(assay_session_output(session, 1), nullptr);
  ASSERT_EQ(assay_session_reset(session), ASSAY_OK);
  ASSERT_EQ(run(5, 1), ASSAY_OK);
  EXPECT_EQ(result(), 5);
}

TEST_F(CApi, GivesIntermediateTensors) {
  ASSERT_EQ(run(100, 1), ASSAY_OK);
  ASSERT_GE(assay_model_tensor_count(model), 3U);
  const assay_tensor_info& quotient = *assay_model_tensor(model, 0);
  ASSERT_STREQ(quotient.name, "quotient");
  const int32_t a = 21, b = 3;
  const assay_tensor inputs[] = {input_of(&a), input_of(&b)};
  ASSERT_EQ(assay_session_run_tensors(session, inputs, 2, &quotient.index, 1), ASSAY_OK);
  EXPECT_EQ(result(), 7);
}

TEST_F(CApi, AFailedRunSaysWhyToItsThreadAndLeavesNoResult) {
  ASSERT_EQ(run(1, 1), ASSAY_OK);
  EXPECT_TRUE(failed(run(1, 0), ASSAY_UNPREDICTABLE, "INTDIV"));
  EXPECT_EQ(assay_session_output(session, 0), nullptr);
  std::thread([] { EXPECT_STREQ(assay_last_error(), ""); }).join();
}

TEST_F(CApi, RefusesInputsThatContradictThemselves) {
  const int32_t a = 1;
  const std::pair<assay_tensor, const char*> cases[] = {
      {{ASSAY_INT64, 1, kOneElement, &a, 4}, "input 0: int64 [1] takes 8 bytes, but `bytes` is 4"},
      {{99, 1, kOneElement, &a, 4}, "99 is not an assay_dtype"},
      {{ASSAY_INT32, -1, kOneElement, &a, 4}, "the rank must be"},
      {{ASSAY_INT32, 1, nullptr, &a, 4}, "`shape` must not be NULL"},
      {{ASSAY_INT32, 1, kOneElement, nullptr, 4}, "`data` must not be NULL"}};
  for (const auto& [input, words] : cases)
    EXPECT_TRUE(failed(run(input, 1), ASSAY_INPUT_ERROR, words));
  EXPECT_TRUE(failed(assay_session_run(session, nullptr, 2), ASSAY_INPUT_ERROR, "`inputs`"));
  EXPECT_TRUE(failed(assay_session_run(session, nullptr, 0), ASSAY_INPUT_ERROR, "must be 2"));
  EXPECT_TRUE(failed(assay_session_reset(nullptr), ASSAY_INPUT_ERROR, "`session`"));
}

TEST_F(CApi, AFailedLoadGivesNoModel) {
  assay_model* other = model;
  EXPECT_TRUE(failed(assay_model_load("missing", nullptr, &other), ASSAY_FILE_ERROR, "missing"));
  EXPECT_EQ(other, nullptr);
  EXPECT_TRUE(failed(assay_model_load(nullptr, nullptr, &other), ASSAY_INPUT_ERROR, "`path`"));
  const auto load = [&](const assay_options& options) {
    return assay_model_from_bytes(kGraph.data(), kGraph.size(), &options, &other);
  };
  EXPECT_TRUE(failed(load({.arithmetic = "roman"}), ASSAY_INPUT_ERROR, "roman"));
  EXPECT_TRUE(failed(load({.max_tensor_bytes = 3}), ASSAY_LIMIT_ERROR, "limit of 3 bytes"));
}

}  // namespace
}  // namespace assay::testing
