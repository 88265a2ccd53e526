/* The only file that knows the library. It is written for CMSIS-NN's commit 99f736a6.
 *
 * For a fork or another version, change the calls that no longer compile. For a function that your
 * library lacks, remove its line from assay_call(): Assay then counts those cases as skipped. */
#include "arm_nnfunctions.h"
#include "runner.h"

typedef const assay_layer* layer;
typedef void* const* buffers;

static cmsis_nn_dims dims_of(assay_dims given) {
  const cmsis_nn_dims dims = {given.n, given.h, given.w, given.c};
  return dims;
}

static cmsis_nn_context scratch(int32_t bytes) {
  const cmsis_nn_context context = {assay_scratch(bytes), bytes};
  return context;
}

static int32_t multiplier(buffers b, int index) { return ((int32_t*)b[ASSAY_MULTIPLIERS])[index]; }
static int32_t shift(buffers b, int index) { return ((int32_t*)b[ASSAY_SHIFTS])[index]; }

#define DIMS \
  const cmsis_nn_dims in = dims_of(l->input), filter = dims_of(l->filter), out = dims_of(l->output)
#define WINDOW                                                                         \
  .input_offset = l->input_offset, .output_offset = l->output_offset,                  \
  .stride = {l->stride_w, l->stride_h}, .padding = {l->pad_before.w, l->pad_before.h}, \
  .dilation = {l->dilation_w, l->dilation_h}, .activation = {l->min, l->max}
#define PER_CHANNEL {b[ASSAY_MULTIPLIERS], b[ASSAY_SHIFTS]}
#define PER_TENSOR(index) {multiplier(b, index), shift(b, index)}
#define DENSE                                                               \
  {                                                                         \
    l->input_offset, l->filter_offset, l->output_offset, { l->min, l->max } \
  }
/* The arguments that all layers with weights end in. */
#define OPERANDS(bias)                                                                          \
  &in, b[ASSAY_INPUT], &filter, b[ASSAY_WEIGHTS], &(cmsis_nn_dims){1, 1, 1, out.c}, bias, &out, \
      b[ASSAY_OUTPUT]
