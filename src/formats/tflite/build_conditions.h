// The tests of the rows in builds.cc, which states each in words.
#pragma once

#include "formats/tflite/layer.h"

namespace assay::formats::tflite::conditions {

using Layer = const LayerLowering&;

bool is_quantized(Layer layer);
bool has_one_weight_scale(Layer layer);
bool is_unbiased_int16(Layer layer);
bool is_unbiased(Layer layer);
bool has_quantized_activation(Layer layer);
bool has_int8_state(Layer layer);

template <int kRank>
bool is_above_rank(Layer layer) {
  return layer.result().rank() > kRank;
}

// CONV_2D and DEPTHWISE_CONV_2D.
bool has_unknown_groups(Layer layer);
bool has_unbiased_groups(Layer layer);
bool is_refused_row(Layer layer);
bool has_wrong_row_edge(Layer layer);
bool has_wrong_int4_row_edge(Layer layer);
bool leaves_int4_positions(Layer layer);
bool has_deep_odd_tail(Layer layer);
bool overflows_last_position(Layer layer);
bool is_huge_convolution(Layer layer);
bool reaches_far(Layer layer);
bool has_unbiased_blocks(Layer layer);
bool has_odd_int4_channels(Layer layer);

// TRANSPOSE_CONV.
bool cuts_part_of_stride(Layer layer);
bool cuts_all_strides(Layer layer);
bool has_other_output_size(Layer layer);
bool has_wide_stride(Layer layer);

// FULLY_CONNECTED and BATCH_MATMUL.
bool has_int32_bias_on_int16(Layer layer);
bool has_channel_scales_on_int16(Layer layer);
bool has_unusual_rank(Layer layer);
bool is_dense_as_convolution(Layer layer);
bool broadcasts_adjoint(Layer layer);

// TRANSPOSE.
bool keeps_matrix(Layer layer);
bool keeps_four_axes(Layer layer);
bool is_int8_above_rank_4(Layer layer);
bool gathers_far(Layer layer);
bool is_huge_matrix(Layer layer);

bool broadcasts_column(Layer layer);
bool searches_floats_in_vectors(Layer layer);
bool has_one_int16_class(Layer layer);
bool pads_five_axes(Layer layer);

}  // namespace assay::formats::tflite::conditions
