/* A small network, written as firmware is, that tells horizontal stripes from vertical ones: two
 * edge filters, a maximum over the image, a dense layer and a softmax. Nothing here knows Assay. */
#include <stdio.h>

#include "arm_nnfunctions.h"

enum { kSide = 8, kFilters = 2, kClasses = 2, kHalf = 1 << 30 };

/* Each 2x2 filter takes one row from the next, or one column from the next. */
static const int8_t kEdges[kFilters * 2 * 2] = {1, 1, -1, -1, 1, -1, 1, -1};
static const int8_t kDense[kClasses * kFilters] = {1, -1, -1, 1};
static int32_t multipliers[kFilters] = {kHalf, kHalf};
static int32_t shifts[kFilters] = {-1, -1};

static int8_t edges[(kSide - 1) * (kSide - 1) * kFilters];
static int16_t scratch[64];

static arm_cmsis_nn_status classify(const int8_t* image, int8_t* probabilities) {
  const cmsis_nn_context context = {scratch, sizeof scratch};
  const cmsis_nn_activation relu = {0, 127}, any = {-128, 127};
  const cmsis_nn_dims image_dims = {1, kSide, kSide, 1}, filter_dims = {kFilters, 2, 2, 1};
  const cmsis_nn_dims edge_dims = {1, kSide - 1, kSide - 1, kFilters},
                      feature_dims = {1, 1, 1, kFilters};
  const cmsis_nn_dims dense_dims = {kFilters, 1, 1, kClasses}, score_dims = {1, 1, 1, kClasses};
  const cmsis_nn_conv_params conv = {.stride = {1, 1}, .dilation = {1, 1}, .activation = relu};
  const cmsis_nn_per_channel_quant_params quarter = {multipliers, shifts};
  const cmsis_nn_pool_params pool = {.stride = {1, 1}, .activation = any};
  const cmsis_nn_fc_params dense = {.activation = any};
  const cmsis_nn_per_tensor_quant_params half = {kHalf, 0};
  int8_t features[kFilters], scores[kClasses];

  if (arm_convolve_wrapper_s8_get_buffer_size(&conv, &image_dims, &filter_dims, &edge_dims) >
      context.size) {
    return ARM_CMSIS_NN_FAILURE;
  }
  arm_cmsis_nn_status status =
      arm_convolve_wrapper_s8(&context, &conv, &quarter, &image_dims, image, &filter_dims, kEdges,
                              &feature_dims, NULL, &edge_dims, edges);
  if (status != ARM_CMSIS_NN_SUCCESS) return status;
  status = arm_max_pool_s8(&context, &pool, &edge_dims, edges, &edge_dims, &feature_dims, features);
  if (status != ARM_CMSIS_NN_SUCCESS) return status;
  status = arm_fully_connected_s8(&context, &dense, &half, &feature_dims, features, &dense_dims,
                                  kDense, &score_dims, NULL, &score_dims, scores);
  if (status != ARM_CMSIS_NN_SUCCESS) return status;
  arm_softmax_s8(scores, 1, kClasses, kHalf, 22, -496,
                 probabilities); /* A step of a score is 1/32. */
  return ARM_CMSIS_NN_SUCCESS;
}

int main(void) {
  for (int vertical = 0; vertical < 2; ++vertical) {
    int8_t image[kSide * kSide], probabilities[kClasses];
    for (int i = 0; i < kSide * kSide; ++i) image[i] = (vertical ? i : i / kSide) % 2 ? 64 : -64;
    if (classify(image, probabilities) != ARM_CMSIS_NN_SUCCESS) return 1;
    printf("horizontal %d/256, vertical %d/256\n", probabilities[0] + 128, probabilities[1] + 128);
  }
  return 0;
}
