#include "formats/tflite/build_conditions.h"

#include <algorithm>
#include <numeric>

#include "base/sizes.h"
#include "formats/tflite/scaling.h"
#include "formats/tflite/scope.h"

namespace assay::formats::tflite::conditions {
namespace {

using enum DType;

constexpr int64_t kBeyond16Bits = 1 << 16;

bool is_transposed(Layer layer) { return layer.op().name == "TRANSPOSE_CONV"; }
Input input_of(Layer layer) { return layer.input(is_transposed(layer) ? 2 : 0); }
DType type_of(Layer layer) { return input_of(layer).file_dtype(); }
bool has_bias(Layer layer) { return layer.has_input(is_transposed(layer) ? 3 : 2); }
bool has_int4_weights(Layer layer) { return layer.input(1).file_dtype() == kInt4; }

// From the end, and 1 for an axis that a shape lacks.
int64_t trailing(const Expr& value, int axis) { return value.rank() < -axis ? 1 : value.dim(axis); }

struct Axis {
  int64_t input, filter, output, stride, dilation, pad;

  /// How far the last window passes the input, and the first starts before it, together.
  int64_t total_pad() const { return (output - 1) * stride + (filter - 1) * dilation + 1 - input; }
};

// A lowered convolution of any kind.
struct ConvolutionSizes {
  explicit ConvolutionSizes(Layer layer)
      : is_depthwise(layer.op().name == "DEPTHWISE_CONV_2D"),
        batch(input_of(layer).value.dim(0)),
        channels(input_of(layer).value.dim(3)),
        filters(layer.result().dim(3)),
        depth(layer.input(1).value.size() / std::max<int64_t>(filters, 1)),
        is_grouped(!is_depthwise && channels != layer.input(1).value.dim(3)),
        rows(axis(layer, 1, "stride_h", "dilation_h_factor")),
        columns(axis(layer, 2, "stride_w", "dilation_w_factor")) {}

  int64_t positions() const { return rows.output * columns.output; }
  bool is_dilated() const { return rows.dilation > 1 || columns.dilation > 1; }
  bool is_pointwise() const {
    return rows.filter == 1 && columns.filter == 1 && !is_dilated() && !is_grouped;
  }

  bool is_depthwise;
  int64_t batch, channels, filters;
  /// The products in one sum.
  int64_t depth;
  bool is_grouped;
  Axis rows, columns;

 private:
  static Axis axis(Layer layer, int index, std::string_view stride, std::string_view dilation) {
    return {input_of(layer).value.dim(index),
            layer.input(1).value.dim(index),
            layer.result().dim(index),
            layer.option(stride, 1),
            layer.option(dilation, 1),
            layer.derived().padding.value_or(std::array<int64_t, 2>{})[index - 1]};
  }
};

// Helium's kernel for one row computes the outputs at the left edge, those in the middle, and those
// at the right edge in three ways.
struct Row : Axis {
  int64_t channels;

