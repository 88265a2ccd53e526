#include "kernels/conv/loops/multiply.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "base/sizes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conv/loops/multiply.cc"
#include <hwy/foreach_target.h>

#include "kernels/conv/loops/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {
namespace {

// What sixteen registers hold, beside the operands.
constexpr int most_rows(Form form) { return form == Form::kCrossedPairs || is_light(form) ? 4 : 6; }

// A narrow panel takes more rows where each instruction would wait for the one before on its sum.
constexpr int bulk_rows(Form form, int vectors) {
  const bool waits =
      form == Form::kFloats || (kHasDotProducts && (form == Form::kPairs || form == Form::kQuads));
  return vectors == 1 && waits ? 12 : most_rows(form);
}

// Most time goes to these, so they prefetch, and are unrolled for long segments.
constexpr bool is_main_tile(Form form, int rows, int vectors) {
  return rows == most_rows(form) && vectors == 2 && !has_word_per_lane(form) &&
         (form != Form::kQuads || kHasDotProducts);
}

template <Form kForm, int kVectors>
HWY_INLINE int64_t weight_bytes_per_step() {
  return words_per_step(kForm) * kVectors * hn::Lanes(IntTag()) * weight_bytes_per_word(kForm);
}

template <Form kForm>
HWY_INLINE hn::Vec<SumTag<kForm>> initial_sums(const Product& product, int64_t pixel,
                                               int64_t column) {
  const SumTag<kForm> d;
  const auto sums = load_as(d, product.initial + column * vector_bytes());
  if constexpr (kForm == Form::kCrossedPairs || kForm == Form::kQuads) {
    if (kForm == Form::kCrossedPairs || product.excess != nullptr) {
      return hn::Sub(sums, hn::Set(d, product.excess[pixel]));
    }
  }
  return sums;
}

// The sums of a tile, row by row, are a pack of arguments: scalable vectors cannot form an array.
template <Form kForm, int kVectors, bool kUnrolled, size_t... kIndex, class... Sums>
HWY_INLINE void multiply_tile(const Product& product, int64_t first, const std::byte*& ahead,
                              Sums... sums) {
  constexpr int kRows = sizeof...(kIndex) / kVectors;
  constexpr int64_t kStepBytes = words_per_step(kForm) * kWordBytes;
  const std::byte* rows[kRows];
  for (int row = 0; row < kRows; ++row) rows[row] = product.input + product.windows[first + row];

  const std::byte* weights = product.weights;
  const auto step = [&](int64_t at) HWY_ATTR {
    ((sums = opaque(accumulate<kForm, kVectors>(sums, rows[kIndex / kVectors] + at, weights,
                                                kIndex % kVectors))),
     ...);
    weights += weight_bytes_per_step<kForm, kVectors>();
  };
  const Segment* segment = product.segments.data();
  do {
    int64_t at = segment->offset;
    const int64_t end = at + segment->words * kWordBytes;
    if constexpr (kUnrolled) {
      for (; at + 4 * kStepBytes <= end; at += 4 * kStepBytes) {
        hwy::Prefetch(ahead);
        ahead += vector_bytes();
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) step(at + i * kStepBytes);
      }
      if (at == end) continue;
    }
    do {
      step(at);
      at += kStepBytes;
    } while (!has_word_per_lane(kForm) && at != end);
  } while (++segment != std::to_address(product.segments.end()));
  if constexpr (is_light(kForm)) {
    for (const int32_t at : product.repeats) step(at);
  }

  if constexpr (kUnrolled) ahead = std::max(ahead, weights);

  std::byte* to = product.sums + first * product.sums_pitch;
  ((store_as(sums, SumTag<kForm>(), to + kIndex % kVectors * vector_bytes()),
    to += kIndex % kVectors == kVectors - 1 ? product.sums_pitch : 0),
   ...);
}

template <int kRows>
HWY_INLINE void prefetch(const Upcoming& lines, int64_t first) {
  if (lines.first == nullptr) return;
  for (int row = 0; row < kRows; ++row) hwy::Prefetch(lines.first + (first + row) * lines.pitch);
}

template <Form kForm, int kVectors, bool kUnrolled, size_t... kIndex>
HWY_INLINE void multiply_tiles(const Product& shared, int64_t first, int64_t end,
                               std::index_sequence<kIndex...> /*indices*/) {
  const Product product = shared;  // Stores through a byte pointer cannot change a copy.
  constexpr int64_t kRows = sizeof...(kIndex) / kVectors;
  // The first tile would wait for cold weights, so the others fetch those that come next.
  const std::byte* ahead = product.weights;
  for (; first < end; first += kRows) {
    // On AVX-512 this was measured to cost more than it saves.
    if constexpr (is_main_tile(kForm, kRows, kVectors) && !kIsAvx512) {
      prefetch<kRows>(product.inputs_to_come, first);
      prefetch<kRows>(product.outputs_to_come, first);
    }
    multiply_tile<kForm, kVectors, kUnrolled, kIndex...>(
        product, first, ahead,
        initial_sums<kForm>(product, first + kIndex / kVectors, kIndex % kVectors)...);
  }
}

