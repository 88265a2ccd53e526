/* arm_max_pool_s8 for the runner to call. With PLANTED it has a fault of each kind. */
#include "arm_nnfunctions.h"

#ifndef PLANTED
#define PLANTED 0
#endif

static int8_t largest(const cmsis_nn_pool_params* params, const cmsis_nn_dims* in,
                      const int8_t* channel, const cmsis_nn_dims* filter, int row, int column) {
  const int top = row * params->stride.h - params->padding.h;
  int left = column * params->stride.w - params->padding.w;
  if (PLANTED && params->stride.w == 2 && left < 0) left = 0;
  int best = params->activation.min;
  for (int y = top; y < top + filter->h; ++y) {
    for (int x = left; x < left + filter->w; ++x) {
      if (y < 0 || y >= in->h || x < 0 || x >= in->w) continue;
      if (channel[(y * in->w + x) * in->c] > best) best = channel[(y * in->w + x) * in->c];
    }
  }
  return (int8_t)(best < params->activation.max ? best : params->activation.max);
}

arm_cmsis_nn_status arm_max_pool_s8(const cmsis_nn_context* scratch,
                                    const cmsis_nn_pool_params* params, const cmsis_nn_dims* in,
                                    const int8_t* input, const cmsis_nn_dims* filter,
                                    const cmsis_nn_dims* out, int8_t* output) {
  for (int pixel = 0; pixel < in->n * out->h * out->w; ++pixel) {
    const int8_t* image = input + pixel / (out->h * out->w) * in->h * in->w * in->c;
    for (int c = 0; c < in->c; ++c)
      *output++ = largest(params, in, image + c, filter, pixel / out->w % out->h, pixel % out->w);
  }
  if (!PLANTED) return ARM_CMSIS_NN_SUCCESS;
  if (in->c == 7) *output = 0;
  if (in->c == 6) *(int8_t*)scratch->buf = 0;
  if (in->c == 9) *(int8_t*)input ^= 1;
  if (in->n == 4 && in->c == 3) __builtin_trap();
  for (volatile int hangs = params->stride.h == 5 && in->c == 1; hangs;) continue;
  return filter->h == 4 ? ARM_CMSIS_NN_NO_IMPL_ERROR : ARM_CMSIS_NN_SUCCESS;
}