  int64_t right_pad() const { return total_pad() - pad; }
  int64_t left_outputs() const { return divide_up(pad, stride); }
  /// It takes an unused column for padding too.
  int64_t right_outputs() const { return right_pad() < 0 ? 1 : divide_up(right_pad(), stride); }
  bool has_overlapping_edges() const { return left_outputs() + right_outputs() > output; }
  bool passes_both_ends() const {
    return pad > 0 && (left_outputs() - 1) * stride - pad + filter > input;
  }
};

// If the wrapper chooses that kernel. It makes a convolution of a depthwise layer with one channel.
std::optional<Row> row_of(Layer layer) {
  const ConvolutionSizes c(layer);
  const bool is_convolution =
      !c.is_depthwise || (c.channels == 1 && c.filters > 1 && !has_int4_weights(layer));
  if (type_of(layer) != kInt8 || !is_convolution || c.is_grouped || c.is_pointwise() ||
      c.rows.input != 1 || c.rows.filter != 1 || c.columns.dilation != 1 ||
      c.columns.stride * c.channels % 4 != 0) {
    return std::nullopt;
  }
  return Row{c.columns, c.channels};
}

bool has_int64_bias(Layer layer) {
  return type_of(layer) == kInt16 && has_bias(layer) && layer.input(2).dtype() == kInt64;
}

// The other kernel turns the layer into a convolution.
std::optional<ConvolutionSizes> on_rolling_buffer(Layer layer) {
  const ConvolutionSizes c(layer);
  const bool rolls = c.channels <= 16 || c.rows.stride > 2 || c.columns.stride > 2;
  return type_of(layer) == kInt8 && rolls ? std::optional(c) : std::nullopt;
}

bool has_permutation(Layer layer, const Shape& axes) {
  return type_of(layer) == kInt8 && layer.integers(1) == axes;
}

bool has_rows_and_columns(const Expr& value) { return value.dim(-1) > 1 && value.dim(-2) > 1; }

}  // namespace

bool is_quantized(Layer layer) { return input_of(layer).is_quantized(); }

bool has_one_weight_scale(Layer layer) {
  return layer.op().name != "FULLY_CONNECTED" || !layer.input(1).is_per_channel();
}

bool is_unbiased_int16(Layer layer) { return type_of(layer) == kInt16 && !has_bias(layer); }
bool is_unbiased(Layer layer) { return !has_bias(layer); }
bool has_quantized_activation(Layer layer) {
  return is_quantized(layer) && activation_clamps(layer);
}
bool has_int8_state(Layer layer) {
  return layer.scope().tensor(layer.input_index(4)).dtype == kInt8;
}

bool has_unknown_groups(Layer layer) {
  return ConvolutionSizes(layer).is_grouped &&
         (type_of(layer) == kInt16 || has_int4_weights(layer));
}

bool has_unbiased_groups(Layer layer) {
  return ConvolutionSizes(layer).is_grouped && type_of(layer) == kInt8 &&
         !has_int4_weights(layer) && !has_bias(layer);
}

bool is_refused_row(Layer layer) {
  const std::optional<Row> row = row_of(layer);
  return row &&
         (row->total_pad() < -1 || (has_int4_weights(layer) && row->has_overlapping_edges()));
}

bool has_wrong_row_edge(Layer layer) {
  const std::optional<Row> row = row_of(layer);
  if (!row || has_int4_weights(layer) || row->total_pad() < -1 || row->total_pad() == 0 ||
      row->has_overlapping_edges()) {
    return false;
  }
  // It copies all but one column of the first window at the right edge, and then pads. For an odd
  // total it pads one column for each output there.
  const int64_t first_overhang = row->right_pad() - (row->right_outputs() - 1) * row->stride;
  const int64_t padded = row->total_pad() % 2 == 0 ? row->pad : row->right_outputs();
  return first_overhang != 1 || padded < row->right_pad() || row->passes_both_ends();
}

bool has_wrong_int4_row_edge(Layer layer) {
  const std::optional<Row> row = row_of(layer);
  if (!row || !has_int4_weights(layer) || is_refused_row(layer) || row->total_pad() == 0)
    return false;
  // The weights of an edge must start and end on whole bytes.
  const bool has_odd_filters = row->filter % 2 == 1 && ConvolutionSizes(layer).filters > 1;
  const bool splits_bytes = row->channels % 2 == 1 && (has_odd_filters || row->pad % 2 == 1);
  return splits_bytes || row->passes_both_ends();
}

bool leaves_int4_positions(Layer layer) {
  if (type_of(layer) != kInt8 || !has_int4_weights(layer)) return false;
  const ConvolutionSizes c(layer);
  int64_t together = c.positions();
  if (c.is_pointwise())
    together = c.rows.stride * c.columns.stride == 1 ? c.batch * together : c.columns.output;
  if (const std::optional<Row> row = row_of(layer))
    together -= row->left_outputs() + row->right_outputs();
  return together % 4 >= 2;
}

bool has_deep_odd_tail(Layer layer) {
  const ConvolutionSizes c(layer);
  return has_int64_bias(layer) && c.depth > 512 && c.depth % 4 != 0 && c.filters % 2 == 1 &&
         c.positions() > 1;
}

bool overflows_last_position(Layer layer) {
  const ConvolutionSizes c(layer);
  if (!has_int64_bias(layer) || c.positions() % 2 == 0 || c.depth < 512) return false;
  const Bytes data = layer.input(1).value.data();
  if (!data) return true;
  for (int64_t filter = 0; filter < c.filters; ++filter) {
    const std::span<const int8_t> weights = data.as<int8_t>().subspan(filter * c.depth, c.depth);
    const int64_t magnitude =
        std::accumulate(weights.begin(), weights.end(), int64_t{0},
                        [](int64_t sum, int8_t weight) { return sum + std::abs(weight); });
    if (magnitude >= kBeyond16Bits) return true;
  }
  return false;
}

bool is_huge_convolution(Layer layer) {
  const ConvolutionSizes c(layer);
  return is_quantized(layer) &&
         std::max({c.depth, c.channels, c.filters, c.rows.input, c.rows.output, c.columns.input,
                   c.columns.output}) >= kBeyond16Bits;
}

bool reaches_far(Layer layer) {
  const auto is_far = [](const Axis& axis) {
    return (axis.output - 1) * axis.stride - axis.pad > INT16_MAX;
  };
  const ConvolutionSizes c(layer);
  return is_quantized(layer) && (is_far(c.rows) || is_far(c.columns));
}

bool has_unbiased_blocks(Layer layer) {
  const ConvolutionSizes c(layer);
  return type_of(layer) == kInt8 && !has_bias(layer) && c.channels > 124 &&
         c.filters == c.channels && c.batch == 1 && !c.is_dilated() && c.positions() >= 4;
}

bool has_odd_int4_channels(Layer layer) {
  const ConvolutionSizes c(layer);
  const bool is_padded = c.rows.total_pad() > 0 || c.columns.total_pad() > 0;
  return has_int4_weights(layer) && c.channels % 2 == 1 &&
         (c.filters > c.channels || (is_padded && (c.batch > 1 || c.is_dilated())));
}

bool cuts_part_of_stride(Layer layer) {
  const std::optional<ConvolutionSizes> c = on_rolling_buffer(layer);
  return c && c->rows.pad % c->rows.stride != 0;
}

bool cuts_all_strides(Layer layer) {
  const std::optional<ConvolutionSizes> c = on_rolling_buffer(layer);
  return c && c->rows.pad > c->rows.input * c->rows.stride;
}

bool has_other_output_size(Layer layer) {
  const auto is_larger = [](const Axis& axis) {
    return axis.pad + axis.output >
           (axis.input - 1) * axis.stride + std::max(axis.filter, axis.stride);
  };
  const std::optional<ConvolutionSizes> c = on_rolling_buffer(layer);
  return c && (is_larger(c->rows) || is_larger(c->columns) ||
               c->rows.pad + c->rows.output < c->rows.input * c->rows.stride);
}

bool has_wide_stride(Layer layer) {
  const std::optional<ConvolutionSizes> c = on_rolling_buffer(layer);
  return c && c->columns.stride > std::max(c->rows.stride, c->columns.filter);
}

bool has_int32_bias_on_int16(Layer layer) {
  return type_of(layer) == kInt16 && has_bias(layer) && !has_int64_bias(layer);
}

bool has_channel_scales_on_int16(Layer layer) {
  return type_of(layer) == kInt16 && layer.input(1).is_per_channel();
}

bool has_unusual_rank(Layer layer) { return layer.result().rank() < 2 || is_above_rank<4>(layer); }

bool is_dense_as_convolution(Layer layer) {
  // The assertion is about the number of its scratch buffer. Other layers' vary with the core.
  int earlier_buffers = 0;
  for (const graph::Layer& earlier : layer.builder().graph().layers)
    earlier_buffers += earlier.op == "UNIDIRECTIONAL_SEQUENCE_LSTM" ? 3
                       : earlier.op == "SVDF"                       ? 1
                                                                    : 0;
  return earlier_buffers < 4 && type_of(layer) == kInt8 && !has_int4_weights(layer) &&
         has_one_weight_scale(layer) && is_above_rank<2>(layer) && !is_above_rank<4>(layer) &&
         layer.input(1).value.dim(1) % 4 == 0;
}

bool broadcasts_adjoint(Layer layer) {
  return layer.option("adj_x") != 0 && trailing(layer.input(0).value, -3) > 1 &&
         trailing(layer.input(1).value, -3) == 1;
}

bool keeps_matrix(Layer layer) {
  return has_permutation(layer, {0, 1}) && has_rows_and_columns(layer.input().value);
}

bool keeps_four_axes(Layer layer) {
  return has_permutation(layer, {0, 1, 2, 3}) && has_rows_and_columns(layer.input().value);
}

bool is_int8_above_rank_4(Layer layer) {
  return type_of(layer) == kInt8 && is_above_rank<4>(layer);
}

bool gathers_far(Layer layer) {
  const Expr input = layer.input().value;
  const bool swaps = (type_of(layer) == kInt8 && input.rank() == 2) ||
                     has_permutation(layer, {0, 1, 3, 2}) || has_permutation(layer, {0, 1, 2, 3});
  return swaps && (input.dim(-1) >= kBeyond16Bits || input.dim(-2) >= kBeyond16Bits ||
                   (std::min<int64_t>(input.dim(-2), 8) - 1) * input.dim(-1) >= kBeyond16Bits);
}

bool is_huge_matrix(Layer layer) {
  const Expr input = layer.input().value;
  return type_of(layer) == kInt8 && input.rank() == 2 &&
         std::max(input.dim(0), input.dim(1)) >= kBeyond16Bits;
}

bool broadcasts_column(Layer layer) {
  const auto is_column = [](const Expr& column, const Expr& other) {
    return trailing(column, -3) > 1 && trailing(column, -2) == 1 && trailing(column, -1) == 1 &&
           trailing(other, -2) > 1;
  };
  const Expr a = layer.input(0).value, b = layer.input(1).value;
  return type_of(layer) == kInt8 && (is_column(a, b) || is_column(b, a));
}

bool searches_floats_in_vectors(Layer layer) {
  const Expr input = layer.input().value;
  return type_of(layer) == kFloat32 && input.axis(layer.integers(1)[0]) == input.rank() - 1 &&
         input.dim(-1) >= 4;
}

bool has_one_int16_class(Layer layer) {
  return type_of(layer) == kInt16 && trailing(layer.result(), -1) == 1;
}

bool pads_five_axes(Layer layer) {
  return type_of(layer) == kInt8 && layer.result().rank() == 5 && layer.result().dim(0) > 1;
}

}  // namespace assay::formats::tflite::conditions
