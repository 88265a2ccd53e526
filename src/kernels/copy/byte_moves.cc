#include "kernels/copy/byte_moves.h"

#include <algorithm>

namespace assay::kernels {

ByteMoves::ByteMoves(const PickBytes& pick)
    : input_pitch(pick.input_row_bytes), output_pitch(std::ssize(pick.sources)) {
  constexpr int64_t kChunk = ByteMove::kChunk;
  for (int64_t done = 0; done < output_pitch; done += kChunk) {
    ByteMove blank{.to = std::min(done, output_pitch - kChunk)};
    blank.places.fill(INT8_MIN);
    const size_t first = moves.size();
    moves.emplace_back(blank).is_first = true;
    bool has_source = false;
    for (int64_t i = 0; i < kChunk; ++i) {
      const int64_t source = pick.sources[blank.to + i];
      if (source == PickBytes::kConstant) {
        moves[first].constants[i] = pick.constants[blank.to + i];
        continue;
      }
      if (!has_source || source >= moves.back().from + kChunk) {
        if (has_source) moves.push_back(blank);
        moves.back().from = std::min(source, input_pitch - kChunk);
        has_source = true;
      }
      moves.back().places[i] = static_cast<int8_t>(source - moves.back().from);
    }
  }
}

}  // namespace assay::kernels
