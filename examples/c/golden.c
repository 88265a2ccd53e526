/* What a test bench does: describes a model with one input, feeds it the raw bytes that the device
 * gets, and prints the bytes that the device should give. */
#include <assay/assay.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void quit(const char* reason) {
  fprintf(stderr, "%s\n", reason);
  exit(EXIT_FAILURE);
}

static void check(assay_status status) {
  if (status != ASSAY_OK) quit(assay_last_error());
}

static void describe(const char* role, const assay_tensor_info* tensor) {
  printf("%s %s: %s", role, tensor->name, assay_dtype_name(tensor->dtype));
  for (int axis = 0; axis < tensor->rank; ++axis) printf(" %" PRId64, tensor->shape[axis]);
  if (tensor->scale_count == 1) {
    printf(", scale %g, zero point %" PRId64, tensor->scales[0], tensor->zero_points[0]);
  }
  printf("\n");
}

static void print_outputs(const assay_session* session, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const assay_tensor* output = assay_session_output(session, i);
    const unsigned char* bytes = output->data;
    for (size_t at = 0; at < output->bytes; ++at) printf(at == 0 ? "%02x" : " %02x", bytes[at]);
    printf("\n");
  }
}

int main(int argc, char** argv) {
  if (argc != 2) quit("usage: golden MODEL < INPUTS.bin");
  assay_model* model;
  check(assay_model_load(argv[1], NULL, &model));
  const assay_tensor_info* port = assay_model_input(model, 0);
  if (assay_model_input_count(model) != 1 || port->bytes == 0) {
    quit("the model must have one input, of a fixed size");
  }
  describe("input", port);
  const size_t output_count = assay_model_output_count(model);
  for (size_t i = 0; i < output_count; ++i) describe("output", assay_model_output(model, i));

  assay_session* session;
  check(assay_session_create(model, &session));
  void* frame = malloc(port->bytes);
  if (frame == NULL) quit("out of memory");
  const assay_tensor input = {port->dtype, port->rank, port->shape, frame, port->bytes};
  size_t count;
  while ((count = fread(frame, 1, port->bytes, stdin)) == port->bytes) {
    check(assay_session_run(session, &input, 1));
    print_outputs(session, output_count);
  }
  if (count != 0) quit("the last input is incomplete");

  free(frame);
  assay_session_free(session);
  assay_model_free(model);
  return EXIT_SUCCESS;
}
