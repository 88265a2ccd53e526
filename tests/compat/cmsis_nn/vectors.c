/* Passes one folder of vectors through every function that fits it, and compares the results.
 *
 * run_vectors.py compiles it for each folder, after a header that gives the folder's macros and
 * arrays their names without a prefix. That header also defines the kind of layer, the types In,
 * Out and Bias with their bits, and the expected values. */
#include <arm_nnfunctions.h>
#include <stdio.h>

enum { kGuard = 64, kFiller = 0x5A, kCount = sizeof expected / sizeof expected[0] };

static Out guarded[kGuard + kCount + kGuard];
static Out* const result = guarded + kGuard;
static const cmsis_nn_context scratch = {NULL, 0};
static int calls, failures;

static void judge(const char* call, arm_cmsis_nn_status status) {
  const char* fault = status != ARM_CMSIS_NN_SUCCESS ? assay_cmsis_nn_last_error() : NULL;
  if (fault == NULL && memcmp(result, expected, sizeof expected) != 0) fault = "wrong values";
  const unsigned char* bytes = (const unsigned char*)guarded;
  for (size_t i = 0; i < kGuard * sizeof(Out); ++i) {
    if (bytes[i] != kFiller || bytes[sizeof guarded - 1 - i] != kFiller) fault = "a stray write";
  }
  ++calls;
  if (fault == NULL) return;
  ++failures;
  printf("%s: %s\n", call, fault);
}

#define CHECK(call) (memset(guarded, kFiller, sizeof guarded), judge(#call, call))
#define PASTE(name, bits) name##bits
#define WITH_BITS(name, bits) PASTE(name, bits)
#define TYPED(name) WITH_BITS(name, IN_BITS)

#if defined(CONV) || defined(DEPTHWISE_CONV) || defined(TRANSPOSE_CONV) || defined(FULLY_CONNECTED)
#define WEIGHTED(function, bias)                                                              \
  CHECK(function(&scratch, &params, &scaling, &in, input, &filter, weights, &out, bias, &out, \
                 result))

static void with_bias(const Bias* bias);

/* An exported case has zeros for a bias that its model lacks. */
static void run(void) {
  const Bias* bias = biases;
  int is_zero = bias != NULL;
  for (int i = 0; i < OUT_CH && is_zero; ++i) is_zero = bias[i] == 0;
  with_bias(bias);
  if (is_zero) with_bias(NULL);
}
#endif

#if defined(CONV) || defined(DEPTHWISE_CONV) || defined(TRANSPOSE_CONV)
#define WINDOW                                                                                  \
  .input_offset = INPUT_OFFSET, .output_offset = OUTPUT_OFFSET, .stride = {STRIDE_X, STRIDE_Y}, \
  .padding = {PAD_X, PAD_Y}, .dilation = {DILATION_X, DILATION_Y},                              \
  .activation = {ACTIVATION_MIN, ACTIVATION_MAX}
#define SCALING {(int32_t*)output_mult, (int32_t*)output_shift}
static const cmsis_nn_dims in = {BATCH_SIZE, INPUT_H, INPUT_W, IN_CH};
static const cmsis_nn_dims out = {BATCH_SIZE, OUTPUT_H, OUTPUT_W, OUT_CH};
#endif

