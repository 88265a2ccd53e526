#include "kernels/copy/pick_bytes.h"

#include <algorithm>

#include "kernels/copy/byte_moves.h"
#include "kernels/range_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/copy/pick_bytes.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

void move_rows(const ByteMoves& plan, const Arguments& arguments, int64_t begin, int64_t end) {
  constexpr int64_t kCachedRows = 32;
  const hn::FixedTag<int8_t, ByteMove::kChunk> d;
  const int64_t input_pitch = plan.input_pitch;
  const int64_t output_pitch = plan.output_pitch;
  for (; begin < end; begin += kCachedRows) {
    const int64_t rows = std::min(kCachedRows, end - begin);
    for (const ByteMove& move : plan.moves) {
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

RangeLoop<ByteMoves> move_loop() { return move_rows; }

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(move_loop);

std::unique_ptr<Kernel> make_pick_bytes(const PickBytes& pick) {
  return make_range_kernel("pick_bytes", ByteMoves(pick), HWY_DYNAMIC_DISPATCH(move_loop)(),
                           pick.rows, pick.input_row_bytes + std::ssize(pick.sources));
}

}  // namespace assay::kernels
#endif