#define SLIDE(function, bias)                                                  \
  (context = scratch(function##_get_buffer_size(&params, &in, &filter, &out)), \
   function(&context, &params, &scaling, OPERANDS(bias)))

static int32_t convolution(layer l, buffers b) {
  DIMS;
  const cmsis_nn_conv_params params = {WINDOW};
  const cmsis_nn_per_channel_quant_params scaling = PER_CHANNEL;
  const cmsis_nn_bias_data typed_bias = {b[ASSAY_BIAS], l->has_int32_bias != 0};
  cmsis_nn_context context;
  if (l->function == ASSAY_CONV_S4) return SLIDE(arm_convolve_wrapper_s4, b[ASSAY_BIAS]);
  if (l->function == ASSAY_CONV_S16) return SLIDE(arm_convolve_wrapper_s16, &typed_bias);
  return SLIDE(arm_convolve_wrapper_s8, b[ASSAY_BIAS]);
}

static int32_t depthwise(layer l, buffers b) {
  DIMS;
  const cmsis_nn_dw_conv_params params = {WINDOW, .ch_mult = out.c / in.c};
  const cmsis_nn_per_channel_quant_params scaling = PER_CHANNEL;
  cmsis_nn_context context;
  if (l->function == ASSAY_DEPTHWISE_S4) return SLIDE(arm_depthwise_conv_wrapper_s4, b[ASSAY_BIAS]);
  if (l->function == ASSAY_DEPTHWISE_S16)
    return SLIDE(arm_depthwise_conv_wrapper_s16, b[ASSAY_BIAS]);
  return SLIDE(arm_depthwise_conv_wrapper_s8, b[ASSAY_BIAS]);
}

static int32_t transposed_convolution(layer l, buffers b) {
  DIMS;
  const cmsis_nn_transpose_conv_params params = {
      WINDOW,
      .padding_offsets = {l->pad_after.w - l->pad_before.w, l->pad_after.h - l->pad_before.h}};
  const cmsis_nn_per_channel_quant_params scaling = PER_CHANNEL;
  const cmsis_nn_context reversed =
      scratch(arm_transpose_conv_s8_get_reverse_conv_buffer_size(&params, &in, &filter));
  const cmsis_nn_context context =
      scratch(arm_transpose_conv_s8_get_buffer_size(&params, &in, &filter, &out));
  return arm_transpose_conv_wrapper_s8(&context, &reversed, &params, &scaling,
                                       OPERANDS(b[ASSAY_BIAS]));
}

static int32_t fully_connected(layer l, buffers b) {
  DIMS;
  const cmsis_nn_fc_params params = DENSE;
  const cmsis_nn_per_tensor_quant_params scaling = PER_TENSOR(0);
  if (l->function == ASSAY_FULLY_CONNECTED_S4) {
    const cmsis_nn_context context = scratch(0);
    return arm_fully_connected_s4(&context, &params, &scaling, OPERANDS(b[ASSAY_BIAS]));
  }
  if (l->function == ASSAY_FULLY_CONNECTED_S16) {
    const cmsis_nn_context context = scratch(arm_fully_connected_s16_get_buffer_size(&filter));
    return arm_fully_connected_s16(&context, &params, &scaling, OPERANDS(b[ASSAY_BIAS]));
  }
  /* A build that asks for a buffer wants the sums of the weights in it. */
  const cmsis_nn_context sums = scratch(arm_fully_connected_s8_get_buffer_size(&filter));
  if (sums.size > 0) {
    arm_vector_sum_s8(sums.buf, filter.n, out.c, b[ASSAY_WEIGHTS], l->input_offset,
                      l->filter_offset, b[ASSAY_BIAS]);
  }
  const cmsis_nn_quant_params either = {b[ASSAY_MULTIPLIERS], b[ASSAY_SHIFTS],
                                        l->bytes[ASSAY_SHIFTS] > sizeof(int32_t)};
  return arm_fully_connected_wrapper_s8(&sums, &params, &either, OPERANDS(b[ASSAY_BIAS]));
}

static int32_t batch_matmul(layer l, buffers b) {
  DIMS;
  const cmsis_nn_bmm_params params = {0, 0, DENSE};
  const cmsis_nn_per_tensor_quant_params scaling = PER_TENSOR(0);
  const int is_s8 = l->function == ASSAY_BATCH_MATMUL_S8;
  const cmsis_nn_context context = scratch(is_s8 ? arm_fully_connected_s8_get_buffer_size(&out)
                                                 : arm_fully_connected_s16_get_buffer_size(&out));
#define MULTIPLY(function)                                                                    \
  function(&context, &params, &scaling, &in, b[ASSAY_INPUT], &filter, b[ASSAY_WEIGHTS], &out, \
           b[ASSAY_OUTPUT])
  return is_s8 ? MULTIPLY(arm_batch_matmul_s8) : MULTIPLY(arm_batch_matmul_s16);
}

static int32_t pool(layer l, buffers b) {
  DIMS;
  const cmsis_nn_pool_params params = {
      {l->stride_w, l->stride_h}, {l->pad_before.w, l->pad_before.h}, {l->min, l->max}};
  cmsis_nn_context context;
#define POOL(function, bytes) \
  (context = scratch(bytes),  \
   function(&context, &params, &in, b[ASSAY_INPUT], &filter, &out, b[ASSAY_OUTPUT]))
  if (l->function == ASSAY_MAX_POOL_S8) return POOL(arm_max_pool_s8, 0);
  if (l->function == ASSAY_MAX_POOL_S16) return POOL(arm_max_pool_s16, 0);
  if (l->function == ASSAY_AVERAGE_POOL_S8) {
    return POOL(arm_avgpool_s8, arm_avgpool_s8_get_buffer_size(out.w, in.c));
  }
  return POOL(arm_avgpool_s16, arm_avgpool_s16_get_buffer_size(out.w, in.c));
}

static int32_t count_of(assay_dims dims) { return dims.n * dims.h * dims.w * dims.c; }

#define ADD(function)                                                                        \
  function(b[ASSAY_INPUT], b[ASSAY_WEIGHTS], l->input_offset, multiplier(b, 0), shift(b, 0), \
           l->filter_offset, multiplier(b, 1), shift(b, 1), l->left_shift, b[ASSAY_OUTPUT],  \
           l->output_offset, multiplier(b, 2), shift(b, 2), l->min, l->max, count_of(l->output))
#define MUL(function)                                                                            \
  function(b[ASSAY_INPUT], b[ASSAY_WEIGHTS], l->input_offset, l->filter_offset, b[ASSAY_OUTPUT], \
           l->output_offset, multiplier(b, 0), shift(b, 0), l->min, l->max, count_of(l->output))

static int32_t extremum(layer l, buffers b) {
  DIMS;
  const cmsis_nn_context context = scratch(0);
  return (l->function == ASSAY_MAXIMUM_S8 ? arm_maximum_s8 : arm_minimum_s8)(
      &context, b[ASSAY_INPUT], &in, b[ASSAY_WEIGHTS], &filter, b[ASSAY_OUTPUT], &out);
}

static int32_t pad(layer l, buffers b) {
  const cmsis_nn_dims in = dims_of(l->input), before = dims_of(l->pad_before),
                      after = dims_of(l->pad_after);
  return arm_pad_s8(b[ASSAY_INPUT], b[ASSAY_OUTPUT], (int8_t)l->pad_value, &in, &before, &after);
}

static int32_t transpose(layer l, buffers b) {
  const cmsis_nn_dims in = dims_of(l->input), out = dims_of(l->output);
  const cmsis_nn_transpose_params params = {l->rank, l->permutation};
  return arm_transpose_s8(b[ASSAY_INPUT], b[ASSAY_OUTPUT], &in, &out, &params);
}

static void place(layer l, const int8_t* part, assay_dims size, int32_t offset, int8_t* output) {
  const uint16_t x = size.c, y = size.w, z = size.h, w = size.n;
  if (l->axis == 0) arm_concatenation_s8_w(part, x, y, z, w, output, offset);
  if (l->axis == 1) arm_concatenation_s8_z(part, x, y, z, w, output, l->output.h, offset);
  if (l->axis == 2) arm_concatenation_s8_y(part, x, y, z, w, output, l->output.w, offset);
  if (l->axis == 3) arm_concatenation_s8_x(part, x, y, z, w, output, l->output.c, offset);
}

static int32_t concatenation(layer l, buffers b) {
  const int32_t first[] = {l->input.n, l->input.h, l->input.w, l->input.c};
  place(l, b[ASSAY_INPUT], l->input, 0, b[ASSAY_OUTPUT]);
  place(l, b[ASSAY_WEIGHTS], l->filter, first[l->axis], b[ASSAY_OUTPUT]);
  return 0;
}

/* The input is [n, c]. */
#define SOFTMAX(function, last)                                                         \
  function(b[ASSAY_INPUT], l->input.n, l->input.c, multiplier(b, 0), shift(b, 0), last, \
           b[ASSAY_OUTPUT])

static int32_t softmax_s16(layer l, buffers b) {
  const cmsis_nn_softmax_lut_s16 tables = {b[ASSAY_WEIGHTS], b[ASSAY_MORE_WEIGHTS]};
  return SOFTMAX(arm_softmax_s16, &tables);
}

/* The input is [n, h], and there are filter.n filters that each remember filter.w steps. */
static int32_t svdf(layer l, buffers b) {
  DIMS;
  const int32_t most = l->function == ASSAY_SVDF_S8 ? INT8_MAX : INT16_MAX;
  const cmsis_nn_svdf_params params = {
      l->rank, -l->input_offset, l->output_offset, {-most - 1, most}, {l->min, l->max}};
  const cmsis_nn_per_tensor_quant_params to_state = PER_TENSOR(0), to_output = PER_TENSOR(1);
  const cmsis_nn_dims state = {in.n, 1, 1, filter.n * filter.w}, time = {filter.n, filter.w, 1, 1};
  const cmsis_nn_context features = scratch(4 * in.n * filter.n), units = scratch(4 * in.n * out.h);
#define SVDF_OPERANDS                                                                             \
  &features, &units, &params, &to_state, &to_output, &in, b[ASSAY_INPUT], &state, b[ASSAY_STATE], \
      &filter, b[ASSAY_WEIGHTS], &time, b[ASSAY_MORE_WEIGHTS], &(cmsis_nn_dims){out.h, 1, 1, 1},  \
      b[ASSAY_BIAS], &out, b[ASSAY_OUTPUT]
  if (l->function == ASSAY_SVDF_STATE_S16) return arm_svdf_state_s16_s8(SVDF_OPERANDS);
  const cmsis_nn_context sums = scratch(arm_svdf_s8_get_buffer_size(&filter));
  if (sums.size > 0) {
    arm_vector_sum_s8(sums.buf, in.h, filter.n, b[ASSAY_WEIGHTS], l->input_offset, 0, NULL);
  }
  return arm_svdf_s8(&sums, SVDF_OPERANDS);
}

static const void* effective_bias(layer l, const int8_t* weights, int32_t columns, int32_t offset,
                                  const void* bias) {
  const int32_t rows = l->output.c;
  void* sums = assay_scratch((int32_t)l->bytes[ASSAY_BIAS] / 4);
  if (l->function == ASSAY_LSTM_S8) {
    arm_vector_sum_s8(sums, columns, rows, weights, offset, 0, bias);
  } else {
    arm_vector_sum_s8_s64(sums, columns, rows, weights, offset, bias);
  }
  return sums;
}

/* Each buffer holds the input, forget, cell and output gates in turn. */
static cmsis_nn_lstm_gate gate(layer l, buffers b, int index) {
#define PART(buffer) ((const int8_t*)b[buffer] + l->bytes[buffer] / 4 * index)
  const cmsis_nn_lstm_gate result = {
      multiplier(b, index),
      shift(b, index),
      PART(ASSAY_WEIGHTS),
      effective_bias(l, PART(ASSAY_WEIGHTS), l->input.c, l->input_offset, PART(ASSAY_BIAS)),
      multiplier(b, 4 + index),
      shift(b, 4 + index),
      PART(ASSAY_MORE_WEIGHTS),
      effective_bias(l, PART(ASSAY_MORE_WEIGHTS), l->output.c, -l->output_offset, NULL),
      PART(ASSAY_BIAS),
      index == 2 ? ARM_TANH : ARM_SIGMOID};
  return result;
}

/* The input has a batch of n, h time steps and c features. */
static int32_t lstm(layer l, buffers b) {
  const cmsis_nn_lstm_params params = {.time_major = l->time_major,
                                       .batch_size = l->input.n,
                                       .time_steps = l->input.h,
                                       .input_size = l->input.c,
                                       .hidden_size = l->output.c,
                                       .input_offset = l->input_offset,
                                       .forget_to_cell_multiplier = multiplier(b, 8),
                                       .forget_to_cell_shift = shift(b, 8),
                                       .input_to_cell_multiplier = multiplier(b, 9),
                                       .input_to_cell_shift = shift(b, 9),
                                       .cell_clip = l->cell_clip,
                                       .cell_scale_power = l->cell_scale_power,
                                       .output_multiplier = multiplier(b, 10),
                                       .output_shift = shift(b, 10),
                                       .output_offset = l->output_offset,
                                       .input_gate = gate(l, b, 0),
                                       .forget_gate = gate(l, b, 1),
                                       .cell_gate = gate(l, b, 2),
                                       .output_gate = gate(l, b, 3)};
  const int32_t bytes = (int32_t)l->bytes[ASSAY_CELL];
  cmsis_nn_lstm_context state = {assay_scratch(bytes), assay_scratch(bytes), b[ASSAY_CELL],
                                 b[ASSAY_STATE]};
  return l->function == ASSAY_LSTM_S8
             ? arm_lstm_unidirectional_s8(b[ASSAY_INPUT], b[ASSAY_OUTPUT], &params, &state)
             : arm_lstm_unidirectional_s16(b[ASSAY_INPUT], b[ASSAY_OUTPUT], &params, &state);
}

int32_t assay_call(layer l, void* const b[ASSAY_BUFFERS]) {
  switch (l->function) {
    case ASSAY_CONV_S8:
    case ASSAY_CONV_S4:
    case ASSAY_CONV_S16:
      return convolution(l, b);
    case ASSAY_DEPTHWISE_S8:
    case ASSAY_DEPTHWISE_S4:
    case ASSAY_DEPTHWISE_S16:
      return depthwise(l, b);
    case ASSAY_TRANSPOSE_CONV_S8:
      return transposed_convolution(l, b);
    case ASSAY_FULLY_CONNECTED_S8:
    case ASSAY_FULLY_CONNECTED_S4:
    case ASSAY_FULLY_CONNECTED_S16:
      return fully_connected(l, b);
    case ASSAY_BATCH_MATMUL_S8:
    case ASSAY_BATCH_MATMUL_S16:
      return batch_matmul(l, b);
    case ASSAY_AVERAGE_POOL_S8:
    case ASSAY_AVERAGE_POOL_S16:
    case ASSAY_MAX_POOL_S8:
    case ASSAY_MAX_POOL_S16:
      return pool(l, b);
    case ASSAY_ADD_S8:
      return ADD(arm_elementwise_add_s8);
    case ASSAY_ADD_S16:
      return ADD(arm_elementwise_add_s16);
    case ASSAY_MUL_S8:
      return MUL(arm_elementwise_mul_s8);
    case ASSAY_MUL_S16:
      return MUL(arm_elementwise_mul_s16);
    case ASSAY_MAXIMUM_S8:
    case ASSAY_MINIMUM_S8:
      return extremum(l, b);
    case ASSAY_PAD_S8:
      return pad(l, b);
    case ASSAY_TRANSPOSE_S8:
      return transpose(l, b);
    case ASSAY_RESHAPE_S8:
      arm_reshape_s8(b[ASSAY_INPUT], b[ASSAY_OUTPUT], l->bytes[ASSAY_OUTPUT]);
      return 0;
    case ASSAY_CONCATENATION_S8:
      return concatenation(l, b);
    case ASSAY_SOFTMAX_S8:
      SOFTMAX(arm_softmax_s8, l->diff_min);
      return 0;
    case ASSAY_SOFTMAX_S8_S16:
      SOFTMAX(arm_softmax_s8_s16, l->diff_min);
      return 0;
    case ASSAY_SOFTMAX_S16:
      return softmax_s16(l, b);
    case ASSAY_SVDF_S8:
    case ASSAY_SVDF_STATE_S16:
      return svdf(l, b);
    case ASSAY_LSTM_S8:
    case ASSAY_LSTM_S16:
      return lstm(l, b);
    default:
      return ASSAY_LACKS_FUNCTION;
  }
}