#if defined(CONV)
static void with_bias(const Bias* bias) {
  const cmsis_nn_conv_params params = {WINDOW};
  const cmsis_nn_per_channel_quant_params scaling = SCALING;
  const cmsis_nn_dims filter = {OUT_CH, FILTER_Y, FILTER_X, FILTER_CH};
#if IN_BITS == 16
  const cmsis_nn_bias_data typed = {bias, sizeof(Bias) == 4};
  WEIGHTED(arm_convolve_wrapper_s16, &typed);
  WEIGHTED(arm_convolve_s16, &typed);
#else
  const bool is_pointwise = FILTER_X * FILTER_Y == 1 && PAD_X + PAD_Y == 0 && FILTER_CH == IN_CH;
  const bool is_dense = is_pointwise && STRIDE_X * STRIDE_Y == 1;
  const bool is_row = INPUT_H == 1 && DILATION_X == 1 && STRIDE_X * IN_CH % 4 == 0;
#if SAYS_INT4 || WEIGHTS_LENGTH != OUT_CH * FILTER_Y * FILTER_X * FILTER_CH
  WEIGHTED(arm_convolve_wrapper_s4, bias);
  WEIGHTED(arm_convolve_s4, bias);
  if (FILTER_X * FILTER_Y * IN_CH % 2 == 0) WEIGHTED(arm_convolve_even_s4, bias);
  if (is_pointwise) WEIGHTED(arm_convolve_1x1_s4, bias);
  if (is_dense) WEIGHTED(arm_convolve_1x1_s4_fast, bias);
  if (is_row) WEIGHTED(arm_convolve_1_x_n_s4, bias);
#else
  WEIGHTED(arm_convolve_wrapper_s8, bias);
  CHECK(arm_convolve_s8(&scratch, &params, &scaling, &in, input, &filter, weights, &out, bias, NULL,
                        &out, result));
  if (is_pointwise) WEIGHTED(arm_convolve_1x1_s8, bias);
  if (is_dense) WEIGHTED(arm_convolve_1x1_s8_fast, bias);
  if (is_row) WEIGHTED(arm_convolve_1_x_n_s8, bias);
#endif
#endif
}

#elif defined(DEPTHWISE_CONV)
static void with_bias(const Bias* bias) {
  const cmsis_nn_dw_conv_params params = {WINDOW, .ch_mult = CH_MULT};
  const cmsis_nn_per_channel_quant_params scaling = SCALING;
  const cmsis_nn_dims filter = {1, FILTER_Y, FILTER_X, OUT_CH};
  const bool is_plain = CH_MULT == 1 && BATCH_SIZE == 1 && DILATION_X * DILATION_Y == 1;
#if IN_BITS == 16
  WEIGHTED(arm_depthwise_conv_wrapper_s16, bias);
  WEIGHTED(arm_depthwise_conv_s16, bias);
  if (is_plain && FILTER_X * FILTER_Y < 512) WEIGHTED(arm_depthwise_conv_fast_s16, bias);
#elif SAYS_INT4 || WEIGHTS_LENGTH != OUT_CH * FILTER_Y * FILTER_X
  WEIGHTED(arm_depthwise_conv_wrapper_s4, bias);
  WEIGHTED(arm_depthwise_conv_s4, bias);
  if (is_plain) WEIGHTED(arm_depthwise_conv_s4_opt, bias);
#else
  WEIGHTED(arm_depthwise_conv_wrapper_s8, bias);
  WEIGHTED(arm_depthwise_conv_s8, bias);
  if (is_plain) WEIGHTED(arm_depthwise_conv_s8_opt, bias);
  if (is_plain && FILTER_X == 3 && FILTER_Y == 3 && PAD_X <= 1)
    WEIGHTED(arm_depthwise_conv_3x3_s8, bias);
#endif
}

#elif defined(TRANSPOSE_CONV)
static void with_bias(const Bias* bias) {
  const cmsis_nn_transpose_conv_params params = {
      WINDOW, .padding_offsets = {PAD_X_WITH_OFFSET, PAD_Y_WITH_OFFSET}};
  const cmsis_nn_per_channel_quant_params scaling = SCALING;
  const cmsis_nn_dims filter = {OUT_CH, FILTER_Y, FILTER_X, IN_CH};
  CHECK(arm_transpose_conv_wrapper_s8(&scratch, &scratch, &params, &scaling, &in, input, &filter,
                                      weights, &out, bias, &out, result));
  CHECK(arm_transpose_conv_s8(&scratch, &scratch, &params, &scaling, &in, input, &filter, weights,
                              &out, bias, &out, result));
}

