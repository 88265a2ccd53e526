#include "kernels/conv/loops/bundles.h"

#include <hwy/cache_control.h>

#include <bit>

#include "base/sizes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conv/loops/bundles.cc"
#include <hwy/foreach_target.h>

#include "kernels/conv/loops/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_AVX2

constexpr int kHighFactor = 16;

using ByteTag = hn::ScalableTag<uint8_t>;
using Bytes = hn::Vec<ByteTag>;
using HalfTag = hn::ScalableTag<uint16_t>;
using Halves = hn::Vec<HalfTag>;

// Reads blocks as unsigned bytes, and fills a pixel's last one up with the zero point.
class BlockReader {
 public:
  HWY_INLINE explicit BlockReader(const BytePixels& pixels)
      : end_(pixels.end),
        half_weights_(pixels.half_weights),
        blocks_(divide_up(pixels.channels, kBlockBytes)),
        flip_(hn::Set(ByteTag(), pixels.flip)),
        zero_point_(hn::Set(ByteTag(), pixels.zero_point)),
        in_last_(hn::FirstN(ByteTag(), pixels.channels - (blocks_ - 1) * kBlockBytes)) {}

  int64_t blocks() const { return blocks_; }
  HWY_INLINE Bytes zero_point() const { return zero_point_; }
  HWY_INLINE SignedBytes half_weights(int64_t block) const {
    return hn::LoadU(SignedByteTag(), half_weights_ + block * kBlockBytes);
  }

  template <class Visit>
  HWY_INLINE void for_each_block(const std::byte* pixel, const Visit& visit) const {
    const ByteTag d;
    int64_t block = 0;
    for (; block + 1 < blocks_; ++block, pixel += kBlockBytes)
      visit(block, hn::Xor(load_as(d, pixel), flip_));
    const Bytes last = HWY_LIKELY(end_ - pixel >= kBlockBytes)
                           ? load_as(d, pixel)
                           : hn::LoadN(d, reinterpret_cast<const uint8_t*>(pixel), end_ - pixel);
    visit(block, hn::IfThenElse(in_last_, hn::Xor(last, flip_), zero_point_));
  }

 private:
  const std::byte* end_;
  const int8_t* half_weights_;
  int64_t blocks_;
  Bytes flip_;
  Bytes zero_point_;
  hn::Mask<ByteTag> in_last_;
};

// For each half of each word, the sum of that half over the word's bundle.
template <int kSize>
HWY_INLINE Halves bundle_sums(Bytes magnitudes, SignedBytes factors) {
  const HalfTag d;
  Halves sums = hn::BitCast(d, hn::SatWidenMulPairwiseAdd(PairTag(), magnitudes, factors));
  const auto add = [&](Ints moved)
                       HWY_ATTR { sums = hn::SaturatedAdd(sums, hn::BitCast(d, moved)); };
  add(hn::Shuffle2301(hn::BitCast(IntTag(), sums)));
  if constexpr (kSize > 0) add(hn::Shuffle1032(hn::BitCast(IntTag(), sums)));
  if constexpr (kSize > 1) add(hn::SwapAdjacentBlocks(hn::BitCast(IntTag(), sums)));
  return sums;
}

// For each word of block number `block` of a pixel, whether its bundle is loud.
template <bool kIsSigned, int kSize>
HWY_INLINE hn::Mask<IntTag> find_loud(const BlockReader& reader, int64_t block, Bytes bytes) {
  const SignedBytes ones = hn::Set(SignedByteTag(), 1);
  const Halves sums =
      kIsSigned ? hn::Max(bundle_sums<kSize>(hn::SaturatedSub(bytes, reader.zero_point()), ones),
                          bundle_sums<kSize>(hn::SaturatedSub(reader.zero_point(), bytes), ones))
                : bundle_sums<kSize>(bytes, reader.half_weights(block));
  const Halves over =
      hn::SaturatedSub(sums, hn::Set(HalfTag(), kIsSigned ? INT8_MAX : INT16_MAX / 2));
  return hn::Ne(hn::BitCast(IntTag(), over), hn::Zero(IntTag()));
}