// One pixel has too few sums to hide the latency of an addition, so four steps get sums apiece.
template <Form kForm, int kVectors, size_t... kIndex, class... Sums>
HWY_INLINE void multiply_pixel(const Product& product, int64_t pixel, Sums... sums) {
  constexpr int64_t kSteps = sizeof...(kIndex) / kVectors;
  constexpr int64_t kStepBytes = words_per_step(kForm) * kWordBytes;
  const int64_t step_weights = weight_bytes_per_step<kForm, kVectors>();
  const std::byte* weights = product.weights;
  const std::byte* window = product.input + product.windows[pixel];
  const auto advance = [&](const std::byte* at, size_t steps) HWY_ATTR {
    ((sums = kIndex / kVectors >= steps
                 ? sums
                 : opaque(accumulate<kForm, kVectors>(sums, at + kIndex / kVectors * kStepBytes,
                                                      weights + kIndex / kVectors * step_weights,
                                                      kIndex % kVectors))),
     ...);
    weights += steps * step_weights;
  };
  for (const Segment& segment : product.segments) {
    const std::byte* at = window + segment.offset;
    const std::byte* const end = at + segment.words * kWordBytes;
    for (; end - at >= kSteps * kStepBytes; at += kSteps * kStepBytes) advance(at, kSteps);
    for (; at != end; at += kStepBytes) advance(at, 1);
  }
  if constexpr (is_light(kForm)) {
    for (const int32_t at : product.repeats) advance(window + at, 1);
  }
  std::byte* to = product.sums + pixel * product.sums_pitch;
  for (size_t column = 0; column < kVectors; ++column) {
    auto total = initial_sums<kForm>(product, pixel, column);
    ((total = kIndex % kVectors == column ? hn::Add(total, sums) : total), ...);
    store_as(total, SumTag<kForm>(), to + column * vector_bytes());
  }
}

template <Form kForm, int kVectors, size_t... kIndex>
HWY_INLINE void multiply_pixel(const Product& product, int64_t pixel,
                               std::index_sequence<kIndex...> /*indices*/) {
  multiply_pixel<kForm, kVectors, kIndex...>(
      product, pixel, (static_cast<void>(kIndex), hn::Zero(SumTag<kForm>()))...);
}

// One pixel and kStreams panels of two vectors, which are `spacing` panels apart.
template <Form kForm, Fetch kFetch, size_t... kIndex, class... Sums>
HWY_INLINE void multiply_streams(const Product& layer, const PackedPanel* first, int64_t spacing,
                                 std::byte* to, Sums... sums) {
  const int64_t step_bytes = weight_bytes_per_step<kForm, 2>();
  const std::byte* weights[kStreams];
  for (int i = 0; i < kStreams; ++i) {
    const PackedPanel& panel = first[i * spacing];
    weights[i] = layer.weights + panel.weights;
    if constexpr (kFetch != Fetch::kNone) {
      // Else the streams would stop for these between panels.
      hwy::Prefetch(layer.initial + panel.initial + 2 * vector_bytes() - 1);
      hwy::Prefetch(reinterpret_cast<const std::byte*>(&panel) + 2 * sizeof(panel));
    }
  }
  int64_t done = 0;
  for (const Segment& segment : layer.segments) {
    const std::byte* at = layer.input + layer.windows[0] + segment.offset;
    for (const std::byte* const end = at + segment.words * kWordBytes; at != end;
         at += words_per_step(kForm) * kWordBytes, done += step_bytes) {
      for (int64_t line = 0; kFetch != Fetch::kNone && line < step_bytes; line += kAlignment) {
        for (const std::byte* stream : weights)
          __builtin_prefetch(stream + done + kStreamLead + line, 0,
                             kFetch == Fetch::kKeeping ? 3 : 0);
      }
      ((sums = opaque(accumulate<kForm, 2>(sums, at, weights[kIndex / 2] + done, kIndex % 2))),
       ...);
    }
  }
  Product panel = layer;
  ((panel.initial = layer.initial + first[kIndex / 2 * spacing].initial,
    store_as(hn::Add(sums, initial_sums<kForm>(panel, 0, kIndex % 2)), SumTag<kForm>(),
             to + kIndex / 2 * spacing * layer.sums_pitch + kIndex % 2 * vector_bytes())),
   ...);
}

