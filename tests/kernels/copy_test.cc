#include "kernels/copy/gather.h"
#include "kernels/copy/strided_copy.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "support/kernel_output.h"
#include "support/targets.h"

namespace assay::kernels {
namespace {

using testing::for_each_target;
using testing::kernel_output;

// Reads a box of the input, permuted, with some axes reversed and some repeated.
StridedCopy random_copy(Random& random, int64_t& input_size, int64_t& output_size) {
  StridedCopy copy;
  input_size = 1;
  for (int64_t rank = random.between(0, 4); rank > 0 && input_size < 3000; --rank) {
    const int64_t extent = random.one_in(2) ? random.between(1, 4) : random.between(1, 70);
    const int direction = random.pick({1, 1, 1, 1, -1, 0});
    if (direction < 0) copy.source_offset += (extent - 1) * input_size;
    const int64_t place = random.one_in(2) ? 0 : random.between(0, std::ssize(copy.axes));
    copy.axes.insert(copy.axes.begin() + place, {extent, direction * input_size});
    input_size *= extent + random.pick({0, 0, 0, 2});
  }
  output_size = 1;
  for (auto axis = copy.axes.rbegin(); axis != copy.axes.rend(); ++axis) {
    axis->target_stride = output_size;
    output_size *= axis->extent;
  }
  return copy;
}

template <class T>
void expect_plain_copies() {
  Random random(sizeof(T));
  for (int trial = 0; trial < 600; ++trial) {
    int64_t input_size = 0;
    int64_t output_size = 0;
    const StridedCopy copy = random_copy(random, input_size, output_size);
    std::vector<T> input(input_size);
    for (T& value : input) value = static_cast<T>(random.bits());
    std::vector<T> expected;
    for (int64_t i = 0; i < output_size; ++i) {
      int64_t source = copy.source_offset;
      for (const CopyAxis& axis : copy.axes)
        source += i / axis.target_stride % axis.extent * axis.source_stride;
      expected.push_back(input[source]);
    }
    for_each_target([&] {
      const auto kernel = make_strided_copies({copy}, sizeof(T));
      EXPECT_EQ(kernel_output<T>(*kernel, output_size, 2, input), expected) << trial;
    });
  }
}

TEST(StridedCopy, MovesOneByte) { expect_plain_copies<int8_t>(); }
TEST(StridedCopy, MovesTwoBytes) { expect_plain_copies<int16_t>(); }
TEST(StridedCopy, MovesFourBytes) { expect_plain_copies<int32_t>(); }
TEST(StridedCopy, MovesEightBytes) { expect_plain_copies<int64_t>(); }

TEST(StridedCopy, JoinsSeveralInputs) {
  const std::vector<StridedCopy> copies = {{.input = 0, .axes = {{2, 2, 3}, {2, 1, 1}}},
                                           {.input = 1, .target_offset = 2, .axes = {{2, 1, 3}}},
                                           {.input = 1, .axes = {{0, 1, 3}}}};
  for_each_target([&] {
    EXPECT_EQ(kernel_output<int32_t>(*make_strided_copies(copies, 4), 6, 1, std::vector{1, 2, 3, 4},
                                     std::vector{5, 6}),
              (std::vector{1, 2, 5, 3, 4, 6}));
  });
}

TEST(Gather, KeepsIndicesInRange) {
  const auto kernel = make_gather({.batch = 2, .value_rows = 2, .output_rows = 3, .row_bytes = 4});
  EXPECT_EQ(kernel_output<int32_t>(*kernel, 6, 1, std::vector{10, 11, 20, 21},
                                   std::vector{1, 0, INT32_MIN, 0, 1, INT32_MAX}),
            (std::vector{11, 10, 10, 20, 21, 21}));
}

}  // namespace
}  // namespace assay::kernels
