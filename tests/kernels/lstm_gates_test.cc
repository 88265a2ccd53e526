// The loop over the gates. tests/runtime checks the whole LSTM against its reference loop.
#include <gtest/gtest.h>

#include <algorithm>

#include "base/random.h"
#include "kernels/lstm/gates.h"
#include "support/guarded_buffer.h"
#include "support/targets.h"

namespace assay::kernels {
namespace {

using testing::for_each_target;
using testing::GuardedBuffer;

int64_t to_int16(int64_t value) { return std::clamp<int64_t>(value, INT16_MIN, INT16_MAX); }

LstmGates random_gates(Random& random, int64_t cells, const std::vector<int16_t>& tables) {
  const auto scale = [&](int32_t shift) {
    return Scale{static_cast<int32_t>(random.between(1 << 30, INT32_MAX)), shift};
  };
  const auto rounding = [&] { return random.pick({Rounding::kSingle, Rounding::kDouble}); };
  return {.cells = cells,
          .from_input = {scale(30), scale(31), scale(32), scale(33)},
          .from_hidden = {scale(33), scale(32), scale(31), scale(30)},
          .kept = scale(45),
          .added = scale(47),
          .shown = scale(53),
          .rounding = rounding(),
          .cell_rounding = rounding(),
          .saturates_parts = random.one_in(2),
          .cell_clip = random.pick({32768, 9000}),
          .hidden_zero_point = static_cast<int32_t>(random.between(-128, 127)),
          .logistic = &tables[0],
          .gate_tanh = &tables[1],
          .cell_tanh = &tables[2]};
}

TEST(LstmGates, FollowTheirFormulas) {
  Random random(1);
  const std::vector<int16_t> tables = random.values<int16_t>(65536 + 2);
  for (int64_t cells = 1; cells < 70; ++cells) {
    const LstmGates g = random_gates(random, cells, tables);
    const auto inputs = random.values<int32_t>(4 * cells, -40000, 40000);
    const auto hiddens = random.values<int32_t>(4 * cells, -40000, 40000);
    const std::vector<int16_t> old_cell = random.values<int16_t>(cells);
    std::vector<int16_t> cell(cells);
    std::vector<int8_t> hidden(cells);
    for (int64_t i = 0; i < cells; ++i) {
      const auto gate = [&](int index, const int16_t* table) -> int64_t {
        const int64_t a = apply_scale(inputs[index * cells + i], g.from_input[index], g.rounding);
        const int64_t b = apply_scale(hiddens[index * cells + i], g.from_hidden[index], g.rounding);
        return table[32768 + to_int16(to_int16(a) + (g.saturates_parts ? to_int16(b) : b))];
      };
      const int64_t kept = apply_scale(gate(1, g.logistic) * old_cell[i], g.kept, g.cell_rounding);
      const int64_t added =
          apply_scale(gate(0, g.logistic) * gate(2, g.gate_tanh), g.added, g.cell_rounding);
      cell[i] = static_cast<int16_t>(std::clamp<int64_t>(to_int16(to_int16(kept) + to_int16(added)),
                                                         -g.cell_clip, g.cell_clip));
      const int64_t shown =
          apply_scale(gate(3, g.logistic) * g.cell_tanh[32768 + cell[i]], g.shown, g.rounding);
      hidden[i] = static_cast<int8_t>(std::clamp<int64_t>(shown + g.hidden_zero_point, -128, 127));
    }
    for_each_target([&] {
      const GuardedBuffer<int16_t> our_cell(old_cell), scratch(4 * cells);
      const GuardedBuffer<int8_t> our_hidden(cells);
      choose_gate_loop(Element::kInt8)(
          g, {GuardedBuffer<int32_t>(inputs).data(), GuardedBuffer<int32_t>(hiddens).data(),
              our_cell.data(), our_hidden.data(), scratch.data()});
      EXPECT_EQ(our_cell.to_vector(), cell);
      EXPECT_EQ(our_hidden.to_vector(), hidden);
    });
  }
}

}  // namespace
}  // namespace assay::kernels
