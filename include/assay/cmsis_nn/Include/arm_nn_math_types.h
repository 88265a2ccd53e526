/* The limits of CMSIS-NN's integer types, and the standard headers that its users count on. */
#ifndef ASSAY_ARM_NN_MATH_TYPES_H
#define ASSAY_ARM_NN_MATH_TYPES_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define NN_Q7_MIN INT8_MIN
#define NN_Q7_MAX INT8_MAX
#define NN_Q15_MIN INT16_MIN
#define NN_Q15_MAX INT16_MAX
#define NN_Q31_MIN INT32_MIN
#define NN_Q31_MAX INT32_MAX

#endif
