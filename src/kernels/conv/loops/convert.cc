#include "kernels/conv/loops/convert.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conv/loops/convert.cc"
#include <hwy/foreach_target.h>

#include "kernels/conv/loops/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {
namespace {

template <class From, class To>
void convert_runs(const Runs& shared, int32_t offset, std::byte* bytes) {
  const Runs runs = shared;
  const hn::ScalableTag<To> d;
  const hn::Rebind<From, decltype(d)> narrow;
  const int64_t lanes = hn::Lanes(d);
  To* to = reinterpret_cast<To*>(bytes);
  for (int64_t run = 0; run < runs.count; ++run, to += runs.length) {
    const From* from = reinterpret_cast<const From*>(runs.from + run * runs.pitch);
    const auto put = [&](auto loaded, int64_t at) HWY_ATTR {
      auto v = widen(d, loaded);
      if constexpr (hwy::IsInteger<To>()) v = hn::Sub(v, hn::Set(d, static_cast<To>(offset)));
      hn::StoreU(v, d, to + at);
    };
    if (runs.length < lanes) {
      put(hn::LoadN(narrow, from, runs.length), 0);
      continue;
    }
    const int64_t last = runs.length - lanes;
    for (int64_t at = 0; at < last; at += lanes) put(hn::LoadU(narrow, from + at), at);
    put(hn::LoadU(narrow, from + last), last);
  }
}

template <class From, int kValues, int kVectors>
void convert_lanes(const LanePixels& shared, std::byte* to) {
  const LanePixels pixels = shared;
  const int64_t lanes = hn::Lanes(IntTag());
  const size_t count = kVectors == 1 ? pixels.channels : lanes;  // Of a vector.
  const auto put = [&](const auto& pixel) HWY_ATTR {
#pragma GCC unroll 2
    for (int vector = 0; vector < kVectors; ++vector, to += lanes * kWordBytes) {
      const int64_t at = vector * lanes * sizeof(From);
      if constexpr (kValues == 4) {
        const auto ab = load_two_pixels<kVectors>(pixel[0], pixel[1], kVectors * count);
        const auto cd = load_two_pixels<kVectors>(pixel[2], pixel[3], kVectors * count);
        store_as(hn::TwoTablesLookupLanes(QuadTag(), ab, cd, quad_order(vector)), QuadTag(), to);
      } else if constexpr (kValues == 2) {
        store_as(interleave<From>(pixel[0] + at, pixel[1] + at, count), PairTag(), to);
      } else {
        store_as(load_wide(reinterpret_cast<const From*>(pixel[0] + at), count), FloatTag(), to);
      }
    }
  };
  for (const int64_t row : pixels.rows) {
    for (size_t i = 0; i < pixels.columns.size(); i += kValues) {
      const std::byte* pixel[kValues];
      for (int value = 0; value < kValues; ++value) {
        const int32_t column = pixels.columns[i + value];
        pixel[value] = (row | column) < 0 ? pixels.padding : pixels.from + row + column;
      }
      put(pixel);
    }
  }
}

ConvertRuns find_run_converter(Element input, Form form) {
  switch (input) {
    case Element::kInt8:
      return value_bytes(form) == 1 ? convert_runs<int8_t, int8_t> : convert_runs<int8_t, int16_t>;
    case Element::kInt16:
      return convert_runs<int16_t, int16_t>;
    case Element::kFloat16:
      return convert_runs<hwy::float16_t, float>;
    case Element::kBfloat16:
      return convert_runs<hwy::bfloat16_t, float>;
    default:
      return convert_runs<float, float>;
  }
}

template <int kVectors>
ConvertLanes lane_converter_of_width(Element input, Form form) {
  switch (input) {
    case Element::kInt8:
      return is_quad(form) ? convert_lanes<int8_t, 4, kVectors>
                           : convert_lanes<int8_t, 2, kVectors>;
    case Element::kInt16:
      return convert_lanes<int16_t, 2, kVectors>;
    case Element::kFloat16:
      return convert_lanes<hwy::float16_t, 1, kVectors>;
    case Element::kBfloat16:
      return convert_lanes<hwy::bfloat16_t, 1, kVectors>;
    default:
      return convert_lanes<float, 1, kVectors>;
  }
}

ConvertLanes find_lane_converter(Element input, Form form, int64_t vectors) {
  return vectors == 1 ? lane_converter_of_width<1>(input, form)
                      : lane_converter_of_width<2>(input, form);
}

}  // namespace
}  // namespace assay::kernels::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels::conv {

HWY_EXPORT(find_run_converter);
HWY_EXPORT(find_lane_converter);

ConvertRuns run_converter(Element input, Form form) {
  return HWY_DYNAMIC_DISPATCH(find_run_converter)(input, form);
}

ConvertLanes lane_converter(Element input, Form form, int64_t vectors) {
  return HWY_DYNAMIC_DISPATCH(find_lane_converter)(input, form, vectors);
}

int32_t lane_value(int32_t value, Form form) {
  return is_quad(form) ? value - multiplier_for(form).quad_offset : value;
}

}  // namespace assay::kernels::conv
#endif
