/* Assay's C API, for simulators and test benches. It needs C99.
 *
 * A function that can fail returns a status, and assay_last_error() then says why. Threads may
 * share a model, but each needs a session of its own. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

typedef enum assay_status {
  ASSAY_OK = 0,
  ASSAY_UNPREDICTABLE = 1, /* A REQUIRE or a level check failed. */
  ASSAY_GRAPH_ERROR = 2,   /* The graph breaks a rule. */
  ASSAY_UNSUPPORTED = 3,   /* Assay lacks an operator, a type or a version. */
  ASSAY_FILE_ERROR = 4,
  ASSAY_INPUT_ERROR = 5, /* An argument or an input does not fit. */
  ASSAY_LIMIT_ERROR = 6, /* A limit was reached, or memory ran out. */
  ASSAY_OTHER_ERROR = 7
} assay_status;

/* Every element takes whole bytes: int4 is held as an int8, int48 and shape as an int64, and a
 * 4-bit or 6-bit float in the low bits of a byte. */
typedef int32_t assay_dtype;
enum {
  ASSAY_BOOL,
  ASSAY_INT4,
  ASSAY_INT8,
  ASSAY_INT16,
  ASSAY_INT32,
  ASSAY_INT48,
  ASSAY_INT64,
  ASSAY_UINT8,
  ASSAY_UINT16,
  ASSAY_UINT32,
  ASSAY_UINT64,
  ASSAY_FLOAT16,
  ASSAY_BFLOAT16,
  ASSAY_FLOAT32,
  ASSAY_FLOAT64,
  ASSAY_FLOAT8_E4M3,
  ASSAY_FLOAT8_E5M2,
  ASSAY_FLOAT8_E8M0,
  ASSAY_FLOAT6_E2M3,
  ASSAY_FLOAT6_E3M2,
  ASSAY_FLOAT4_E2M1,
  ASSAY_MXINT8,
  ASSAY_SHAPE
};

/* A field that is 0 or NULL takes its default. The names and values are the command line's. */
typedef struct assay_options {
  const char* engine;
  const char* arithmetic;
  const char* level;
  int threads;
  int64_t max_file_bytes;
  int64_t max_tensor_bytes;
  int64_t max_nesting;
  int64_t max_loop_iterations;
  int strict; /* As --strict, unless it is 0. */
  const char* signature;
  int64_t max_run_bytes;
} assay_options;

/* Elements in C order. */
typedef struct assay_tensor {
  assay_dtype dtype;
  int rank;
  const int64_t* shape;
  const void* data;
  size_t bytes;
} assay_tensor;

/* A tensor as the model's file declares it. */
typedef struct assay_tensor_info {
  const char* name;
  int index; /* Its position among the tensors of the file. */
  assay_dtype dtype;
  int rank;             /* -1 if any shape will do. */
  const int64_t* shape; /* A dimension that the model takes from its inputs is -1. */
  size_t bytes;         /* 0 if the shape is open. */
  /* real = scale * (integer - zero_point). There is no scale, or one, or one for each position
   * along `axis`, and a zero point for each scale. */
  size_t scale_count;
  const float* scales;
  const int64_t* zero_points;
  int axis;
} assay_tensor_info;

typedef struct assay_model assay_model;
typedef struct assay_session assay_session;

/* Such as "0.1.0". */
const char* assay_version(void);

/* The message of this thread's last failure, valid until its next; "" if there was none. */
const char* assay_last_error(void);

/* Such as "int8". NULL for a number that is no type. */
const char* assay_dtype_name(assay_dtype dtype);

/* assay_options has grown, so these two have new symbols. The library keeps the first ones, which
 * read no `strict`, for the programs that were compiled without it. */
#define assay_model_load assay_model_load_2
#define assay_model_from_bytes assay_model_from_bytes_2

/* These read, check and prepare a model, or set `*model` to NULL. `options` may be NULL. */
assay_status assay_model_load(const char* path, const assay_options* options, assay_model** model);
assay_status assay_model_from_bytes(const void* file, size_t bytes, const assay_options* options,
                                    assay_model** model);

/* Takes NULL too. The model's sessions stay usable. */
void assay_model_free(assay_model* model);

/* The descriptions live as long as the model, and are NULL past the last. A model's "tensors" are
 * the outputs of all its layers. */
size_t assay_model_input_count(const assay_model* model);
size_t assay_model_output_count(const assay_model* model);
size_t assay_model_tensor_count(const assay_model* model);
const assay_tensor_info* assay_model_input(const assay_model* model, size_t position);
const assay_tensor_info* assay_model_output(const assay_model* model, size_t position);
const assay_tensor_info* assay_model_tensor(const assay_model* model, size_t position);

/* The memory, threads and state for running a model. Sets `*session` to NULL on failure. */
assay_status assay_session_create(const assay_model* model, assay_session** session);

/* Takes NULL too. */
void assay_session_free(assay_session* session);

/* Takes the inputs in the model's order. One may have another type if its values fit, and may lack
 * a batch axis of 1. */
assay_status assay_session_run(assay_session* session, const assay_tensor* inputs,
                               size_t input_count);

/* The same, but the results are the tensors with these values of assay_tensor_info's `index`. */
assay_status assay_session_run_tensors(assay_session* session, const assay_tensor* inputs,
                                       size_t input_count, const int* indices, size_t index_count);

/* A result of the last run, in order; NULL past the last, or if that run failed. It is valid until
 * the session's next run returns, so it can be one of that run's inputs. */
const assay_tensor* assay_session_output(const assay_session* session, size_t position);

/* Variables and recurrent state carry from run to run until this. */
assay_status assay_session_reset(assay_session* session);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