#elif defined(FULLY_CONNECTED)
static void with_bias(const Bias* bias) {
  const cmsis_nn_fc_params params = {
      INPUT_OFFSET, FILTER_OFFSET, OUTPUT_OFFSET, {ACTIVATION_MIN, ACTIVATION_MAX}};
  const cmsis_nn_dims in = {BATCH_SIZE, 1, 1, ACCUMULATION_DEPTH}, out = {BATCH_SIZE, 1, 1, OUT_CH};
  const cmsis_nn_dims filter = {ACCUMULATION_DEPTH, 1, 1, OUT_CH};
#ifdef output_shift
  const cmsis_nn_per_channel_quant_params scaling = {(int32_t*)output_mult, (int32_t*)output_shift};
  const cmsis_nn_quant_params either = {scaling.multiplier, scaling.shift, 1};
  WEIGHTED(arm_fully_connected_per_channel_s8, bias);
#else
  cmsis_nn_per_tensor_quant_params scaling = {OUTPUT_MULTIPLIER, OUTPUT_SHIFT};
#if IN_BITS == 16
  WEIGHTED(arm_fully_connected_s16, bias);
#elif SAYS_INT4 || WEIGHTS_LENGTH != OUT_CH * ACCUMULATION_DEPTH
  WEIGHTED(arm_fully_connected_s4, bias);
#else
  const cmsis_nn_quant_params either = {&scaling.multiplier, &scaling.shift, 0};
  WEIGHTED(arm_fully_connected_s8, bias);
#endif
#endif
#if IN_BITS == 8 && !SAYS_INT4 && WEIGHTS_LENGTH == OUT_CH * ACCUMULATION_DEPTH
  CHECK(arm_fully_connected_wrapper_s8(&scratch, &params, &either, &in, input, &filter, weights,
                                       &out, bias, &out, result));
#endif
}

#elif defined(BATCH_MATMUL)
static void run(void) {
  const cmsis_nn_bmm_params params = {
      ADJ_X, ADJ_Y, {LHS_OFFSET, RHS_OFFSET, OUTPUT_OFFSET, {ACTIVATION_MIN, ACTIVATION_MAX}}};
  const cmsis_nn_per_tensor_quant_params scaling = {OUTPUT_MULTIPLIER, OUTPUT_SHIFT};
  const int32_t depth = ADJ_X ? LHS_ROWS : LHS_COLS;
  const cmsis_nn_dims left = {LHS_BATCH, LHS_HEIGHT, OUTPUT_ROWS, depth};
  const cmsis_nn_dims right = {RHS_BATCH, RHS_HEIGHT, OUTPUT_COLS, depth};
  const cmsis_nn_dims out = {OUTPUT_BATCH, OUTPUT_HEIGHT, OUTPUT_ROWS, OUTPUT_COLS};
  CHECK(TYPED(arm_batch_matmul_s)(&scratch, &params, &scaling, &left,
                                  ADJ_X ? lhs_transposed_tensor : lhs_input_tensor, &right,
                                  ADJ_Y ? rhs_input_tensor : rhs_transposed_tensor, &out, result));
}

#elif defined(MAX_POOL) || defined(AVG_POOL)
static void run(void) {
  const cmsis_nn_pool_params params = {
      {STRIDE_W, STRIDE_H}, {PADDING_W, PADDING_H}, {ACTIVATION_MIN, ACTIVATION_MAX}};
  const cmsis_nn_dims in = {BATCH_SIZE, INPUT_H, INPUT_W, INPUT_C},
                      filter = {0, FILTER_H, FILTER_W, 0};
  const cmsis_nn_dims out = {BATCH_SIZE, OUTPUT_H, OUTPUT_W, OUTPUT_C};
#ifdef MAX_POOL
  CHECK(TYPED(arm_max_pool_s)(&scratch, &params, &in, input, &filter, &out, result));
#else
  CHECK(TYPED(arm_avgpool_s)(&scratch, &params, &in, input, &filter, &out, result));
#endif
}

#elif defined(ADD)
static void run(void) {
  CHECK(TYPED(arm_elementwise_add_s)(input1, input2, INPUT1_OFFSET, INPUT1_MULT, INPUT1_SHIFT,
                                     INPUT2_OFFSET, INPUT2_MULT, INPUT2_SHIFT, LEFT_SHIFT, result,
                                     OUTPUT_OFFSET, OUTPUT_MULT, OUTPUT_SHIFT, ACTIVATION_MIN,
                                     ACTIVATION_MAX, DST_SIZE));
}

