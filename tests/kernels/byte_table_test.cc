#include "kernels/table/byte_table.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/random.h"
#include "support/kernel_output.h"
#include "support/targets.h"

namespace assay::kernels {
namespace {

using testing::for_each_target;
using testing::kernel_output;

TEST(ByteTable, EqualsIndexing) {
  Random random(1);
  for (const int count : {0, 1, 15, 16, 31, 33, 64, 100, 70001}) {
    ByteTable table;
    std::ranges::copy(random.values<int8_t>(256), table.begin());
    const std::vector<int8_t> input = random.values<int8_t>(count);
    std::vector<int8_t> expected = input;
    for (int8_t& x : expected) x = table[x + 128];
    for_each_target([&] {
      EXPECT_EQ(kernel_output<int8_t>(*make_byte_table(table, count), count, 2, input), expected);
    });
  }
}

}  // namespace
}  // namespace assay::kernels