// Returns how many of the first panels it has taken.
template <Form kForm, Fetch kFetch, size_t... kIndex>
HWY_INLINE int64_t multiply_in_streams(const Product& layer, std::span<const PackedPanel> panels,
                                       std::index_sequence<kIndex...> /*indices*/) {
  const int64_t spacing = stream_spacing(panels);
  for (int64_t i = 0; i < spacing; ++i) {
    multiply_streams<kForm, kFetch, kIndex...>(
        layer, &panels[i], spacing, layer.sums + i * layer.sums_pitch,
        (static_cast<void>(kIndex), hn::Zero(SumTag<kForm>()))...);
  }
  return spacing * kStreams;
}

template <Form kForm>
HWY_FLATTEN void multiply_panels(const Product& layer, std::span<const PackedPanel> panels) {
  Product product = layer;
  const std::byte* const initial = layer.initial;
  const std::byte* const weights = layer.weights;
  if constexpr (!is_light(kForm) && !has_word_per_lane(kForm)) {
    constexpr auto kSums = std::make_index_sequence<2 * kStreams>();
    const int64_t taken =
        layer.fetch == Fetch::kNone
            ? multiply_in_streams<kForm, Fetch::kNone>(product, panels, kSums)
        : layer.fetch == Fetch::kKeeping
            ? multiply_in_streams<kForm, Fetch::kKeeping>(product, panels, kSums)
            : multiply_in_streams<kForm, Fetch::kBypassing>(product, panels, kSums);
    panels = panels.subspan(taken);
    product.sums += taken * product.sums_pitch;
  }
  for (const PackedPanel& panel : panels) {
    product.initial = initial + panel.initial;
    product.weights = weights + panel.weights;
    product.repeats = panel.repeats;
    if (panel.vectors == 2) {
      multiply_pixel<kForm, 2>(product, 0, std::make_index_sequence<8>());
    } else {
      multiply_pixel<kForm, 1>(product, 0, std::make_index_sequence<4>());
    }
    product.sums += product.sums_pitch;
  }
}

// Whole tiles of kRows pixels.
template <Form kForm, int kVectors, int kRows>
HWY_NOINLINE HWY_FLATTEN void multiply_rows(const Product& product, int64_t first, int64_t end) {
  if constexpr (kRows == 1) {
    multiply_pixel<kForm, kVectors>(product, first, std::make_index_sequence<4 * kVectors>());
  } else {
    constexpr auto kIndices = std::make_index_sequence<kRows * kVectors>();
    if constexpr (is_main_tile(kForm, kRows, kVectors)) {
      if (product.segments.front().words >= 12) {
        return multiply_tiles<kForm, kVectors, true>(product, first, end, kIndices);
      }
    }
    multiply_tiles<kForm, kVectors, false>(product, first, end, kIndices);
  }
}

template <Form kForm, int kVectors, size_t... kIndex>
constexpr auto loops_by_rows(std::index_sequence<kIndex...> /*indices*/) {
  return std::array{multiply_rows<kForm, kVectors, kIndex + 1>...};
}

template <Form kForm, int kVectors>
void multiply(const Product& product) {
  constexpr int64_t kRows = most_rows(kForm);
  static constexpr auto kLoops = loops_by_rows<kForm, kVectors>(std::make_index_sequence<kRows>());
  const int64_t pixels = std::ssize(product.windows);
  if (pixels == 1) return kLoops[0](product, 0, 1);
  constexpr int64_t kBulkRows = bulk_rows(kForm, kVectors);
  int64_t rest = pixels % kBulkRows;
  // Middling tiles are quicker than a full one and a sliver, which waits on its loads.
  if (rest > 0 && rest < kRows / 2 && pixels > kBulkRows) rest += kBulkRows;
  if (rest < pixels) multiply_rows<kForm, kVectors, kBulkRows>(product, 0, pixels - rest);
  while (rest > 0) {
    const int64_t rows = rest / divide_up(rest, kRows);
    kLoops[rows - 1](product, pixels - rest, pixels - rest + rows);
    rest -= rows;
  }
}

// Moves `weights` on to the next channel's.
template <Form kForm>
HWY_INLINE auto dot_window(const std::byte* window, std::span<const Segment> segments,
                           const std::byte*& weights) {
  // A pair of integers is aligned only as one of them is.
  using Part = hwy::If<is_float(kForm), float, int16_t>;
  const hn::ScalableTag<Part> parts;
  const SumTag<kForm> d;
  const int64_t lanes = hn::Lanes(d);
  auto a = hn::Zero(d), b = a, c = a, e = a;
  for (const Segment& segment : segments) {
    const std::byte* at = window + segment.offset;
    int64_t rest = segment.words;
    const auto take = [&](auto& sum) HWY_ATTR {
      sum = opaque(accumulate<kForm, 1>(sum, at, weights, 0));
      at += vector_bytes();
      weights += vector_bytes();
    };
    for (; rest >= 4 * lanes; rest -= 4 * lanes) take(a), take(b), take(c), take(e);
    for (; rest >= lanes; rest -= lanes) take(a);
    if (rest == 0) continue;
    const size_t count = rest * kWordBytes / sizeof(Part);
    const auto x = hn::LoadN(parts, reinterpret_cast<const Part*>(at), count);
    const auto w = hn::LoadN(parts, reinterpret_cast<const Part*>(weights), count);
    if constexpr (is_float(kForm)) {
      b = hn::MulAdd(x, w, b);
    } else {
      b = add_pairs(b, x, w);
    }
    weights += rest * kWordBytes;
  }
  return hn::SumOfLanes(d, hn::Add(hn::Add(a, b), hn::Add(c, e)));
}

