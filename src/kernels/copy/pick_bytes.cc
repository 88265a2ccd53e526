#include "kernels/copy/pick_bytes.h"

#include <algorithm>
#include <array>

#include "kernels/range_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/copy/pick_bytes.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

#ifndef ASSAY_KERNELS_PICK_BYTES_ONCE
#define ASSAY_KERNELS_PICK_BYTES_ONCE
namespace assay::kernels {
namespace {

constexpr int64_t kChunk = PickBytes::kLeastRowBytes;

// What one chunk of an input row gives to one of an output row.
struct Move {
  int64_t from;
  int64_t to;
  bool is_first;                      // For that chunk of the output.
  std::array<int8_t, kChunk> places;  // Negative where it gives nothing.
  std::array<int8_t, kChunk> constants;
};

struct Moves {
  std::vector<Move> moves;
  int64_t input_pitch;
  int64_t output_pitch;
};

}  // namespace
}  // namespace assay::kernels
#endif

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

void move_rows(const Moves& plan, const Arguments& arguments, int64_t begin, int64_t end) {
  constexpr int64_t kCachedRows = 32;
  const hn::FixedTag<int8_t, kChunk> d;
  const int64_t input_pitch = plan.input_pitch;
  const int64_t output_pitch = plan.output_pitch;
  for (; begin < end; begin += kCachedRows) {
    const int64_t rows = std::min(kCachedRows, end - begin);
    for (const Move& move : plan.moves) {
      const auto* from =
          static_cast<const int8_t*>(arguments.inputs[0]) + begin * input_pitch + move.from;
      auto* to = static_cast<int8_t*>(arguments.outputs[0]) + begin * output_pitch + move.to;
      const auto places = hn::LoadU(d, move.places.data());
      const auto constants = hn::LoadU(d, move.constants.data());
      const bool is_first = move.is_first;
      for (int64_t row = 0; row < rows; ++row, from += input_pitch, to += output_pitch) {
        const auto picked = hn::TableLookupBytesOr0(hn::LoadU(d, from), places);
        hn::StoreU(hn::Or(picked, is_first ? constants : hn::LoadU(d, to)), d, to);
      }
    }
  }
}

RangeLoop<Moves> move_loop() { return move_rows; }

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(move_loop);

std::unique_ptr<Kernel> make_pick_bytes(const PickBytes& pick) {
  Moves plan{.input_pitch = pick.input_row_bytes, .output_pitch = std::ssize(pick.sources)};
  for (int64_t done = 0; done < plan.output_pitch; done += kChunk) {
    Move blank{.from = -1, .to = std::min(done, plan.output_pitch - kChunk)};
    blank.places.fill(INT8_MIN);
    const size_t first = plan.moves.size();
    plan.moves.push_back(blank);
    plan.moves[first].is_first = true;
    for (int64_t i = 0; i < kChunk; ++i) {
      const int64_t source = pick.sources[blank.to + i];
      if (source == PickBytes::kConstant) {
        plan.moves[first].constants[i] = pick.constants[blank.to + i];
        continue;
      }
      if (plan.moves.back().from >= 0 && source >= plan.moves.back().from + kChunk)
        plan.moves.push_back(blank);
      Move& move = plan.moves.back();
      if (move.from < 0) move.from = std::min(source, plan.input_pitch - kChunk);
      move.places[i] = static_cast<int8_t>(source - move.from);
    }
    plan.moves[first].from = std::max<int64_t>(plan.moves[first].from, 0);
  }
  const int64_t cost = plan.input_pitch + plan.output_pitch;
  return make_range_kernel("pick_bytes", std::move(plan), HWY_DYNAMIC_DISPATCH(move_loop)(),
                           pick.rows, cost);
}

}  // namespace assay::kernels
#endif
