#include "formats/benchdnn/descriptor.h"

#include <gtest/gtest.h>

#include "support/tensors.h"

namespace assay::formats::benchdnn {
namespace {

using testing::throws;

TEST(Descriptor, FillsInWhatIsLeftOut) {
  const std::pair<const char*, const char*> cases[] = {
      {"ic3oc4iw8kw3", "g1mb2ic3iw8oc4ow6kw3sw1pw0dw0"},
      {"mb1_ic3oc4_ih8kh3sh2ph1", "g1mb1ic3ih8iw8oc4oh4ow4kh3kw3sh2sw2ph1pw1dh0dw0"},
      {"g2ic4oc4ih9oh9kh3dh1iw5kw1", "g2mb2ic4ih9iw5oc4oh9ow5kh3kw1sh1sw1ph2pw0dh1dw0"},
      {"ic1oc1id4kd2", "g1mb2ic1id4ih4iw4oc1od3oh3ow3kd2kh2kw2sd1sh1sw1pd0ph0pw0dd0dh0dw0"},
      // Uneven padding has its larger part at the end.
      {"ic1oc1iw8ow8kw4", "g1mb2ic1iw8oc1ow8kw4sw1pw1dw0"},
      // Negative padding, whose half is truncated, not floored.
      {"ic1oc1iw9ow4kw3", "g1mb2ic1iw9oc1ow4kw3sw1pw-1dw0"},
      {"ic1oc1iw8ow4kw1sw2", "g1mb2ic1iw8oc1ow4kw1sw2pw0dw0"},
      // Truncation also lets a kernel overhang by less than a stride.
      {"ic1oc1iw4kw5sw2", "g1mb2ic1iw4oc1ow1kw5sw2pw0dw0"},
  };
  for (const auto& [text, full] : cases) {
    EXPECT_EQ(full_form(parse_descriptor(text)), full);
    EXPECT_EQ(full_form(parse_descriptor(full)), full);
    EXPECT_EQ(full_form(parse_descriptor(short_form(parse_descriptor(text)))), full);
  }
}

TEST(Descriptor, KeepsItsName) {
  EXPECT_EQ(parse_descriptor("ic1oc1iw3kw1_n\"net:conv_1*2\"").name, "net:conv_1*2");
  EXPECT_EQ(short_form(parse_descriptor("g1ic1oc1ih3iw3kh1kw1nx")), "g1ic1ih3oc1oh3kh1ph0nx");
}

TEST(Descriptor, CountsNoOperationsInThePadding) {
  EXPECT_EQ(parse_descriptor("g2mb3ic4oc6iw5kw3").operations(), 2 * 3 * 2 * 6 * 9);
  EXPECT_EQ(parse_descriptor("mb1ic1oc1ih4kh3ph1").operations(), 2 * 10 * 10);
}

TEST(Descriptor, SaysWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"ic3oc4ix8kw3", "no setting starts 'ix8kw3'"},
      {"ic3oc4iwkw3", "iw has no number"},
      {"oc4iw8kw3", "ic must be given"},
      {"ic3oc4iw8", "kw must be given"},
      {"ic3oc4iw8kw3sw0", "sw must be given, and at least 1"},
      {"ic3oc4", "no spatial size"},
      {"ic3oc4iw2kw5", "ow would be -2"},
      {"g2ic3oc4iw8kw3", "g2 must divide"},
      {"ic3oc4id4kd1iw4kw1", "both height and width"},
      {"ic3oc4iw8kw3dw-1", "dw must not be negative"},
      {"ic99999999999oc4iw8kw3", "32 bits"},
  };
  for (const auto& wrong : cases) {
    EXPECT_TRUE(throws<InputError>(wrong.second, [&] { parse_descriptor(wrong.first); }));
  }
}

}  // namespace
}  // namespace assay::formats::benchdnn
