/* The structs of CMSIS-NN's integer API, with its names and layouts.
 *
 * An offset is added to the stored values. So that of an input or of weights is the negated zero
 * point, and that of an output the zero point itself. A multiplier m and a shift s stand for the
 * real factor m * 2^(s - 31). */
#ifndef ASSAY_ARM_NN_TYPES_H
#define ASSAY_ARM_NN_TYPES_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  ARM_CMSIS_NN_SUCCESS = 0,
  ARM_CMSIS_NN_ARG_ERROR = -1,     /* An argument cannot work. */
  ARM_CMSIS_NN_NO_IMPL_ERROR = -2, /* The arguments ask for what the library lacks. */
  ARM_CMSIS_NN_FAILURE = -3        /* Memory ran out. */
} arm_cmsis_nn_status;

typedef enum { ARM_SIGMOID = 0, ARM_TANH = 1 } arm_nn_activation_type;

/* Scratch memory. Assay has its own, and never touches this. */
typedef struct {
  void* buf;
  int32_t size;
} cmsis_nn_context;

/* Batch, height, width and channels, unless a function says otherwise. */
typedef struct {
  int32_t n;
  int32_t h;
  int32_t w;
  int32_t c;
} cmsis_nn_dims;

/* Mind that the width comes first. */
typedef struct {
  int32_t w;
  int32_t h;
} cmsis_nn_tile;

/* What results are clamped to. */
typedef struct {
  int32_t min;
  int32_t max;
} cmsis_nn_activation;

typedef struct {
  const void* data;
  const bool is_int32_bias; /* Else int64. It decides the rounding, even if `data` is NULL. */
} cmsis_nn_bias_data;

typedef struct {
  int32_t multiplier;
  int32_t shift;
} cmsis_nn_per_tensor_quant_params;

/* One of each for every output channel. */
typedef struct {
  int32_t* multiplier;
  int32_t* shift;
} cmsis_nn_per_channel_quant_params;

typedef struct {
  int32_t* multiplier;
  int32_t* shift;
  int32_t is_per_channel; /* If 0, each points to one value. */
} cmsis_nn_quant_params;

typedef struct {
  int32_t multiplier;
  int32_t shift;
} cmsis_nn_scaling;

typedef struct {
  int32_t input_offset;
  int32_t output_offset;
  cmsis_nn_tile stride;
  cmsis_nn_tile padding; /* Left and above. The output's size implies the rest. */
  cmsis_nn_tile dilation;
  cmsis_nn_activation activation;
} cmsis_nn_conv_params;

typedef struct {
  int32_t input_offset;
  int32_t output_offset;
  int32_t ch_mult; /* Output channels for each input channel. */
  cmsis_nn_tile stride;
  cmsis_nn_tile padding;
  cmsis_nn_tile dilation;
  cmsis_nn_activation activation;
} cmsis_nn_dw_conv_params;

typedef struct {
  int32_t input_offset;
  int32_t output_offset;
  cmsis_nn_tile stride;
  cmsis_nn_tile padding;         /* Cut off the output, left and above. */
  cmsis_nn_tile padding_offsets; /* Not read. */
  cmsis_nn_tile dilation;        /* Not read. */
  cmsis_nn_activation activation;
} cmsis_nn_transpose_conv_params;

typedef struct {
  cmsis_nn_tile stride;
  cmsis_nn_tile padding;
  cmsis_nn_activation activation;
} cmsis_nn_pool_params;

typedef struct {
  int32_t input_offset;
  int32_t filter_offset;
  int32_t output_offset;
  cmsis_nn_activation activation;
} cmsis_nn_fc_params;

typedef struct {
  const bool adj_x; /* Neither flag is read: the caller transposes. */
  const bool adj_y;
  cmsis_nn_fc_params fc_params;
} cmsis_nn_bmm_params;

typedef struct {
  const int32_t num_dims;       /* 1 to 4, of which the first is n. */
  const uint32_t* permutations; /* For each axis of the output, that of the input. */
} cmsis_nn_transpose_params;

typedef struct {
  int32_t rank;
  int32_t input_offset; /* Here it is the zero point itself. */
  int32_t output_offset;
  cmsis_nn_activation input_activation; /* For new entries of the state. */
  cmsis_nn_activation output_activation;
} cmsis_nn_svdf_params;

/* Tables of 513 samples. */
typedef struct {
  const int16_t* exp_lut;        /* exp(x) from -10 to 0. */
  const int16_t* one_by_one_lut; /* 1 / (1 + x) from 0 to 1. */
} cmsis_nn_softmax_lut_s16;

typedef struct {
  int32_t max_time;
  int32_t num_inputs;
  int32_t num_batches;
  int32_t num_outputs;
} cmsis_nn_lstm_dims;

/* Weights are int8. An effective bias comes from arm_vector_sum_s8, or for int16 from its _s64. */
typedef struct {
  int32_t input_multiplier;
  int32_t input_shift;
  const void* input_weights;
  const void* input_effective_bias; /* Of these weights, input_offset and the gate's bias. */
  int32_t hidden_multiplier;
  int32_t hidden_shift;
  const void* hidden_weights;
  const void* hidden_effective_bias;      /* Of these weights and the negated output_offset. */
  const void* bias;                       /* Not read. */
  arm_nn_activation_type activation_type; /* ARM_TANH for the cell gate, else ARM_SIGMOID. */
} cmsis_nn_lstm_gate;

typedef struct {
  int32_t time_major; /* If 0, the batch is the first axis and time the second. */
  int32_t batch_size;
  int32_t time_steps;
  int32_t input_size;
  int32_t hidden_size;
  int32_t input_offset;
  int32_t forget_to_cell_multiplier;
  int32_t forget_to_cell_shift;
  int32_t input_to_cell_multiplier;
  int32_t input_to_cell_shift;
  int32_t cell_clip; /* 0 for none. */
  int32_t cell_scale_power;
  int32_t output_multiplier;
  int32_t output_shift;
  int32_t output_offset;
  cmsis_nn_lstm_gate forget_gate;
  cmsis_nn_lstm_gate input_gate;
  cmsis_nn_lstm_gate cell_gate;
  cmsis_nn_lstm_gate output_gate;
} cmsis_nn_lstm_params;

typedef struct {
  void* temp1; /* Neither temporary is touched. */
  void* temp2;
  void* cell_state;   /* int16 [batch, hidden]. A call leaves its last state here. */
  void* hidden_state; /* Likewise, of the output's type. If NULL, both states start afresh. */
} cmsis_nn_lstm_context;

#endif
