#pragma once
#include <stdint.h>
#include "test_data.h"
#define MY_OUT_CH 2 /* Rows of the weights. */
#define MY_ACCUMULATION_DEPTH (4 / MY_OUT_CH)
#define MY_INPUT_BATCHES 1U
#define MY_INPUT_OFFSET 1
#define MY_OUTPUT_OFFSET 5
#define MY_OUTPUT_MULTIPLIER 0x40000000
#define MY_OUTPUT_SHIFT 0
#define MY_OUT_ACTIVATION_MIN INT8_MIN
#define MY_OUT_ACTIVATION_MAX 127
const int8_t my_input[2] = {1, 3};
const int8_t my_weights[2][2] = {{1, -2}, {3, 4}};
const int32_t my_stored[] = {10, -2};
const int32_t* const my_biases = my_stored;  // A pointer.
const int8_t my_output_ref[2] = {7, 15};
