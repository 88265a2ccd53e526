// Operators that join, pad or reorder tensors.
#include <algorithm>
#include <cmath>

#include "base/sizes.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/scaling.h"
#include "formats/tflite/tables.h"

namespace assay::formats::tflite {
namespace {

bool is_quantized_unlike(const Encoding& part, const Encoding& output) {
  return part.is_quantized() && output.is_quantized() && !part.is_per_channel() &&
         !output.is_per_channel() &&
         (part.scale() != output.scale() || part.zero_point() != output.zero_point());
}

// The oracles bring only uint8 parts to the output's quantization, in float32.
Expr concatenated_part(const Input& part, const Encoding& output) {
  if (!is_quantized_unlike(part, output)) return part.value;
  if (part.file_dtype() == DType::kInt16) return part.value;
  if (part.file_dtype() != DType::kUint8)
    return rescale_in_float64({centered(part)}, {double{part.scale()} / output.scale()}, output);
  const float ratio = part.scale() * (1 / output.scale());
  const float offset = static_cast<float>(-(part.zero_point() + 128)) * ratio;
  return look_up(
      part.value, make_table(part.value.builder(), DType::kInt8, [&](int64_t x) {
        return std::llround(std::clamp(static_cast<float>(x + 128) * ratio + offset, -1e6F, 1e6F)) +
               output.zero_point();
      }));
}

void lower_concatenation(LayerLowering& layer) {
  std::vector<Expr> parts;
  parts.reserve(layer.op().inputs.size());
  bool is_mixed = false;
  for (size_t i = 0; i < layer.op().inputs.size(); ++i) {
    parts.push_back(concatenated_part(layer.input(i), layer.output()));
    is_mixed = is_mixed || is_quantized_unlike(layer.input(i), layer.output());
  }
  if (is_mixed && layer.output().dtype() == DType::kInt16)
    layer.follows_fault("copies int16 parts whatever their scales");
  if (is_mixed && layer.output().file_dtype() == DType::kInt8)
    layer.refused_by_both("int8 parts that are quantized unlike the output");
  if (layer.activation() != Activation::kNone) layer.refused_by_both("a fused activation");
  finish(layer, concatenate(parts, layer.option("axis")));
}

void lower_pack(LayerLowering& layer) {
  std::vector<Expr> parts = layer.input_values();
  for (Expr& part : parts) part = part.insert_axis(layer.option("axis"));
  layer.set_output(concatenate(parts, layer.option("axis")));
}

Expr real_zero(const LayerLowering& layer) {
  const Encoding output = layer.output();
  return layer.input().value.like(
      bits_of(output.dtype()) <= 16 ? static_cast<double>(output.zero_point()) : 0);
}

void lower_pad(LayerLowering& layer) {
  const Expr input = layer.input().value;
  const Shape padding = layer.integers(1, 2 * input.rank());
  layer.set_output(
      input.pad(padding, layer.has_input(2) ? layer.input(2).value : real_zero(layer)));
}

void lower_mirror_pad(LayerLowering& layer) {
  Expr value = layer.input().value;
  const Shape padding = layer.integers(1, 2 * value.rank());
  // REFLECT does not repeat the edge, and SYMMETRIC does.
  const int64_t skipped = layer.option("mode") == 0 ? 1 : 0;
  for (int axis = 0; axis < value.rank(); ++axis) {
    const int64_t before = padding[2 * axis], after = padding[2 * axis + 1], size = value.dim(axis);
    expect(std::min(before, after) >= 0 &&
               std::max(before, after) <= std::max<int64_t>(size - skipped, 0),
           "an axis of {} cannot be mirrored by {} and {}", size, before, after);
    std::vector<Expr> parts = {value};
    if (before > 0) parts.insert(parts.begin(), value.slice(axis, skipped, before).reverse(axis));
    if (after > 0) parts.push_back(value.slice(axis, size - skipped - after, after).reverse(axis));
    value = concatenate(parts, axis);
  }
  layer.set_output(value);
}

void lower_transpose(LayerLowering& layer) {
  const Expr input = layer.input().value;
  std::vector<int64_t> axes = layer.integers(1, input.rank());
  for (int64_t& axis : axes) axis = input.axis(axis);
  layer.set_output(layer.has(Quirk::kTransposesAnyway)
                       ? input.transpose({1, 0}).reshape(input.shape())
                       : input.transpose(axes));
}

void lower_reverse(LayerLowering& layer) {
  Expr value = layer.input().value;
  for (const int64_t axis : layer.integers(1)) value = value.reverse(axis);
  layer.set_output(value);
}

int64_t whole_blocks(int64_t size, int64_t block) {
  expect(block > 0 && size % block == 0, "the block size must divide {}, but is {}", size, block);
  return size / block;
}

void lower_space_to_depth(LayerLowering& layer) {
  expect_rank(layer.input(), 4);
  const Expr input = layer.input().value;
  const int64_t block = layer.option("block_size"), batch = input.dim(0);
  const int64_t rows = whole_blocks(input.dim(1), block),
                columns = whole_blocks(input.dim(2), block);
  layer.set_output(input.reshape({batch * rows, block, columns, block * input.dim(3)})
                       .transpose({0, 2, 1, 3})
                       .reshape({batch, rows, columns, -1}));
}

void lower_depth_to_space(LayerLowering& layer) {
  expect_rank(layer.input(), 4);
  const Expr input = layer.input().value;
  const int64_t block = layer.option("block_size"), batch = input.dim(0);
  const int64_t channels = whole_blocks(whole_blocks(input.dim(3), block), block);
  layer.set_output(input.reshape({batch * input.dim(1), input.dim(2), block, block * channels})
                       .transpose({0, 2, 1, 3})
                       .reshape({batch, input.dim(1) * block, input.dim(2) * block, channels}));
}

// The operands of the two operators between space and batch. One spatial axis is taken as two.
struct Blocks {
  Expr images;
  Shape block;
  Shape margins;
};

Blocks blocks_of(const LayerLowering& layer) {
  expect_rank(layer.input(), 3, 4);
  const Expr input = layer.input().value;
  const int axes = input.rank() - 2;
  Blocks blocks{axes == 1 ? input.insert_axis(2) : input, layer.integers(1, axes),
                layer.integers(2, 2 * axes)};
  blocks.block.resize(2, 1);
  blocks.margins.resize(4, 0);
  return blocks;
}

void set_images(const LayerLowering& layer, const Expr& images) {
  const bool is_flat = layer.input().value.rank() == 3;
  layer.set_output(is_flat ? images.reshape({images.dim(0), images.dim(1), images.dim(3)})
                           : images);
}

void lower_space_to_batch(LayerLowering& layer) {
  const auto [input, block, pad] = blocks_of(layer);
  if (pad != Shape(4, 0)) layer.refused_by(Oracle::kTflm, "padding");
  const Expr images = input.pad({0, 0, pad[0], pad[1], pad[2], pad[3], 0, 0}, real_zero(layer));
  const int64_t rows = whole_blocks(images.dim(1), block[0]),
                columns = whole_blocks(images.dim(2), block[1]);
  set_images(layer,
             images.reshape({images.dim(0), rows, block[0], columns, block[1], images.dim(3)})
                 .transpose({2, 4, 0, 1, 3, 5})
                 .reshape({-1, rows, columns, images.dim(3)}));
}

void lower_batch_to_space(LayerLowering& layer) {
  const auto [images, block, crop] = blocks_of(layer);
  const int64_t batch = whole_blocks(whole_blocks(images.dim(0), block[0]), block[1]),
                channels = images.dim(3);
  const int64_t rows = checked_multiply(images.dim(1), block[0]),
                columns = checked_multiply(images.dim(2), block[1]);
  set_images(layer,
             images.reshape({block[0], block[1], batch, images.dim(1), images.dim(2), channels})
                 .transpose({2, 3, 0, 4, 1, 5})
                 .reshape({batch, rows, columns, channels})
                 .slice({0, crop[0], crop[2], 0},
                        {batch, rows - crop[0] - crop[1], columns - crop[2] - crop[3], channels}));
}

}  // namespace

std::vector<Builtin> layout_builtins() {
  return {
      {"CONCATENATION", lower_concatenation},
      {"PACK", lower_pack},
      {"PAD", lower_pad},
      {"PADV2", lower_pad},
      {"MIRROR_PAD", lower_mirror_pad, "int16"},
      {"TRANSPOSE", lower_transpose},
      {.name = "REVERSE_V2", .lower = lower_reverse, .tflm_takes_uint8 = true},
      {"SPACE_TO_DEPTH", lower_space_to_depth},
      {"DEPTH_TO_SPACE", lower_depth_to_space},
      {"SPACE_TO_BATCH_ND", lower_space_to_batch, "int16"},
      {"BATCH_TO_SPACE_ND", lower_batch_to_space, "int16"},
  };
}

}  // namespace assay::formats::tflite
