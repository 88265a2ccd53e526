// The inner loop of every convolution: some pixels times one panel of packed weights.
//
// Inputs are read in 32-bit words, each of which meets one 32-bit lane of sums. A panel is one or
// two vectors of output channels wide, and holds those lanes' weights word by word.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/dot_products.h"

namespace assay::kernels::conv {

inline constexpr int64_t kWordBytes = 4;

/// What a word holds, and how it is multiplied.
enum class Form {
  kFloats,        // One float32, sent to all lanes.
  kPairs,         // Two int16, likewise.
  kNarrowPairs,   // The same, with weights that stay int8 until they are loaded.
  kCrossedPairs,  // Words a, b and weights u, v give (a + v) * (b + u), with half the multiplies.
  kQuads,         // Four bytes, for dot-product instructions.
  kUnsignedWeights,  // As kQuads, with 128 added to each weight. It is only for bundles.
  kLightQuads,       // Four bytes where those are missing, for weights so light that pairs of
                     // products fit 16 bits.
  kLightOctets,      // The same, with the pairs of two words added in 16 bits.
  kLaneFloats,       // As kFloats, but each lane has a word of its own: depthwise.
  kLanePairs,        // As kPairs, likewise.
  kLaneQuads,        // As kQuads, likewise.
};

constexpr bool is_float(Form form) { return form == Form::kFloats || form == Form::kLaneFloats; }

constexpr bool is_quad(Form form) {
  return form == Form::kQuads || form == Form::kUnsignedWeights || form == Form::kLaneQuads;
}

constexpr bool is_light(Form form) {
  return form == Form::kLightQuads || form == Form::kLightOctets;
}

constexpr bool has_word_per_lane(Form form) {
  return form == Form::kLaneFloats || form == Form::kLanePairs || form == Form::kLaneQuads;
}

/// How many inputs a word holds.
constexpr int64_t values_per_word(Form form) {
  if (is_float(form)) return 1;
  return is_quad(form) || is_light(form) ? 4 : 2;
}

constexpr int64_t value_bytes(Form form) { return kWordBytes / values_per_word(form); }

/// A segment is a whole number of steps.
constexpr int64_t words_per_step(Form form) {
  return form == Form::kCrossedPairs || form == Form::kLightOctets ? 2 : 1;
}

constexpr int64_t values_per_step(Form form) {
  return values_per_word(form) * words_per_step(form);
}

/// The size of one lane's weights for one word.
constexpr int64_t weight_bytes_per_word(Form form) { return form == Form::kNarrowPairs ? 2 : 4; }

constexpr bool has_excess(Form form, int32_t weight_zero_point) {
  return form == Form::kCrossedPairs || (form == Form::kQuads && weight_zero_point != 0);
}

/// Consecutive words of a pixel's window.
struct Segment {
  int32_t offset;  // In bytes, from the window's start.
  int32_t words;
};

/// A cache line for each pixel, which will be needed soon and is fetched beside the products.
struct Upcoming {
  const std::byte* first = nullptr;
  int64_t pitch = 0;
};

/// How a lone pixel prefetches its weights: not at all, into all caches, or past the outer ones.
enum class Fetch { kNone, kKeeping, kBypassing };

struct Product {
  const std::byte* input;
  std::span<const int32_t> windows;   // Where each pixel's window starts in `input`.
  std::span<const Segment> segments;  // At least one.
  const std::byte* weights;           // For the first of the segments, and on.
  const std::byte* initial;           // A word for each lane, to start the sums from.
  const int32_t* excess;              // Of each window, as find_excess gives it, or null.
  std::span<const int32_t> repeats;   // For light forms: the offsets of steps after the segments.
  std::byte* sums;
  int64_t sums_pitch;  // In bytes, from pixel to pixel.
  Upcoming inputs_to_come;
  Upcoming outputs_to_come;
  Fetch fetch = Fetch::kNone;
};

/// Where a panel's starting sums and weights lie among those of a layer.
struct PackedPanel {
  int64_t initial;
  int64_t weights;
  int64_t vectors;
  std::span<const int32_t> repeats;
};

/// A lone pixel takes so many distant panels side by side. Memory delivers several streams of
/// weights half again as fast as one.
inline constexpr int kStreams = 4;
/// How many bytes ahead each is prefetched, if it comes from main memory.
inline constexpr int64_t kStreamLead = 512;

/// How many panels lie in each stream. Narrow ones come last, and are in none.
inline int64_t stream_spacing(std::span<const PackedPanel> panels) {
  int64_t wide = std::ssize(panels);
  while (wide > 0 && panels[wide - 1].vectors != 2) --wide;
  return wide / kStreams;
}

/// For a lone pixel, to which a call for each panel would cost as much as its products. `initial`
/// and `weights` are those of the layer, and `sums_pitch` leads from panel to panel.
using PanelsLoop = void (*)(const Product&, std::span<const PackedPanel>);

/// For `channels` that each have their weights in a row, and are summed across the lanes.
using DotLoop = void (*)(const Product&, int64_t channels);

/// One form's loops for the active instruction set.
struct Multiplier {
  int64_t lanes;
  /// For one word and one vector of sums, when many pixels share the weights.
  double cycles;
  /// What is taken from an int8 input to make a byte of a quad.
  int32_t quad_offset;
  /// For panels of one vector, and of two.
  void (*multiply[2])(const Product&);
  PanelsLoop multiply_panels;
  /// In floats if the form is of floats, and else in pairs.
  DotLoop dot;
  /// What the products of each window of `product` add to all its lanes alike: the sum of a * b
  /// for crossed pairs, and of the inputs times the weights' zero point for quads. Reads up to a
  /// vector too far.
  void (*find_excess)(const Product& product, int32_t weight_zero_point, int32_t* excess);
};

template <bool kAddsDotProducts>
Multiplier multiplier_in_copy(Form form);
template <>
Multiplier multiplier_in_copy<false>(Form form);
template <>
Multiplier multiplier_in_copy<true>(Form form);

inline Multiplier multiplier_for(Form form) { return ASSAY_ACTIVE_COPY(multiplier_in_copy)(form); }

}  // namespace assay::kernels::conv
