// Operators that join, pad, reorder, reshape or resize tensors.
#include <algorithm>

#include "cases/generate/tflite/draft.h"
#include "formats/tflite/schema.h"

namespace assay::cases::tflite {
namespace {

using enum DType;

// Copies have no arithmetic to get wrong, only offsets, so more of their rows are long.
int copied_tensor(Draft& d) {
  const Shape shape = d.any_shape(1, 4, 6);
  return d.input("input", d.any_encoding("input", d.type()), shape);
}

int64_t maybe_negative(Draft& d, int64_t axis, int64_t rank) {
  return d.draws().flag("a positive axis|a negative axis", 4) ? axis - rank : axis;
}

int concatenation(Draft& d, int x) {
  Shape shape = d.shape(x);
  if (d.is_graph) {
    const int y = d.history[d.pattern_start];
    const bool joins = d.shape(y) == shape && d.encoding(y).scale() == d.encoding(x).scale() &&
                       d.encoding(y).zero() == d.encoding(x).zero();
    expect_fit(shape[3] <= 32, "the graph has grown enough");
    return d.apply({x, joins ? y : d.constant("operand", d.encoding(x), shape)}, d.encoding(x),
                   {{"axis", int64_t{3}}});
  }
  const int64_t axis = d.axis(shape);
  std::vector<int> parts = {x};
  for (int64_t i = d.draws().skewed("more inputs", 4, {6, 2, 1, 1}); i > 0; --i) {
    const std::string name = fmt::format("input {}", parts.size());
    shape[axis] = 1;
    shape[axis] = d.draws().size("length of " + name, graph::element_count(shape));
    parts.push_back(d.input(name, d.encoding(x), shape));
  }
  return d.apply(parts, d.encoding(x), {{"axis", maybe_negative(d, axis, std::ssize(shape))}});
}

int pack(Draft& d, int x) {
  const Shape shape = d.shape(x);
  std::vector<int> parts = {x};
  for (int64_t i = d.draws().between("inputs", 1, 4); i > 1; --i)
    parts.push_back(d.input(fmt::format("input {}", parts.size()), d.encoding(x), shape));
  const int64_t axis =
      maybe_negative(d, d.draws().between("axis", 0, std::ssize(shape)), std::ssize(shape) + 1);
  return d.apply(parts, d.encoding(x), {{"values_count", std::ssize(parts)}, {"axis", axis}});
}

int pad(Draft& d, int x) {
  const Shape shape = d.shape(x);
  std::vector<int> inputs = {
      x, d.integers(d.padding(shape, [](int64_t) { return 3; }), Shape{std::ssize(shape), 2})};
  if (d.op == "PADV2") inputs.push_back(d.constant("pad value", d.encoding(x), Shape{1}));
  return d.apply(inputs, d.encoding(x));
}

int mirror_pad(Draft& d, int x) {
  const Shape shape = d.shape(x);
  const int64_t mode = d.draws().choose("REFLECT|SYMMETRIC");
  const Shape padding = d.padding(shape, [&](int64_t size) { return size - 1 + mode; });
  return d.apply({x, d.integers(padding, Shape{std::ssize(shape), 2})}, d.encoding(x),
                 {{"mode", mode}});
}

int transpose(Draft& d, int x) {
  return d.apply({x, d.integers(d.permutation(std::ssize(d.shape(x))))}, d.encoding(x));
}

int reverse(Draft& d, int x) {
  return d.apply({x, d.integers({d.axis(d.shape(x))})}, d.encoding(x));
}

// Images whose sizes are multiples of what the operator moves.
int blocks(Draft& d) {
  Shape shape = d.image_shape();
  const bool is_square = d.op == "SPACE_TO_DEPTH" || d.op == "DEPTH_TO_SPACE";
  const int64_t rows = d.draws().between(is_square ? "block_size" : "block_h", 1, 3);
  const int64_t columns = is_square ? rows : d.draws().between("block_w", 1, 3);
  if (d.op == "DEPTH_TO_SPACE") shape[3] *= rows * columns;
  if (d.op == "BATCH_TO_SPACE_ND") shape[0] *= rows * columns;
  if (d.op.starts_with("SPACE")) shape[1] *= rows, shape[2] *= columns;
  return d.input("input", d.any_encoding("input", d.type()), shape);
}

int with_depth(Draft& d, int x) {
  return d.apply({x}, d.encoding(x), {{"block_size", d.draws().between("block_size", 1, 3)}});
}

int with_batch(Draft& d, int x) {
  const Shape in = d.shape(x),
              block = {d.draws().between("block_h", 1, 3), d.draws().between("block_w", 1, 3)};
  Shape margins;
  for (const int axis : {0, 1}) {
    const std::string name = axis == 0 ? "h" : "w";
    const bool crops = d.op == "BATCH_TO_SPACE_ND";
    const int64_t most = crops ? std::min<int64_t>(in[axis + 1] * block[axis] - 1, 3) : 2;
    const int64_t before = d.draws().seldom("margin before " + name, 0, most, 4);
    margins.push_back(before);
    margins.push_back(crops ? d.draws().seldom("margin after " + name, 0, most - before)
                            : (block[axis] - before % block[axis]) % block[axis]);
  }
  return d.apply({x, d.integers(block), d.integers(margins, Shape{2, 2})}, d.encoding(x));
}

int reshape(Draft& d, int x) {
  Shape shape = d.reshaped(d.shape(x), 4);
  if (d.draws().flag("all sizes given|a size of -1", 4)) shape.back() = -1;
  return d.apply({x, d.integers(shape)}, d.encoding(x), {{"new_shape", shape}});
}

int squeeze(Draft& d, int x) {
  const Shape shape = d.shape(x);
  const auto one = std::ranges::find(shape, 1);
  const bool names_axis = one != shape.end() && d.draws().flag("all axes|one axis");
  return d.apply({x}, d.encoding(x),
                 {{"squeeze_dims", names_axis ? Shape{one - shape.begin()} : Shape{}}});
}

int expand_dims(Draft& d, int x) {
  const int64_t rank = std::ssize(d.shape(x));
  return d.apply({x, d.integers({maybe_negative(d, d.draws().between("axis", 0, rank), rank + 1)})},
                 d.encoding(x));
}

int shape_of(Draft& d, int x) {
  return d.apply({x}, {kInt32}, {{"out_type", int64_t{formats::tflite::type_code("int32")}}});
}

int sizes_or_ones(Draft& d) {
  return d.input("input", {d.type()}, {d.draws().between("rank", 1, 5)}, Domain{1, 1});
}

int broadcast_args(Draft& d, int x) {
  const int y =
      d.input("second input", {d.type()}, {d.draws().between("second rank", 1, 5)}, Domain{1, 9});
  return d.apply(d.draws().flag("ones first|ones last") ? std::vector{y, x} : std::vector{x, y},
                 {d.type()});
}

int to_broadcast(Draft& d) {
  const Shape shape = d.broadcast_of(d.any_shape(1, 5), "input");
  return d.input("input", d.any_encoding("input", d.type()), shape);
}

int broadcast_to(Draft& d, int x) {
  const int result = d.apply({x, d.integers(d.any_shape(1, 5))}, d.encoding(x));
  d.model().subgraphs[0].operators.back().version = 2;  // LiteRT has no version 1.
  return result;
}

int scalar(Draft& d) { return d.input("input", d.any_encoding("input", d.type()), {}); }

int fill(Draft& d, int x) { return d.apply({d.integers(d.any_shape(1, 4)), x}, d.encoding(x)); }

// TFLite Micro stores 0 whatever the zero point.
int zeros_like(Draft& d, int x) {
  return d.apply({x}, d.type() == kInt8 ? fixed(kInt8, d.encoding(x).scale()) : Encoding{d.type()});
}

int tile(Draft& d, int x) {
  return d.apply({x, d.integers(d.multiples(std::ssize(d.shape(x))))}, d.encoding(x));
}

int resize(Draft& d, int x) {
  const Shape in = d.shape(x);
  Shape size;
  for (const int axis : {1, 2}) {
    const int64_t most = d.is_graph ? 12 : 4 * in[axis] + 3;
    size.push_back(d.draws().number(
        axis == 1 ? "new height" : "new width", 1, most, Aspect::kSize, [&](Random& random) {
          return random.one_in(2) ? in[axis] * random.between(1, 3) : random.between(1, most);
        }));
  }
  d.charge_work(16 * in[0] * size[0] * size[1] * in[3]);
  const int mode = d.draws().choose("plain positions|align_corners|half_pixel_centers");
  return d.apply(
      {x, d.integers(size)}, d.encoding(x),
      {{"align_corners", int64_t{mode == 1}}, {"half_pixel_centers", int64_t{mode == 2}}});
}

}  // namespace

std::vector<Sampler> layout_samplers() {
  constexpr std::string_view kAny = "bool int8 int16 int32 int64 uint8 float32";
  constexpr std::string_view kNumbers = "int8 int16 int32 int64 uint8 float32";
  constexpr std::string_view kUsual = "int8 int16 int32 uint8 float32",
                             kImages = "int8 int16 uint8 float32";
  return {
      {"CONCATENATION", kAny, copied_tensor, concatenation, kChains},
      {"PACK", kNumbers, any_tensor, pack},
      {"PAD", kUsual, copied_tensor, pad, kChains},
      {"PADV2", kUsual, copied_tensor, pad, kChains},
      {"MIRROR_PAD", kImages, copied_tensor, mirror_pad, kChains},
      {"TRANSPOSE", kImages, copied_tensor, transpose, kChains, 4},
      {"REVERSE_V2", kAny, copied_tensor, reverse, kChains},
      {"SPACE_TO_DEPTH", "int8 uint8 float32", blocks, with_depth},
      {"DEPTH_TO_SPACE", "int8 uint8 float32", blocks, with_depth},
      {"SPACE_TO_BATCH_ND", kImages, blocks, with_batch},
      {"BATCH_TO_SPACE_ND", kImages, blocks, with_batch},
      {"RESHAPE", kAny, any_tensor, reshape, kChains},
      {"SQUEEZE", kAny, any_tensor, squeeze},
      {"EXPAND_DIMS", "int8 int16 float32", any_tensor, expand_dims},
      {"SHAPE", kUsual, any_tensor, shape_of},
      {"BROADCAST_ARGS", "int32 int64", sizes_or_ones, broadcast_args},
      {"BROADCAST_TO", kAny, to_broadcast, broadcast_to},
      {"FILL", "int8 int16 int32 float32", scalar, fill},
      {"ZEROS_LIKE", "int8 int32 int64 float32", any_tensor, zeros_like},
      {"TILE", kUsual, any_tensor, tile},
      {"RESIZE_BILINEAR", kImages, images, resize, kChains},
      {"RESIZE_NEAREST_NEIGHBOR", kImages, images, resize, kChains},
  };
}

}  // namespace assay::cases::tflite
