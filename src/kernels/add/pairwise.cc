#include "kernels/add/pairwise.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "kernels/range_kernel.h"

namespace assay::kernels {
namespace {

constexpr int64_t kShortestBlock = 64;

// Gives an operand in pieces that lie as the output does. Short runs are repeated in a buffer.
class Pieces {
 public:
  Pieces(const void* data, Repetition repetition)
      : data_(static_cast<const int8_t*>(data)),
        length_(repetition.length),
        block_(repetition.times * repetition.length) {}

  /// For the output from `start`, up to `end` at most.
  std::span<const int8_t> at(int64_t start, int64_t end) {
    if (block_ == length_) return {data_ + start, data_ + end};
    const int64_t run = start / block_;
    const int64_t offset = start % length_;
    const int8_t* piece = data_ + run * length_;
    int64_t length = length_;
    if (2 * length_ <= kBufferBytes) {
      if (std::exchange(buffered_run_, run) != run) repeat(piece);
      piece = buffer_;
      length = buffered_;
    }
    end = std::min(end, (run + 1) * block_);
    return {piece + offset, piece + std::min(length, offset + end - start)};
  }

 private:
  static constexpr int64_t kBufferBytes = 4096;

  void repeat(const int8_t* run) {
    if (length_ == 1) {
      buffered_ = std::min(block_, kBufferBytes);
      std::memset(buffer_, *run, buffered_);
      return;
    }
    std::memcpy(buffer_, run, length_);
    for (buffered_ = length_; buffered_ < block_ && 2 * buffered_ <= kBufferBytes; buffered_ *= 2) {
      std::memcpy(buffer_ + buffered_, buffer_, buffered_);
    }
  }

  const int8_t* data_;
  int64_t length_;
  int64_t block_;
  int64_t buffered_run_ = -1;
  int64_t buffered_ = 0;
  alignas(kAlignment) int8_t buffer_[kBufferBytes];
};

struct LoopOnPieces {
  std::array<Repetition, 2> repetitions;
  PairLoop loop;
};

void run_pieces(const LoopOnPieces& problem, const Arguments& arguments, int64_t begin,
                int64_t end) {
  Pieces left(arguments.inputs[0], problem.repetitions[0]);
  Pieces right(arguments.inputs[1], problem.repetitions[1]);
  while (begin < end) {
    const std::span<const int8_t> a = left.at(begin, end);
    const std::span<const int8_t> b = right.at(begin, begin + std::ssize(a));
    problem.loop(a.data(), b.data(), static_cast<int8_t*>(arguments.outputs[0]) + begin,
                 std::ssize(b));
    begin += std::ssize(b);
  }
}

}  // namespace

std::unique_ptr<Kernel> make_pairwise(const char* name, const Pairwise& pairs, PairLoop loop) {
  if (!loop) return nullptr;
  for (const auto [times, length] : pairs.repetitions) {
    if (times > 1 && times * length < kShortestBlock) return nullptr;
  }
  return make_range_kernel(name, LoopOnPieces{pairs.repetitions, std::move(loop)}, &run_pieces,
                           pairs.count, 2);
}

}  // namespace assay::kernels