#elif defined(MUL)
static void run(void) {
  CHECK(TYPED(arm_elementwise_mul_s)(input1, input2, INPUT1_OFFSET, INPUT2_OFFSET, result,
                                     OUTPUT_OFFSET, OUTPUT_MULT, OUTPUT_SHIFT, ACTIVATION_MIN,
                                     ACTIVATION_MAX, DST_SIZE));
}

#elif defined(MAXIMUM) || defined(MINIMUM)
static void run(void) {
  const cmsis_nn_dims a = {BATCH_1, HEIGHT_1, WIDTH_1, CHANNEL_1},
                      b = {BATCH_2, HEIGHT_2, WIDTH_2, CHANNEL_2};
  const cmsis_nn_dims out = {OUTPUT_BATCH, OUTPUT_HEIGHT, OUTPUT_WIDTH, OUTPUT_CHANNEL};
#ifdef MAXIMUM
  CHECK(arm_maximum_s8(&scratch, input_tensor_1, &a, input_tensor_2, &b, result, &out));
#else
  CHECK(arm_minimum_s8(&scratch, input_tensor_1, &a, input_tensor_2, &b, result, &out));
#endif
}

#elif defined(PADDING_LAYER)
static void run(void) {
  const cmsis_nn_dims in = {INPUT_N, INPUT_H, INPUT_W, INPUT_C};
  const cmsis_nn_dims before = {PRE_PAD_N, PRE_PAD_H, PRE_PAD_W, PRE_PAD_C};
  const cmsis_nn_dims after = {POST_PAD_N, POST_PAD_H, POST_PAD_W, POST_PAD_C};
  CHECK(arm_pad_s8(input, result, PAD_VALUE, &in, &before, &after));
}

#elif defined(TRANSPOSE)
static void run(void) {
  const int32_t from[4] = IN_DIM, to[4] = OUT_DIM;
  const uint32_t order[] = PERM;
  const cmsis_nn_dims in = {from[0], from[1], from[2], from[3]}, out = {to[0], to[1], to[2], to[3]};
  const cmsis_nn_transpose_params params = {PERM_SIZE, order};
  CHECK(arm_transpose_s8(input, result, &in, &out, &params));
}

#elif defined(SOFTMAX) && IN_BITS == 16
#include "exp_lut_data.h"
#include "one_by_one_lut_data.h"

static void run(void) {
  const cmsis_nn_softmax_lut_s16 tables = {softmax_s16_exp_lut, softmax_s16_one_by_one_lut};
  CHECK(arm_softmax_s16(input, NUM_ROWS, ROW_SIZE, INPUT_MULT, INPUT_LEFT_SHIFT, &tables, result));
}

#elif defined(SOFTMAX)
#if OUT_BITS == 16
#define SOFTMAX_FUNCTION arm_softmax_s8_s16
#else
#define SOFTMAX_FUNCTION arm_softmax_s8
#endif

static void run(void) {
  CHECK(
      (SOFTMAX_FUNCTION(input, NUM_ROWS, ROW_SIZE, INPUT_MULT, INPUT_LEFT_SHIFT, DIFF_MIN, result),
       ARM_CMSIS_NN_SUCCESS));
}

#elif defined(SVDF)
static arm_cmsis_nn_status all_steps(void) {
  const cmsis_nn_svdf_params params = {RANK,
                                       INPUT_OFFSET,
                                       OUTPUT_OFFSET,
                                       {IN_ACTIVATION_MIN, IN_ACTIVATION_MAX},
                                       {ACTIVATION_MIN, ACTIVATION_MAX}};
  const cmsis_nn_per_tensor_quant_params first = {MULTIPLIER_IN, SHIFT_1},
                                         second = {MULTIPLIER_OUT, SHIFT_2};
  const cmsis_nn_dims in = {BATCH_SIZE, INPUT_SIZE, 0, 0}, features = {FEATURE_BATCHES, 0, 0, 0},
                      time = {0, TIME_BATCHES, 0, 0};
  State memory[sizeof state / sizeof state[0]];
  memcpy(memory, state, sizeof state);
  arm_cmsis_nn_status status = ARM_CMSIS_NN_SUCCESS;
  for (size_t at = 0; at < sizeof input_sequence && status == ARM_CMSIS_NN_SUCCESS;
       at += BATCH_SIZE * INPUT_SIZE) {
#if STATE_BITS == 8
    status = arm_svdf_s8(&scratch, &scratch, &scratch, &params, &first, &second, &in,
                         input_sequence + at, NULL, memory, &features, weights_feature, &time,
                         weights_time, NULL, biases, NULL, result);
#else
    status = arm_svdf_state_s16_s8(&scratch, &scratch, &params, &first, &second, &in,
                                   input_sequence + at, NULL, memory, &features, weights_feature,
                                   &time, weights_time, NULL, biases, NULL, result);
#endif
  }
  return status;
}

