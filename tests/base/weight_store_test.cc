#include "base/weight_store.h"

#include <gtest/gtest.h>

#include <vector>

namespace assay {
namespace {

Bytes filled(size_t size, char letter) { return Bytes::owning(std::string(size, letter)); }

TEST(WeightStore, DerivesOnceForAsLongAsTheResultIsHeld) {
  WeightStore store;
  const Bytes weights = filled(4096, 'w');
  int made = 0;
  const auto scaled = [&](const Bytes& source, char scale, int kind = 0) {
    const Bytes sources[] = {source, filled(8, scale)};
    return derive(&store, Recipe("scaled", kind), sources,
                  [&] { return ++made, filled(9, scale); });
  };
  Bytes first = scaled(weights, 'a');
  EXPECT_EQ(scaled(weights, 'a').data(), first.data());
  EXPECT_EQ(made, 1);
  EXPECT_EQ(scaled(weights, 'b').text(), "bbbbbbbbb");
  scaled(weights, 'a', 1);
  scaled(filled(4096, 'x'), 'a');
  EXPECT_EQ(made, 4);
  first = {};
  scaled(weights, 'a');
  EXPECT_EQ(made, 5);
}

TEST(WeightStore, ANewConstantAtAnOldAddressGetsAnEmptyShelf) {
  WeightStore store;
  const std::vector<std::byte> memory(16);
  for (const int turn : {1, 2}) {
    const Bytes constant(std::make_shared<int>(), memory);
    EXPECT_EQ(store.shelf_of(constant).keep(Recipe("turn"), [&] { return turn; }), turn);
    EXPECT_EQ(store.shelf_of(constant).keep(Recipe("turn"), [] { return 0; }), turn);
  }
}

}  // namespace
}  // namespace assay