template <bool kIsSigned, int... kSize>
HWY_FLATTEN std::array<int32_t, kBundleSizes> count_loud_words(const BytePixels& pixels,
                                                               int64_t step) {
  const IntTag d;
  const BlockReader reader(pixels);
  Ints counts[] = {(static_cast<void>(kSize), hn::Zero(d))...};
  for (int64_t pixel = step / 2; pixel < pixels.count; pixel += step) {
    reader.for_each_block(pixels.data + pixel * pixels.channels, [&](int64_t block,
                                                                     Bytes v) HWY_ATTR {
      ((counts[kSize] -= hn::VecFromMask(d, find_loud<kIsSigned, kSize>(reader, block, v))), ...);
    });
  }
  return {hn::ReduceSum(d, counts[kSize])...};
}

struct Parts {
  Bytes low;
  Bytes high;
};

template <bool kIsSigned>
HWY_INLINE Parts split(Bytes bytes, Bytes zero_point) {
  const auto parts_of = [](Bytes magnitudes) HWY_ATTR {
    return Parts{hn::And(magnitudes, hn::Set(ByteTag(), kHighFactor - 1)),
                 hn::ShiftRight<std::countr_zero<unsigned>(kHighFactor)>(magnitudes)};
  };
  if constexpr (!kIsSigned) return parts_of(bytes);
  const Parts above = parts_of(hn::SaturatedSub(bytes, zero_point));
  const Parts below = parts_of(hn::SaturatedSub(zero_point, bytes));
  return {hn::Sub(above.low, below.low), hn::Sub(above.high, below.high)};
}

// Calls `visit(pixel, block, its offset when staged, bytes)`.
template <bool kHasTotals, class Visit>
HWY_INLINE void for_each_block(const BytePixels pixels, const BlockReader& reader, int32_t* totals,
                               const Visit& visit) {
  const hn::ScalableTag<uint64_t> longs;
  const int64_t total_of_zeros = reader.blocks() * kBlockBytes * pixels.zero_point;
  int64_t offset = 0;
  for (int64_t pixel = 0; pixel < pixels.count; ++pixel) {
    auto total = hn::Zero(longs);
    reader.for_each_block(pixels.data + pixel * pixels.channels,
                          [&](int64_t block, Bytes v) HWY_ATTR {
                            visit(pixel, block, offset, v);
                            offset += kBlockBytes;
                            total = hn::Add(total, hn::SumsOf8(v));
                          });
    if constexpr (kHasTotals)
      totals[pixel] = static_cast<int32_t>(hn::ReduceSum(longs, total) - total_of_zeros);
  }
}

template <class Visit>
HWY_INLINE void for_each_block(const BytePixels& pixels, const BlockReader& reader, int32_t* totals,
                               const Visit& visit) {
  if (totals != nullptr) return for_each_block<true>(pixels, reader, totals, visit);
  for_each_block<false>(pixels, reader, totals, visit);
}

template <bool kIsSigned, int kSize>
HWY_FLATTEN int64_t stage(const BytePixels& pixels, const StagedBundles& shared) {
  const ByteTag d;
  const StagedBundles to = shared;
  const BlockReader reader(pixels);
  const Bytes zero_point = kIsSigned ? reader.zero_point() : hn::Zero(d);
  LoudBlock* end = to.loud;
  // Which blocks are loud cannot be predicted, so this loop does not branch on it.
  for_each_block(pixels, reader, to.totals,
                 [&](int64_t pixel, int64_t block, int64_t offset, Bytes v) HWY_ATTR {
                   store_as(hn::Sub(v, zero_point), d, to.low + offset);
                   const uint64_t words =
                       hn::BitsFromMask(IntTag(), find_loud<kIsSigned, kSize>(reader, block, v));
                   *end = {static_cast<int32_t>(pixel), static_cast<uint16_t>(block),
                           static_cast<uint8_t>(words)};
                   end += words != 0 ? 1 : 0;
                 });
  for (const LoudBlock& loud : std::span(to.loud, end)) {
    const int64_t offset = (loud.pixel * reader.blocks() + loud.block) * kBlockBytes;
    const Bytes whole = load_as(d, to.low + offset);
    const Bytes bytes = hn::Add(whole, zero_point);
    const Parts parts = split<kIsSigned>(bytes, zero_point);
    const Ints is_loud =
        hn::VecFromMask(IntTag(), find_loud<kIsSigned, kSize>(reader, loud.block, bytes));
    store_as(hn::IfVecThenElse(hn::BitCast(d, is_loud), parts.low, whole), d, to.low + offset);
    store_as(parts.high, d, to.high + offset);
  }
  return end - to.loud;
}

