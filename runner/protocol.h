/* What Assay and the runner send each other. Both must be little-endian.
 *
 * Assay sends one request and waits for its reply. Each is a frame, as in SLIP: the byte ASSAY_END,
 * the contents, their checksum, and ASSAY_END again. Inside, ASSAY_ESCAPE and the byte with its
 * bits flipped stand for either of those two bytes. So a frame that lost bytes spoils no other.
 *
 * A request holds an assay_layer, and then each of its buffers but the output. A reply holds an
 * assay_reply and, if the layer ran, the buffers from ASSAY_STATE on. */
#ifndef ASSAY_RUNNER_PROTOCOL_H
#define ASSAY_RUNNER_PROTOCOL_H

#include <stdint.h>

enum { ASSAY_END = 0xC0, ASSAY_ESCAPE = 0xDB };

/* The first word of every frame. Its low byte is no text, and its high byte is the version. */
#define ASSAY_TAG 0x015341A5u

/* The checksum is FNV-1a. */
#define ASSAY_CHECKSUM_START 2166136261u
static inline uint32_t assay_checksum(uint32_t so_far, uint8_t byte) {
  return (so_far ^ byte) * 16777619u;
}

enum assay_function {
  ASSAY_HELLO, /* The reply's `number` is the size of the runner's arena. */
  ASSAY_CONV_S8,
  ASSAY_CONV_S4,
  ASSAY_CONV_S16,
  ASSAY_DEPTHWISE_S8,
  ASSAY_DEPTHWISE_S4,
  ASSAY_DEPTHWISE_S16,
  ASSAY_TRANSPOSE_CONV_S8,
  ASSAY_FULLY_CONNECTED_S8,
  ASSAY_FULLY_CONNECTED_S4,
  ASSAY_FULLY_CONNECTED_S16,
  ASSAY_BATCH_MATMUL_S8,
  ASSAY_BATCH_MATMUL_S16,
  ASSAY_AVERAGE_POOL_S8,
  ASSAY_AVERAGE_POOL_S16,
  ASSAY_MAX_POOL_S8,
  ASSAY_MAX_POOL_S16,
  ASSAY_ADD_S8,
  ASSAY_ADD_S16,
  ASSAY_MUL_S8,
  ASSAY_MUL_S16,
  ASSAY_MAXIMUM_S8,
  ASSAY_MINIMUM_S8,
  ASSAY_PAD_S8,
  ASSAY_TRANSPOSE_S8,
  ASSAY_RESHAPE_S8,
  ASSAY_CONCATENATION_S8,
  ASSAY_SOFTMAX_S8,
  ASSAY_SOFTMAX_S8_S16,
  ASSAY_SOFTMAX_S16,
  ASSAY_SVDF_S8,
  ASSAY_SVDF_STATE_S16,
  ASSAY_LSTM_S8,
  ASSAY_LSTM_S16
};

enum assay_buffer {
  ASSAY_INPUT,
  ASSAY_WEIGHTS,      /* Or a second input, or softmax's table of exponentials. */
  ASSAY_MORE_WEIGHTS, /* Those on the state, or softmax's table of reciprocals. */
  ASSAY_BIAS,
  ASSAY_MULTIPLIERS,
  ASSAY_SHIFTS,
  ASSAY_STATE, /* From here on the library may write. */
  ASSAY_CELL,
  ASSAY_OUTPUT,
  ASSAY_BUFFERS /* In a reply, this and any higher number is a scratch buffer. */
};

typedef struct {
  int32_t n, h, w, c;
} assay_dims;

/* A layer in CMSIS-NN's terms. What a function does not take is 0. */
typedef struct {
  uint32_t tag;
  uint32_t serial; /* The reply repeats it. */
  int32_t function;
  uint32_t bytes[ASSAY_BUFFERS]; /* 0 for a buffer that is absent. */
  assay_dims input, filter, output;
  assay_dims pad_before, pad_after;
  int32_t stride_h, stride_w, dilation_h, dilation_w;
  int32_t input_offset, filter_offset, output_offset;
  int32_t min, max;
  int32_t has_int32_bias;
  int32_t left_shift;
  int32_t diff_min;
  int32_t pad_value;
  int32_t rank; /* Of an SVDF, or of what is transposed. */
  uint32_t permutation[4];
  int32_t axis; /* Among n, h, w and c. */
  int32_t time_major, cell_clip, cell_scale_power;
} assay_layer;

enum assay_verdict {
  ASSAY_RAN,          /* `number` is the library's status. */
  ASSAY_WROTE_BEFORE, /* For these three it is the buffer. */
  ASSAY_WROTE_PAST,
  ASSAY_CHANGED,
  ASSAY_CRASHED,    /* `number` is the firmware's own. */
  ASSAY_NO_ROOM,    /* The buffers do not fit the arena. */
  ASSAY_NO_ADAPTER, /* The library lacks this function. */
  ASSAY_DAMAGED     /* The request must be sent again. */
};

typedef struct {
  uint32_t tag;
  uint32_t serial;
  int32_t verdict;
  int32_t number;
} assay_reply;

#endif
