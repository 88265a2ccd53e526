#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>

#include "assay/error.h"
#include "base/file.h"
#include "base/fixed_point.h"
#include "base/narrow_float.h"
#include "base/random.h"
#include "base/sizes.h"
#include "base/text.h"

namespace assay {
namespace {

constexpr FloatFormat kNarrowFormats[] = {kBinary16, kBrain16, kE4M3, kE5M2, kE2M3, kE3M2, kE2M1};

TEST(NarrowFloat, RangesAreTheSpecifications) {
  EXPECT_EQ(kBinary16.largest(), 65504);
  EXPECT_EQ(kBrain16.largest(), 0x1p128 - 0x1p120);
  EXPECT_EQ(kE4M3.largest(), 448);
  EXPECT_EQ(kE5M2.largest(), 57344);
  EXPECT_EQ(kE2M3.largest(), 7.5);
  EXPECT_EQ(kE3M2.largest(), 28);
  EXPECT_EQ(kE2M1.largest(), 6);
  EXPECT_EQ(kE4M3.smallest_normal(), 0x1p-6);
  EXPECT_EQ(kBinary16.decode(1), 0x1p-24);
}

TEST(NarrowFloat, EveryMidpointRoundsToItsEvenNeighbour) {
  for (const FloatFormat& format : kNarrowFormats) {
    for (uint32_t bits = 0; format.decode(bits) < format.largest(); ++bits) {
      const double middle = (format.decode(bits) + format.decode(bits + 1)) / 2;
      ASSERT_EQ(format.encode(format.decode(bits)), bits);
      ASSERT_EQ(format.encode(std::nextafter(middle, 0)), bits);
      ASSERT_EQ(format.encode(middle), bits + bits % 2);
      ASSERT_EQ(format.encode(std::nextafter(middle, INFINITY)), bits + 1);
    }
  }
}

TEST(NarrowFloat, OverflowGivesWhatTheFormatHas) {
  EXPECT_EQ(kBinary16.decode(kBinary16.encode(-65520)), -INFINITY);
  EXPECT_EQ(kE4M3.decode(kE4M3.encode(464)), 448);
  EXPECT_TRUE(std::isnan(kE4M3.decode(kE4M3.encode(465))));
  EXPECT_EQ(kE2M1.decode(kE2M1.encode(-1e300)), -6);
  EXPECT_TRUE(std::isnan(kE5M2.decode(kE5M2.encode(NAN))));
}

TEST(NarrowFloat, Binary32RoundsAsTheProcessorDoes) {
  Random random(1);
  for (int i = 0; i < 100000; ++i) {
    const double value =
        std::ldexp(random.real(-1, 1), static_cast<int>(random.between(-160, 127)));
    ASSERT_EQ(kBinary32.encode(value), std::bit_cast<uint32_t>(static_cast<float>(value)));
  }
}

TEST(FixedPoint, TheRoundingsDifferAtAQuarter) {
  const Scale quarter{1 << 30, 32};
  EXPECT_EQ(apply_scale(1, quarter, Rounding::kDouble), 1);
  EXPECT_EQ(apply_scale(1, quarter, Rounding::kSingle), 0);
  EXPECT_EQ(apply_scale(-2, quarter, Rounding::kDouble), -1);
  EXPECT_EQ(apply_scale(-2, quarter, Rounding::kSingle), 0);
}

TEST(FixedPoint, TheReciprocalRoundsHalvesAwayFromZero) {
  for (int count = 1; count <= 64; ++count) {
    for (int sum = -128 * count; sum <= 127 * count; ++sum) {
      ASSERT_EQ(apply_scale(sum, reciprocal_scale(count)), std::lround(1.0 * sum / count));
    }
  }
}

TEST(Sizes, OverflowIsALimit) {
  EXPECT_THROW(checked_multiply(int64_t{1} << 32, int64_t{1} << 31), LimitError);
  EXPECT_THROW(checked_add(INT64_MAX, 1), LimitError);
}

TEST(Text, NamesCannotSteerATerminal) {
  EXPECT_EQ(quote("a\x1b[2J\xff\n"), R"('a\x1b[2J\xff\n')");
  EXPECT_EQ(quote(std::string(700, 'x')), "'" + std::string(100, 'x') + "...'");
}

TEST(File, AFailedWriteLeavesNothingBehind) {
  const std::filesystem::path folder = ::testing::TempDir() + "assay_file_test";
  std::filesystem::remove_all(folder);
  write_file(folder / "taken" / "file", "contents");
  EXPECT_THROW(write_file(folder / "taken", "over a folder"), FileError);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
  EXPECT_EQ(read_file(folder / "taken" / "file").text(), "contents");
  EXPECT_THROW(read_file(folder / "taken" / "file", 7), LimitError);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace assay