template <bool kAreSigned>
HWY_INLINE void store_as_pairs(Bytes bytes, Pairs offset, std::byte* evens, std::byte* odds) {
  const hwy::If<kAreSigned, PairTag, HalfTag> d;
  const auto both = hn::BitCast(d, bytes);
  store_as(hn::BitCast(PairTag(), hn::ShiftRight<8>(hn::ShiftLeft<8>(both))) - offset, PairTag(),
           evens);
  store_as(hn::BitCast(PairTag(), hn::ShiftRight<8>(both)) - offset, PairTag(), odds);
}

HWY_FLATTEN void stage_pairs(const BytePixels& pixels, const StagedBundles& shared) {
  const StagedBundles to = shared;
  const Pairs zero_point = hn::Set(PairTag(), pixels.zero_point);
  for_each_block<false>(pixels, BlockReader(pixels), nullptr,
                        [&](int64_t, int64_t, int64_t offset, Bytes v) HWY_ATTR {
                          store_as_pairs<false>(v, zero_point, to.low + offset, to.high + offset);
                        });
}

template <bool kIsSigned>
HWY_FLATTEN void widen_weights(std::span<const std::byte> weights, int32_t excess, std::byte* to) {
  const Pairs offset = hn::Set(PairTag(), static_cast<int16_t>(excess));
  for (size_t at = 0; at < weights.size(); at += kBlockBytes)
    store_as_pairs<!kIsSigned>(load_as(ByteTag(), &weights[at]), offset, to + at,
                               to + weights.size() + at);
}

// The sums of kRows pixels by a panel. Six of them, their halves and the operands fill the
// registers.
template <bool kIsSigned, int kRows, int kVectors, int kFactor>
struct Tile {
  const std::byte* rows[kRows];
  Ints sums[kRows][kVectors];

  static HWY_INLINE Pairs products(Bytes inputs, Bytes weights) {
    return kIsSigned ? hn::SatWidenMulPairwiseAdd(PairTag(), weights,
                                                  hn::BitCast(SignedByteTag(), inputs))
                     : hn::SatWidenMulPairwiseAdd(PairTag(), inputs,
                                                  hn::BitCast(SignedByteTag(), weights));
  }

  template <int kWords>
  HWY_INLINE void add_bundle(int64_t& at, const std::byte*& weights) {
    Pairs halves[kRows][kVectors];
#pragma GCC unroll 8
    for (int word = 0; word < kWords; ++word, at += kWordBytes) {
      Bytes columns[kVectors];
      for (Bytes& column : columns) {
        column = opaque(load_as(ByteTag(), weights));
        weights += vector_bytes();
      }
#pragma GCC unroll 6
      for (int row = 0; row < kRows; ++row) {
        const Bytes inputs = broadcast_word(ByteTag(), rows[row] + at);
        for (int v = 0; v < kVectors; ++v) {
          const Pairs more = products(inputs, columns[v]);
          // In this order, or the compiler would multiply first and run out of registers.
          if (word == 0) halves[row][v] = more;
          if (word > 0)
            asm volatile("vpaddw %1, %0, %0" : "+x"(halves[row][v].raw) : "x"(more.raw));
        }
      }
    }
    // No register is left to keep it in.
    static const volatile int32_t kFactors = kFactor * 0x10001;
    const Pairs factor = as_pairs(hn::Set(IntTag(), kFactors));
#pragma GCC unroll 6
    for (int row = 0; row < kRows; ++row) {
      for (int v = 0; v < kVectors; ++v)
        sums[row][v] = opaque(add_pairs(sums[row][v], halves[row][v], factor));
    }
  }

  // A part of a quiet bundle is quiet too.
  template <int kWords, class Beside>
  HWY_INLINE void add_words(int64_t at, int64_t words, const std::byte*& weights,
                            const Beside& beside) {
    for (const int64_t end = at + (words & -kWords) * kWordBytes; at != end;) {
      beside();
      add_bundle<kWords>(at, weights);
    }
    if (HWY_LIKELY(words % kWords == 0)) return;
    if (kWords > 4 && (words & 4) != 0) add_bundle<4>(at, weights);
    if (kWords > 2 && (words & 2) != 0) add_bundle<2>(at, weights);
    if ((words & 1) != 0) add_bundle<1>(at, weights);
  }

  HWY_INLINE void load(int row, const std::byte* from) {
    for (int v = 0; v < kVectors; ++v) sums[row][v] = load_as(IntTag(), from + v * vector_bytes());
  }

  HWY_INLINE void store(int row, std::byte* to) const {
    for (int v = 0; v < kVectors; ++v) store_as(sums[row][v], IntTag(), to + v * vector_bytes());
  }
};

