#include <gtest/gtest.h>

#include <cstdlib>

#include "formats/cmsis/expression.h"
#include "formats/tflite/tables.h"

namespace assay::formats::cmsis {
namespace {

std::vector<int64_t> only_array_of(const std::string& path) {
  const Headers headers = read_headers(path, {});
  const Definition& array = headers.arrays.begin()->second;
  return evaluate<int64_t>(array.value, array, headers.macros);
}

TEST(CmsisSoftmax, TheComputedTablesAreThoseInCommon) {
  const char* suites = std::getenv("ASSAY_SUITES");
  if (suites == nullptr || *suites == '\0') {
    GTEST_SKIP() << "ASSAY_SUITES does not name the folder of the unpacked suites";
  }
  const std::string common = std::string(suites) + "/cmsis-nn/Common/";
  const tflite::SoftmaxTables tables = tflite::softmax_tables(tflite::Oracle::kTflm);
  EXPECT_EQ(std::vector<int64_t>(tables.exp.begin(), tables.exp.end()),
            only_array_of(common + "exp_lut_data.h"));
  EXPECT_EQ(std::vector<int64_t>(tables.one_over_one_plus.begin(), tables.one_over_one_plus.end()),
            only_array_of(common + "one_by_one_lut_data.h"));
}

}  // namespace
}  // namespace assay::formats::cmsis
