// What the public vectors do not reach: refusals, the cache, threads, and the small functions.
#include <arm_nnfunctions.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace {

using Int8s = std::vector<int8_t>;
using Int16s = std::vector<int16_t>;
constexpr int32_t kHalf = 1 << 30;  // With a shift of 1 it is 1.
constexpr int8_t kUntouched = 99;

// A row of three pixels, and a filter of two taps: {1, 2, 3} and {1, 10} give {21, 32}.
struct Row {
  cmsis_nn_conv_params params = {.stride = {1, 1}, .dilation = {1, 1}, .activation = {-128, 127}};
  int32_t multiplier = kHalf;
  int32_t shift = 1;
  int32_t bias = 0;
  cmsis_nn_dims input_dims = {1, 1, 3, 1};
  cmsis_nn_dims filter_dims = {1, 1, 2, 1};
  cmsis_nn_dims output_dims = {1, 1, 2, 1};
  Int8s input = {1, 2, 3};
  Int8s filter = {1, 10};
  Int8s output = Int8s(2, kUntouched);

  arm_cmsis_nn_status run(decltype(arm_convolve_wrapper_s8)* function = arm_convolve_wrapper_s8) {
    const cmsis_nn_per_channel_quant_params scaling = {&multiplier, &shift};
    return function(nullptr, &params, &scaling, &input_dims, input.data(), &filter_dims,
                    filter.data(), nullptr, &bias, &output_dims, output.data());
  }

  Int8s result() {
    EXPECT_EQ(run(), ARM_CMSIS_NN_SUCCESS) << assay_cmsis_nn_last_error();
    return output;
  }
};

// The last weight counts once, and the others not at all.
int8_t last_weight_of(const Int8s& filter, int32_t channels) {
  const auto depth = static_cast<int32_t>(filter.size() / channels);
  Int8s input(depth), output(channels);
  input.back() = 1;
  const cmsis_nn_fc_params params = {.activation = {-128, 127}};
  const cmsis_nn_per_tensor_quant_params one = {kHalf, 1};
  const cmsis_nn_dims rows = {1, 1, 1, channels}, filter_dims = {depth, 1, 1, channels};
  EXPECT_EQ(arm_fully_connected_s8(nullptr, &params, &one, &rows, input.data(), &filter_dims,
                                   filter.data(), nullptr, nullptr, &rows, output.data()),
            ARM_CMSIS_NN_SUCCESS);
  return output.back();
}

TEST(CmsisNn, SeesEveryConstantChangeInPlace) {
  Row row;
  EXPECT_EQ(row.result(), (Int8s{21, 32}));
  row.filter[1] = 20;
  EXPECT_EQ(row.result(), (Int8s{41, 62}));
  row.bias = 3;
  EXPECT_EQ(row.result(), (Int8s{44, 65}));
  row.shift = 2;
  EXPECT_EQ(row.result(), (Int8s{88, 127}));
  row.multiplier = kHalf / 2;
  EXPECT_EQ(row.result(), (Int8s{44, 65}));
  row.params.output_offset = -150;
  EXPECT_EQ(row.result(), (Int8s{-106, -85}));
}

TEST(CmsisNn, TellsWeightsApartByTheirLastByte) {
  Int8s filter(4096);
  for (int round = 0; round < 40; ++round) {
    filter.back() = static_cast<int8_t>(round % 13);
    EXPECT_EQ(last_weight_of(filter, 16), round % 13);
  }
}

#ifdef __GLIBC__
TEST(CmsisNn, KeepsABoundedAmountOfMemory) {
  const auto in_use = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const size_t before = in_use();
  Int8s filter(size_t{1} << 20);
  if (in_use() == before) GTEST_SKIP() << "a sanitizer has replaced the allocator";
  for (int round = 0; round < 100; ++round) {
    filter.front() = filter.back() = static_cast<int8_t>(round);
    ASSERT_EQ(last_weight_of(filter, 256), round);
  }
  EXPECT_LT(in_use(), before + (size_t{128} << 20));
}
#endif