static void run(void) { CHECK(all_steps()); }

#elif defined(LSTM)
static const Bias* effective(Bias* sums, int32_t columns, const int8_t* rows, int32_t offset,
                             const Bias* bias) {
#if IN_BITS == 8
  arm_vector_sum_s8(sums, columns, HIDDEN_SIZE, rows, offset, 0, bias);
#else
  arm_vector_sum_s8_s64(sums, columns, HIDDEN_SIZE, rows, offset, bias);
#endif
  return sums;
}

#define GATE(index, name, NAME, function)                                                          \
  {NAME##_GATE_INPUT_MULTIPLIER,                                                                   \
   NAME##_GATE_INPUT_SHIFT,                                                                        \
   name##_gate_input_weights,                                                                      \
   effective(sums[index][0], INPUT_SIZE, name##_gate_input_weights, INPUT_ZERO_POINT,              \
             name##_gate_bias),                                                                    \
   NAME##_GATE_HIDDEN_MULTIPLIER,                                                                  \
   NAME##_GATE_HIDDEN_SHIFT,                                                                       \
   name##_gate_hidden_weights,                                                                     \
   effective(sums[index][1], HIDDEN_SIZE, name##_gate_hidden_weights, -(OUTPUT_ZERO_POINT), NULL), \
   name##_gate_bias,                                                                               \
   function}

static void run(void) {
  static Bias sums[4][2][HIDDEN_SIZE];
  const cmsis_nn_lstm_params params = {TIME_MAJOR,
                                       BATCH_SIZE,
                                       TIME_STEPS,
                                       INPUT_SIZE,
                                       HIDDEN_SIZE,
                                       INPUT_ZERO_POINT,
                                       FORGET_TO_CELL_MULTIPLIER,
                                       FORGET_TO_CELL_SHIFT,
                                       INPUT_TO_CELL_MULTIPLIER,
                                       INPUT_TO_CELL_SHIFT,
                                       CELL_CLIP,
                                       CELL_SCALE_POWER,
                                       OUTPUT_MULTIPLIER,
                                       OUTPUT_SHIFT,
                                       OUTPUT_ZERO_POINT,
                                       GATE(0, forget, FORGET, ARM_SIGMOID),
                                       GATE(1, input, INPUT, ARM_SIGMOID),
                                       GATE(2, cell, CELL, ARM_TANH),
                                       GATE(3, output, OUTPUT, ARM_SIGMOID)};
  int16_t cell[BATCH_SIZE * HIDDEN_SIZE] = {0};
  Out hidden[BATCH_SIZE * HIDDEN_SIZE];
  for (int i = 0; i < BATCH_SIZE * HIDDEN_SIZE; ++i) hidden[i] = OUTPUT_ZERO_POINT;
  cmsis_nn_lstm_context carried = {NULL, NULL, cell, hidden}, fresh = {NULL, NULL, cell, NULL};
  for (int earlier = 1; earlier < RUNS; ++earlier)
    TYPED(arm_lstm_unidirectional_s)(input, result, &params, &carried);
  CHECK(TYPED(arm_lstm_unidirectional_s)(input, result, &params, &carried));
  if (RUNS == 1) CHECK(TYPED(arm_lstm_unidirectional_s)(input, result, &params, &fresh));
}
#endif

int main(void) {
  (void)scratch;
  run();
  return calls > 0 && failures == 0 ? 0 : 1;
}
