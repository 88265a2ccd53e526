// Exact byte products on AVX2, at the speed of 16-bit sums, for inputs that are mostly small.
//
// A bundle is 2, 4 or 8 words of a pixel's inputs, less their zero point, whose products are
// added up in the two 16-bit halves of a lane. Each half takes two bytes of each word. That is
// exact if the bundle is quiet, which means this of both halves:
//
// - Unsigned inputs meet int8 weights. Each input is counted times the largest magnitude among its
//   channel's weights, and these add up to less than 2^15.
// - Signed inputs meet uint8 weights, which are the true ones plus 128. The positive inputs add up
//   to less than 128, and so do the magnitudes of the negative ones.
//
// The inputs of a loud bundle are split into low + 16 * high. Both parts are at most 15 in
// magnitude, and so quiet. The low part takes the bundle's place, and the high part is multiplied
// apart, as a repair.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/conv/loops/multiply.h"

namespace assay::kernels::conv {

/// A staged pixel is a whole number of blocks, each the size of the largest bundle.
inline constexpr int64_t kBlockWords = 8;
inline constexpr int64_t kBlockBytes = kBlockWords * kWordBytes;
inline constexpr int kBundleSizes = 3;

constexpr int bundle_words(int size) { return 2 << size; }

/// The parts of a loud bundle of the largest size would not be quiet if they were signed.
constexpr int bundle_sizes(bool is_signed) { return is_signed ? kBundleSizes - 1 : kBundleSizes; }

/// Pixels that lie one after the other.
struct BytePixels {
  const std::byte* data;
  const std::byte* end;  // Of what may be read.
  int64_t count;
  int64_t channels;
  /// For unsigned inputs, half of each channel's largest weight, rounded up. In whole blocks.
  const int8_t* half_weights;
  uint8_t flip;        // The bits to invert for a byte that is ordered as an unsigned one.
  uint8_t zero_point;  // As such a byte.
};

struct LoudBlock {
  int32_t pixel;
  uint16_t block;
  uint8_t words;  // A bit for each word that is in a loud bundle.
};

struct StagedBundles {
  std::byte* low;
  std::byte* high;  // In the same layout. It is written only for loud blocks.
  int32_t* totals;  // Of each pixel's inputs, or null.
  LoudBlock* loud;  // With room for every block.
};

/// The high part of a loud bundle, in the window of one pixel.
struct Repair {
  int32_t pixel;
  int32_t offset;  // In bytes, from the first high part.
  int32_t words;
  int32_t first_weight;  // In words.
};

struct BundleProduct {
  const std::byte* low;
  const std::byte* high;
  std::span<const int32_t> windows;  // Where each pixel's starts, in bytes.
  std::span<const int32_t> taps;     // Likewise, within a window.
  int64_t words;                     // Of a tap.
  std::span<const Repair> repairs;
  const std::byte* weights;
  const std::byte* initial;
  const int32_t* excess;                // To take from each pixel's sums, or null.
  std::byte* sums;                      // With the pitch of a panel.
  std::span<const std::byte> upcoming;  // It is fetched beside the products.
};

/// For panels of one vector, and of two.
using BundleLoop = std::array<void (*)(const BundleProduct&), 2>;

struct BundleLoops {
  /// For each size of bundle, how many words of every `step`th pixel would be in a loud one.
  std::array<int32_t, kBundleSizes> (*count_loud_words)(const BytePixels&, int64_t step);
  /// For each size of bundle. Returns the number of loud blocks.
  std::array<int64_t (*)(const BytePixels&, const StagedBundles&), kBundleSizes> stage;
  /// For each size of bundle.
  std::array<BundleLoop, kBundleSizes> multiply;

  /// Where too many bundles are loud, these two prepare Form::kPairs instead. Bytes 0 and 2 of each
  /// word make a pair in place of the low part, and bytes 1 and 3 in place of the high part.
  void (*stage_pairs)(const BytePixels&, const StagedBundles&);
  /// Writes all pairs of the first kind, and then all of the second, with `excess` taken off.
  void (*widen_weights)(std::span<const std::byte> weights, int32_t excess, std::byte* to);
};

/// Null unless the active instruction set is AVX2.
const BundleLoops* bundle_loops(bool is_signed);

}  // namespace assay::kernels::conv