template <Form kForm>
HWY_FLATTEN void dot(const Product& product, int64_t channels) {
  const SumTag<kForm> d;
  std::byte* to = product.sums;
  for (const int32_t window : product.windows) {
    const std::byte* weights = product.weights;
    auto sums = hn::Zero(d);
    for (int64_t channel = 0; channel < channels; ++channel) {
      sums = hn::IfThenElse(hn::FirstN(d, channel), sums,
                            dot_window<kForm>(product.input + window, product.segments, weights));
    }
    store_as(hn::Add(sums, load_as(d, product.initial)), d, to);
    to += product.sums_pitch;
  }
}

template <bool kOfQuads>
void find_excess(const Product& product, int32_t weight_zero_point, int32_t* excess) {
  const IntTag d;
  const int64_t lanes = hn::Lanes(d);
  const Ints zero_points =
      hn::Set(d, static_cast<int32_t>((weight_zero_point & 0xFF) * 0x01010101U));
  for (const int32_t window : product.windows) {
    Ints sum = hn::Zero(d);
    const auto add = [&](Ints words) HWY_ATTR {
      sum = kOfQuads ? add_quads(sum, hn::BitCast(QuadTag(), words), zero_points)
                     : add_pairs(sum, as_pairs(words), as_pairs(hn::Reverse2(d, words)));
    };
    for (const Segment& segment : product.segments) {
      const std::byte* at = product.input + window + segment.offset;
      int64_t rest = segment.words;
      for (; rest >= lanes; rest -= lanes, at += lanes * kWordBytes) add(load_as(d, at));
      if (rest > 0) add(hn::IfThenElseZero(hn::FirstN(d, rest), load_as(d, at)));
    }
    // Both lanes of a crossed pair have its product.
    *excess++ = hn::ReduceSum(d, kOfQuads ? sum : hn::OddEven(hn::Zero(d), sum));
  }
}

template <Form kForm>
Multiplier describe(double cycles) {
  return {.lanes = static_cast<int64_t>(hn::Lanes(IntTag())),
          .cycles = cycles,
          .quad_offset = is_quad(kForm) ? kQuadOffset : -128,
          .multiply = {multiply<kForm, 1>, multiply<kForm, 2>},
          .multiply_panels = multiply_panels<kForm>,
          .dot = dot < is_float(kForm) ? Form::kLaneFloats : Form::kLanePairs >,
          .find_excess = find_excess<is_quad(kForm)>};
}

// The cycles are measured on AVX2, and with dot products on AVX-512.
Multiplier describe_form(Form form) {
  switch (form) {
    case Form::kFloats:
      return describe<Form::kFloats>(0.5);
    case Form::kPairs:
      return describe<Form::kPairs>(kHasDotProducts ? 0.5 : 0.64);
    case Form::kNarrowPairs:
      return describe<Form::kNarrowPairs>(kHasDotProducts ? 0.53 : 0.65);
    case Form::kCrossedPairs:
      return describe<Form::kCrossedPairs>(kHasDotProducts ? 0.8 : 0.6);
    case Form::kQuads:
    case Form::kUnsignedWeights:
      return describe<Form::kQuads>(kHasDotProducts ? 0.5 : 2.5);
    case Form::kLightQuads:
      return describe<Form::kLightQuads>(kHasBytePairs ? 1.02 : 4);
    case Form::kLightOctets:
      return describe<Form::kLightOctets>(kHasBytePairs ? 0.78 : 4);
    case Form::kLaneFloats:
      return describe<Form::kLaneFloats>(0.6);
    case Form::kLaneQuads:
      return describe<Form::kLaneQuads>(kHasDotProducts && kPermutesBytes ? 0.7 : 5);
    case Form::kLanePairs:
      break;
  }
  return describe<Form::kLanePairs>(0.7);
}

}  // namespace
}  // namespace assay::kernels::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels::conv {

HWY_EXPORT(describe_form);

template <>
Multiplier multiplier_in_copy<ASSAY_ADDS_DOT_PRODUCTS>(Form form) {
  return HWY_DYNAMIC_DISPATCH(describe_form)(form);
}

}  // namespace assay::kernels::conv
#endif