// Whole tiles of the low parts.
template <bool kIsSigned, int kWords, int kRows, int kVectors, bool kHasOneTap>
HWY_NOINLINE HWY_FLATTEN void multiply_tiles(const BundleProduct& product, int64_t first,
                                             int64_t end) {
  constexpr int64_t kPitch = kVectors * kBlockBytes;
  const int64_t words = product.words;
  const std::byte* ahead = product.upcoming.data();
  const auto bundles =
      static_cast<uint32_t>((end - first) / kRows * (words / kWords) * product.taps.size());
  const int64_t step = static_cast<uint32_t>(product.upcoming.size()) / (bundles + 1);
  const auto fetch = [&] {
    if constexpr (kRows > 1) hwy::Prefetch(ahead += step);
  };
  for (std::byte* sums = product.sums + first * kPitch; first < end;
       first += kRows, sums += kRows * kPitch) {
    Tile<kIsSigned, kRows, kVectors, 1> tile;
#pragma GCC unroll 6
    for (int row = 0; row < kRows; ++row) {
      tile.rows[row] = product.low + product.windows[first + row];
      tile.load(row, product.initial);
    }
    if (product.excess != nullptr) {
#pragma GCC unroll 6
      for (int row = 0; row < kRows; ++row) {
        for (Ints& sum : tile.sums[row]) sum -= hn::Set(IntTag(), product.excess[first + row]);
      }
    }
    const std::byte* weights = product.weights;
    if constexpr (kHasOneTap) {
      tile.template add_words<kWords>(0, words, weights, fetch);
    } else {
      for (const int32_t tap : product.taps)
        tile.template add_words<kWords>(tap, words, weights, fetch);
    }
#pragma GCC unroll 6
    for (int row = 0; row < kRows; ++row) tile.store(row, sums + row * kPitch);
  }
}

template <bool kIsSigned, int kWords, int kVectors>
HWY_FLATTEN void multiply(const BundleProduct& product) {
  constexpr int64_t kPitch = kVectors * kBlockBytes;
  constexpr int kRows = 6 / kVectors;
  const int64_t pixels = std::ssize(product.windows);
  const int64_t in_tiles = pixels / kRows * kRows;
  // The loop over the taps would show in a short window.
  if (product.taps.size() == 1) {
    multiply_tiles<kIsSigned, kWords, kRows, kVectors, true>(product, 0, in_tiles);
  } else {
    multiply_tiles<kIsSigned, kWords, kRows, kVectors, false>(product, 0, in_tiles);
  }
  if (in_tiles < pixels)
    multiply_tiles<kIsSigned, kWords, 1, kVectors, false>(product, in_tiles, pixels);

  Tile<kIsSigned, 1, kVectors, kHighFactor> tile{{product.high}};
  for (const Repair& repair : product.repairs) {
    std::byte* sums = product.sums + repair.pixel * kPitch;
    const std::byte* weights = product.weights + repair.first_weight * kPitch;
    int64_t at = repair.offset;
    tile.load(0, sums);
    if (HWY_LIKELY(repair.words == kWords)) {
      tile.template add_bundle<kWords>(at, weights);
    } else {
      tile.template add_words<1>(at, repair.words, weights, [] {});
    }
    tile.store(0, sums);
  }
}

template <bool kIsSigned, int... kSize>
constexpr BundleLoops kLoops = {.count_loud_words = count_loud_words<kIsSigned, kSize...>,
                                .stage = {stage<kIsSigned, kSize>...},
                                .multiply = {{{multiply<kIsSigned, bundle_words(kSize), 1>,
                                               multiply<kIsSigned, bundle_words(kSize), 2>}...}},
                                .stage_pairs = stage_pairs,
                                .widen_weights = widen_weights<kIsSigned>};

const BundleLoops* find_bundle_loops(bool is_signed) {
  return is_signed ? &kLoops<true, 0, 1> : &kLoops<false, 0, 1, 2>;
}

#else

const BundleLoops* find_bundle_loops(bool /*is_signed*/) { return nullptr; }

#endif

}  // namespace
}  // namespace assay::kernels::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels::conv {

HWY_EXPORT(find_bundle_loops);

const BundleLoops* bundle_loops(bool is_signed) {
  return HWY_DYNAMIC_DISPATCH(find_bundle_loops)(is_signed);
}

}  // namespace assay::kernels::conv
#endif
