// Operators that take, or replace, parts of a tensor.
#include <algorithm>

#include "cases/generate/tflite/draft.h"

namespace assay::cases::tflite {
namespace {

using enum DType;

int split(Draft& d, int x) {
  const Shape in = d.shape(x);
  const int64_t axis = d.axis(in);
  int64_t parts = d.draws().between("parts", 1, std::min<int64_t>(in[axis], 4));
  while (in[axis] % parts != 0) --parts;
  return d.apply({d.integers({axis}, Shape{}), x}, d.encoding(x), {{"num_splits", parts}},
                 static_cast<int>(parts));
}

int split_v(Draft& d, int x) {
  const Shape in = d.shape(x);
  const int64_t axis = d.axis(in),
                parts = d.draws().between("parts", 1, std::min<int64_t>(in[axis], 4));
  Shape sizes;
  int64_t left = in[axis];
  for (int64_t part = 1; part < parts; left -= sizes.back(), ++part)
    sizes.push_back(
        d.draws().between(fmt::format("length of part {}", part), 1, left - (parts - part)));
  sizes.push_back(left);
  return d.apply({x, d.integers(sizes), d.integers({axis}, Shape{})}, d.encoding(x),
                 {{"num_splits", parts}}, static_cast<int>(parts));
}

int unpack(Draft& d, int x) {
  const Shape in = d.shape(x);
  const int64_t axis = d.axis(in);
  expect_fit(in[axis] <= 9, "it has too many outputs");
  return d.apply({x}, d.encoding(x), {{"num", in[axis]}, {"axis", axis}},
                 static_cast<int>(in[axis]));
}

int slice(Draft& d, int x) {
  const Part part = d.part_of(d.shape(x));
  return d.apply({x, d.integers(part.start), d.integers(part.size)}, d.encoding(x));
}

int strided_slice(Draft& d, int x) {
  const Shape in = d.shape(x);
  const auto [start, size] = d.part_of(in);
  Shape begin, end, steps;
  int64_t begin_mask = 0, end_mask = 0, shrink_mask = 0;
  for (int64_t axis = 0; axis < std::ssize(in); ++axis) {
    const std::string name = dim_name(axis, std::ssize(in));
    const int64_t step = d.draws().skewed("stride of " + name, 3, {4, 2, 1});
    const bool goes_back = d.draws().flag(fmt::format("{0} forward|{0} backward", name), 5);
    const int64_t last = start[axis] + size[axis] - 1;
    // A negative position counts from the end, and so can say "before the first".
    begin.push_back(goes_back ? last : start[axis]);
    end.push_back(goes_back ? start[axis] - 1 - in[axis] : last + 1);
    steps.push_back(goes_back ? -step : step);
    const int mask = d.draws().choose(
        fmt::format("{0} bounded|{0} in begin_mask|{0} in end_mask|{0} in shrink_axis_mask", name),
        {9, 1, 1, 1});
    begin_mask |= int64_t{mask == 1} << axis;
    end_mask |= int64_t{mask == 2} << axis;
    shrink_mask |= int64_t{mask == 3 && !goes_back && !d.is_graph} << axis;
  }
  return d.apply(
      {x, d.integers(begin), d.integers(end), d.integers(steps)}, d.encoding(x),
      {{"begin_mask", begin_mask}, {"end_mask", end_mask}, {"shrink_axis_mask", shrink_mask}});
}

int indices(Draft& d, const Shape& shape, int64_t size) {
  return d.input("indices", {kInt32}, shape, Domain{0, static_cast<double>(size - 1)});
}

int gather(Draft& d, int x) {
  const Shape in = d.shape(x);
  const int64_t axis = d.axis(in), batch_dims = d.draws().seldom("batch_dims", 0, axis, 4);
  Shape shape(in.begin(), in.begin() + batch_dims);
  shape.push_back(d.draws().between("indices", 1, 6));
  return d.apply({x, indices(d, shape, in[axis])}, d.encoding(x),
                 {{"axis", axis}, {"batch_dims", batch_dims}});
}

int gather_nd(Draft& d, int x) {
  const Shape in = d.shape(x);
  const int64_t depth = d.draws().between("coordinates", 1, std::ssize(in));
  const int64_t least = *std::min_element(in.begin(), in.begin() + depth);
  return d.apply({x, indices(d, {d.draws().between("indices", 1, 6), depth}, least)},
                 d.encoding(x));
}

// The types are those of the table and the result.
int table(Draft& d) {
  const Shape shape = d.any_shape(2, 3);
  Encoding encoding = d.any_encoding("table", d.type());
  for (int64_t& zero : encoding.quantization.zero_points) zero = 0;
  return d.constant("table", encoding, shape);
}

int embedding_lookup(Draft& d, int x) {
  const int rows = indices(d, {d.draws().between("indices", 1, 6)}, d.shape(x)[0]);
  return d.apply({rows, x}, d.type(1) == d.type() ? d.encoding(x) : Encoding{d.type(1)});
}

int dynamic_update_slice(Draft& d, int x) {
  const Shape in = d.shape(x);
  const int update = d.input("update", d.encoding(x), d.part_of(in).size);
  const int start = d.input("start", {kInt32}, {std::ssize(in)},
                            Domain{-1, static_cast<double>(std::ranges::max(in))});
  return d.apply({x, update, start}, d.encoding(x));
}

}  // namespace

std::vector<Sampler> slicing_samplers() {
  constexpr std::string_view kUsual = "int8 int16 int32 uint8 float32";
  constexpr std::string_view kAny = "bool int8 int16 int32 uint8 float32";
  return {
      {"SPLIT", kUsual, any_tensor, split},
      {"SPLIT_V", kUsual, any_tensor, split_v},
      {"UNPACK", kUsual, any_tensor, unpack},
      {"SLICE", "bool int8 int16 int32 uint8 float32", any_tensor, slice, kChains},
      {"STRIDED_SLICE", kAny, any_tensor, strided_slice, kChains},
      {"GATHER", kUsual, any_tensor, gather},
      {"GATHER_ND", kUsual, any_tensor, gather_nd},
      {"EMBEDDING_LOOKUP", "int8 int8:float32 float32", table, embedding_lookup},
      {"DYNAMIC_UPDATE_SLICE", "int8 int16 int32 float32", any_tensor, dynamic_update_slice},
  };
}

}  // namespace assay::cases::tflite