TEST(CmsisNn, ServesSeveralThreads) {
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([] {
      for (int round = 0; round < 200; ++round) {
        Row row;
        row.bias = round % 20;
        EXPECT_EQ(row.result()[1], 32 + row.bias);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST(CmsisNn, RefusesWhatCannotWorkAndWritesNothing) {
  const std::function<void(Row&)> spoilers[] = {
      [](Row& row) { row.params.stride.w = 0; },
      [](Row& row) { row.params.dilation.w = -1; },
      [](Row& row) { row.params.padding.w = -1; },
      [](Row& row) { row.params.input_offset = 129; },
      [](Row& row) { row.params.output_offset = INT32_MIN; },
      [](Row& row) { row.params.activation = {5, 4}; },
      [](Row& row) { row.multiplier = -1; },
      [](Row& row) { row.shift = 31; },
      [](Row& row) { row.input_dims.n = -1; },
      [](Row& row) { row.input_dims.c = 0; },
      [](Row& row) { row.input_dims.h = row.input_dims.w = INT32_MAX; },
      [](Row& row) { row.filter_dims.c = 0; },
      [](Row& row) { row.filter_dims = {1, 1, 1, 2}; },
      [](Row& row) { row.output_dims.w = -2; },
      [](Row& row) { row.input = Int8s(); },
      [](Row& row) { row.filter = Int8s(); },
  };
  for (const auto& spoil : spoilers) {
    Row row;
    spoil(row);
    EXPECT_EQ(row.run(), ARM_CMSIS_NN_ARG_ERROR) << &spoil - spoilers;
    EXPECT_EQ(row.output, Int8s(2, kUntouched));
    EXPECT_TRUE(std::string(assay_cmsis_nn_last_error()).starts_with("arm_convolve_wrapper_s8: "));
  }
}

TEST(CmsisNn, IgnoresStepsAlongAnAxisOfOnePosition) {
  Row row;
  row.params.stride.h = 0;
  row.params.dilation.h = -823715888;
  EXPECT_EQ(row.result(), (Int8s{21, 32}));
}

TEST(CmsisNn, SpecialKernelsKeepTheirConditions) {
  Row row;
  EXPECT_EQ(row.run(arm_convolve_1_x_n_s8), ARM_CMSIS_NN_ARG_ERROR);
  row.params.stride.w = 2;
  EXPECT_EQ(row.run(arm_convolve_1x1_s8_fast), ARM_CMSIS_NN_ARG_ERROR);
  row.params.dilation = {};  // Callers of the 1x1 kernels leave these unset.
  row.filter_dims = {};
  EXPECT_EQ(row.run(arm_convolve_1x1_s8), ARM_CMSIS_NN_SUCCESS);
  EXPECT_EQ(row.output, (Int8s{1, 3}));
  row.params.padding.h = 1;
  EXPECT_EQ(row.run(arm_convolve_1x1_s8), ARM_CMSIS_NN_ARG_ERROR);
}

// Any outcome but a crash or a stray write will do, and the sanitizers watch for those.
TEST(CmsisNn, SurvivesAnyGeometry) {
  std::mt19937 random(1);
  const auto any = [&] {
    constexpr int32_t kWild[] = {INT32_MIN, -1, 0, 1 << 16, INT32_MAX};
    return random() % 12 == 0 ? kWild[random() % 5] : static_cast<int32_t>(1 + random() % 3);
  };
  int successes = 0;
  for (int round = 0; round < 1500; ++round) {
    Row row;
    row.params.stride = {any(), any()};
    row.params.padding = {any() / 2, any() / 2};
    row.params.dilation = {any(), any()};
    const cmsis_nn_pool_params pool = {row.params.stride, row.params.padding, {-128, 127}};
    const cmsis_nn_dims window = {1, any(), any(), 1};
    const cmsis_nn_transpose_conv_params transposed = {
        .stride = pool.stride, .padding = pool.padding, .activation = pool.activation};
    const cmsis_nn_per_channel_quant_params scaling = {&row.multiplier, &row.shift};
    const arm_cmsis_nn_status statuses[] = {
        row.run(),
        arm_avgpool_s8(nullptr, &pool, &row.input_dims, row.input.data(), &window, &row.output_dims,
                       row.output.data()),
        arm_max_pool_s8(nullptr, &pool, &row.input_dims, row.input.data(), &window,
                        &row.output_dims, row.output.data()),
        arm_transpose_conv_s8(nullptr, nullptr, &transposed, &scaling, &row.input_dims,
                              row.input.data(), &row.filter_dims, row.filter.data(), nullptr,
                              nullptr, &row.output_dims, row.output.data())};
    for (const arm_cmsis_nn_status status : statuses) {
      ASSERT_TRUE(status == ARM_CMSIS_NN_SUCCESS || status == ARM_CMSIS_NN_ARG_ERROR)
          << assay_cmsis_nn_last_error();
      successes += status == ARM_CMSIS_NN_SUCCESS ? 1 : 0;
    }
  }
  EXPECT_GT(successes, 1500);
}

TEST(CmsisNn, RefusesAnOutputOfAnotherShape) {
  const Int8s input(6, 1);
  Int8s output(2, kUntouched);
  const cmsis_nn_dims whole = {1, 1, 2, 3}, small = {1, 1, 2, 1};
  EXPECT_EQ(
      arm_maximum_s8(nullptr, input.data(), &whole, input.data(), &small, output.data(), &small),
      ARM_CMSIS_NN_ARG_ERROR);
  const uint32_t order[] = {0, 1, 3, 2};
  const cmsis_nn_transpose_params params = {4, order};
  EXPECT_EQ(arm_transpose_s8(input.data(), output.data(), &whole, &small, &params),
            ARM_CMSIS_NN_ARG_ERROR);
  arm_concatenation_s8_x(input.data(), 2, 1, 1, 1, output.data(), 2, 1);
  EXPECT_EQ(output, Int8s(2, kUntouched));
}

TEST(CmsisNn, UpscalesWithTheZeroPoint) {
  Row row;
  row.params.input_offset = 1;
  row.input_dims.w = 4;  // {1, 2} stands for {2, 0, 3, 0}.
  row.output = Int8s(row.output_dims.w = 3);
  const cmsis_nn_per_channel_quant_params scaling = {&row.multiplier, &row.shift};
  const cmsis_nn_dims upscale = {0, 1, 2, 0};
  EXPECT_EQ(arm_convolve_s8(nullptr, &row.params, &scaling, &row.input_dims, row.input.data(),
                            &row.filter_dims, row.filter.data(), nullptr, nullptr, &upscale,
                            &row.output_dims, row.output.data()),
            ARM_CMSIS_NN_SUCCESS);
  EXPECT_EQ(row.output, (Int8s{2, 30, 3}));
}

TEST(CmsisNn, WorksInPlace) {
  Int8s bytes = {-5, 0, 3, 100};
  EXPECT_EQ(arm_elementwise_mul_s8(bytes.data(), bytes.data(), 0, 1, bytes.data(), -30, kHalf, 1,
                                   -128, 127, 4),
            ARM_CMSIS_NN_SUCCESS);
  EXPECT_EQ(bytes, (Int8s{-10, -30, -18, 127}));
  bytes = {-5, 0, 3, 100};
  arm_relu_q7(bytes.data(), 4);
  EXPECT_EQ(bytes, (Int8s{0, 0, 3, 100}));
  arm_relu6_s8(bytes.data(), 4);
  EXPECT_EQ(bytes, (Int8s{0, 0, 3, 6}));
  Int16s words = {-300, 300};
  arm_relu_q15(words.data(), 2);
  EXPECT_EQ(words, (Int16s{0, 300}));
}

// The tables interpolate, so they are held to the real functions only within a few steps.
TEST(CmsisNn, ActivationsFollowTheirFunctions) {
  Int16s input(255), sigmoid(255), tanh(255);
  for (int i = 0; i < 255; ++i) input[i] = static_cast<int16_t>((i - 127) * 257);
  for (const int shift : {-3, 0, 2}) {
    arm_nn_activation_s16(input.data(), sigmoid.data(), 255, shift, ARM_SIGMOID);
    arm_nn_activation_s16(input.data(), tanh.data(), 255, shift, ARM_TANH);
    for (int i = 0; i < 255; ++i) {
      const double x = std::ldexp(input[i], shift - 12);
      EXPECT_NEAR(sigmoid[i], 32768 / (1 + std::exp(-x)), 2);
      EXPECT_NEAR(tanh[i], 32768 * std::tanh(x), 4);
    }
  }
}

TEST(CmsisNn, SoftmaxTakesUnsignedBytesAndTheCallersTables) {
  const std::vector<uint8_t> logits = {200, 200, 0, 200, 200};
  std::vector<uint8_t> shares(5);
  arm_softmax_u8(logits.data(), 1, 5, kHalf, 26, -31, shares.data());
  EXPECT_EQ(shares, (std::vector<uint8_t>{64, 64, 0, 64, 64}));
  arm_softmax_u8(logits.data(), 1, 5, kHalf, 26, 1, shares.data());
  EXPECT_EQ(shares, std::vector<uint8_t>(5));

  // Each of two exponentials is 1/4, and the reciprocal of their sum's mantissa is given as 1/2.
  const Int16s exp(513, 8192), reciprocal(513, 16384), input = {5, -900};
  const cmsis_nn_softmax_lut_s16 tables = {exp.data(), reciprocal.data()};
  Int16s output(2);
  EXPECT_EQ(arm_softmax_s16(input.data(), 1, 2, kHalf, 1, &tables, output.data()),
            ARM_CMSIS_NN_SUCCESS);
  EXPECT_EQ(output, (Int16s{8192, 8192}));
}

// All gates get 0, so half of the cell state is kept, and nothing is added.
TEST(CmsisNn, ClipsAnLstmsCellsUnlessTheClipIsZero) {
  const int8_t zero = 0;
  const int32_t no_bias = 0;
  const cmsis_nn_lstm_gate gate = {kHalf, 0,     &zero,    &no_bias, kHalf,
                                   0,     &zero, &no_bias, nullptr,  ARM_SIGMOID};
  cmsis_nn_lstm_params params = {0, 1,   1,     1,   1, 0,    kHalf, -14,  kHalf, -17,
                                 0, -12, kHalf, -22, 0, gate, gate,  gate, gate};
  int8_t hidden = 0, output = 0;
  int16_t cell = 4000;
  cmsis_nn_lstm_context state = {nullptr, nullptr, &cell, &hidden};
  EXPECT_EQ(arm_lstm_unidirectional_s8(&zero, &output, &params, &state),
            ARM_CMSIS_NN_NO_IMPL_ERROR);
  params.cell_gate.activation_type = ARM_TANH;
  EXPECT_EQ(arm_lstm_unidirectional_s8(&zero, &output, &params, &state), ARM_CMSIS_NN_SUCCESS);
  EXPECT_EQ(cell, 2000);
  params.cell_clip = 700;
  EXPECT_EQ(arm_lstm_unidirectional_s8(&zero, &output, &params, &state), ARM_CMSIS_NN_SUCCESS);
  EXPECT_EQ(cell, 700);
}

TEST(CmsisNn, ConcatenatesAlongEachAxis) {
  const Int8s input = {1, 2, 3, 4};
  Int8s output(8);
  arm_concatenation_s8_x(input.data(), 1, 2, 2, 1, output.data(), 2, 1);
  EXPECT_EQ(std::exchange(output, Int8s(8)), (Int8s{0, 1, 0, 2, 0, 3, 0, 4}));
  arm_concatenation_s8_y(input.data(), 2, 1, 2, 1, output.data(), 2, 1);
  EXPECT_EQ(std::exchange(output, Int8s(8)), (Int8s{0, 0, 1, 2, 0, 0, 3, 4}));
  arm_concatenation_s8_z(input.data(), 1, 2, 1, 2, output.data(), 2, 0);
  EXPECT_EQ(std::exchange(output, Int8s(8)), (Int8s{1, 2, 0, 0, 3, 4, 0, 0}));
  arm_concatenation_s8_w(input.data(), 2, 1, 1, 2, output.data(), 1);
  EXPECT_EQ(output, (Int8s{0, 0, 1, 2, 3, 4, 0, 0}));
  arm_reshape_s8(input.data(), output.data(), 3);
  EXPECT_EQ(output, (Int8s{1, 2, 3, 2, 3, 4, 0, 0}));
}

TEST(CmsisNn, SumsKernels) {
  const Int8s filter = {1, 2, -3, -4};
  const int32_t bias[] = {100, 200};
  std::vector<int32_t> sums(2);
  EXPECT_EQ(arm_vector_sum_s8(sums.data(), 2, 2, filter.data(), 10, 1, bias), ARM_CMSIS_NN_SUCCESS);
  EXPECT_EQ(sums, (std::vector<int32_t>{150, 150}));
}

// The figures are those of CMSIS-NN 99f736a6 for the same arguments.
TEST(CmsisNn, SizesScratchAsForACortexM) {
  cmsis_nn_conv_params conv = {.stride = {2, 1}, .padding = {1, 0}, .dilation = {1, 1}};
  cmsis_nn_dims input = {1, 1, 128, 6}, filter = {16, 1, 5, 6}, output = {1, 1, 64, 16};
  EXPECT_EQ(arm_convolve_wrapper_s8_get_buffer_size(&conv, &input, &filter, &output), 0);
  EXPECT_EQ(arm_convolve_wrapper_s8_get_buffer_size_dsp(&conv, &input, &filter, &output), 128);
  EXPECT_EQ(arm_convolve_wrapper_s8_get_buffer_size_mve(&conv, &input, &filter, &output), 36);
  EXPECT_EQ(arm_convolve_wrapper_s4_get_buffer_size_dsp(&conv, &input, &filter, &output), 120);
  EXPECT_EQ(arm_convolve_wrapper_s4_get_buffer_size_mve(&conv, &input, &filter, &output), 0);
  EXPECT_EQ(arm_convolve_wrapper_s16_get_buffer_size_mve(&conv, &input, &filter, &output), 256);
  conv.dilation.w = 2;
  EXPECT_EQ(arm_convolve_wrapper_s8_get_buffer_size_mve(&conv, &input, &filter, &output), 128);

  const cmsis_nn_transpose_conv_params transposed = {.stride = {3, 2}};
  EXPECT_EQ(arm_transpose_conv_s8_get_buffer_size_mve(&transposed, &input, &filter, &output),
            49408);
  EXPECT_EQ(arm_fully_connected_s8_get_buffer_size_mve(&filter), 24);
  EXPECT_EQ(arm_svdf_s8_get_buffer_size_mve(&filter), 64);
  EXPECT_EQ(arm_avgpool_s8_get_buffer_size_dsp(3, 5), 20);

  const cmsis_nn_dw_conv_params depthwise = {.ch_mult = 1, .stride = {1, 1}, .dilation = {1, 1}};
  input = output = {1, 9, 9, 6};
  filter = {1, 3, 3, 6};
  EXPECT_EQ(arm_depthwise_conv_wrapper_s8_get_buffer_size_dsp(&depthwise, &input, &filter, &output),
            0);
  EXPECT_EQ(arm_depthwise_conv_wrapper_s4_get_buffer_size_dsp(&depthwise, &input, &filter, &output),
            108);
  EXPECT_EQ(arm_depthwise_conv_wrapper_s8_get_buffer_size_mve(&depthwise, &input, &filter, &output),
            4464);
  EXPECT_EQ(
      arm_depthwise_conv_wrapper_s16_get_buffer_size_mve(&depthwise, &input, &filter, &output),
      440);
  input.c = 1;
  EXPECT_EQ(arm_depthwise_conv_wrapper_s8_get_buffer_size_mve(&depthwise, &input, &filter, &output),
            118);
}

}  // namespace
