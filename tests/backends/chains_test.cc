// Seeded random int8 networks give the same bits on both engines.
#include <gtest/gtest.h>

#include <bit>

#include "backends/both_engines.h"

namespace assay {
namespace {

using graph::ValueId;
using testing::RandomGraph;
using enum DType;

class Chain {
 public:
  explicit Chain(RandomGraph& g) : g_(g), b_(g.builder), random_(g.random) {}

  ValueId build() {
    const Shape shape = {random_.between(1, 2), random_.between(1, 14), random_.between(1, 14),
                         channels()};
    ValueId x = g_.input(kInt8, shape);
    g_.inputs.back() = bytes(shape);
    for (int64_t layers = random_.between(2, 4); layers > 0; --layers)
      x = g_.sometimes_output(layer(x));
    return x;
  }

 private:
  ValueId layer(ValueId x) {
    switch (random_.between(0, 4)) {
      case 0:
        return convolution(x, false, channels(), random_.between(1, 3));
      case 1:
        return convolution(x, true, b_.shape(x)[3] > 50 ? 1 : random_.pick({1, 1, 2, 3}),
                           random_.between(1, 2));
      case 2:
        return add(x, g_.sometimes_output(convolution(x, false, b_.shape(x)[3], 1)));
      case 3:
        return add(convolution(x, true, 1, 1), x);
      default:
        return pool(x);
    }
  }

  int64_t channels() { return random_.between(1, random_.pick({8, 40, 40, 200})); }

  // Sometimes all are the same extreme, which gives the largest sums.
  Tensor bytes(const Shape& shape) {
    Tensor tensor = testing::random_tensor(random_, kInt8, shape);
    if (random_.one_in(6))
      std::ranges::fill(tensor.bytes(), random_.pick({std::byte{0x80}, std::byte{0x7F}}));
    return tensor;
  }

  ValueId zero_point() {
    return b_.integer(kInt8, random_.pick<int64_t>({0, -128, 127, random_.between(-128, 127)}));
  }

  // The padding before and after, with which the windows end at the end of the padded input.
  void pad(Shape& padding, int64_t input, int64_t window, int64_t stride) {
    const int64_t before = random_.between(0, window - 1);
    const int64_t after = window - 1 - before;
    padding.insert(padding.end(), {before, after + (stride - (input - 1) % stride) % stride});
  }

  // With a stride of 1 the output has the input's height and width.
  ValueId convolution(ValueId x, bool depthwise, int64_t outputs, int64_t stride) {
    const Shape input = b_.shape(x);
    const int64_t height = random_.pick({1, 3, 3, 5});
    const int64_t width = random_.one_in(4) ? random_.between(1, 4) : height;
    const int64_t dilation = random_.pick({1, 1, 1, 2});
    Shape padding;
    pad(padding, input[1], (height - 1) * dilation + 1, stride);
    pad(padding, input[2], (width - 1) * dilation + 1, stride);
    const Shape weights = depthwise ? Shape{height, width, input[3], outputs}
                                    : Shape{outputs, height, width, input[3]};
    const int64_t total = depthwise ? input[3] * outputs : outputs;
    const ValueId sums =
        b_.add(depthwise ? Op::kDepthwiseConv2d : Op::kConv2d,
               {x, b_.constant(bytes(weights)), g_.constant(kInt32, {total}, 5000), zero_point(),
                random_.one_in(3) ? zero_point() : b_.integer(kInt8, 0)},
               kInt32,
               {{attr::kPad, padding},
                {attr::kStride, Shape{stride, stride}},
                {attr::kDilation, Shape{dilation, dilation}},
                {attr::kAccType, kInt32}});

    const auto products = static_cast<uint64_t>(height * width * (depthwise ? 1 : input[3]));
    const int exponent = -6 - static_cast<int>(std::bit_width(products)) / 2;
    ops::RescaleSpec spec{.scales = std::vector<Scale>(random_.pick<int64_t>({1, total})),
                          .rounding = random_.pick({Rounding::kSingle, Rounding::kDouble}),
                          .output_zp = random_.pick<int64_t>({-128, random_.between(-128, 127)})};
    for (Scale& scale : spec.scales)
      scale = g_.scale(exponent - static_cast<int>(random_.between(0, 2)));
    return activate(b_.rescale(random_.one_in(3) ? g_.sometimes_output(sums) : sums, kInt8, spec));
  }

  ValueId activate(ValueId x) { return random_.one_in(2) ? g_.clamp(g_.sometimes_output(x)) : x; }

  ValueId add(ValueId a, ValueId b) {
    const auto widen = [&](ValueId x) {
      x = g_.rescale(x, kInt32, 19);
      return random_.one_in(3) ? g_.rescale(g_.sometimes_output(x), kInt32, 0) : x;
    };
    const ValueId sum =
        b_.add(random_.pick({Op::kAdd, Op::kAdd, Op::kSub}), {widen(a), widen(b)}, kInt32);
    return activate(g_.rescale(g_.sometimes_output(sum), kInt8, -19));
  }

  ValueId pool(ValueId x) {
    const Shape input = b_.shape(x);
    const int64_t window = random_.between(2, 4);
    const int64_t stride = random_.between(1, 2);
    Shape padding;
    for (const int64_t extent : {input[1], input[2]})
      padding.insert(padding.end(), {window - 1, (extent - 1) % stride});
    const graph::Attributes attributes = {{attr::kKernel, Shape{window, window}},
                                          {attr::kStride, Shape{stride, stride}},
                                          {attr::kPad, padding},
                                          {attr::kAccType, kInt32},
                                          {attr::kNanMode, NanMode::kPropagate}};
    if (random_.one_in(2)) return b_.add(Op::kMaxPool2d, {x}, kInt8, attributes);
    return b_.add(Op::kAvgPool2d, {x, zero_point(), zero_point()}, kInt8, attributes);
  }

  RandomGraph& g_;
  ops::Builder& b_;
  Random& random_;
};

TEST(Chains, GiveTheSameBitsOnBothEngines) {
  testing::KernelCounts counts =
      testing::expect_engines_agree(300, [](RandomGraph& g) { return Chain(g).build(); });
  for (const char* kernel : {"quantized_add", "max_pool", "average_pool", "elementwise"}) {
    EXPECT_GT(counts.fewest(kernel), 0) << kernel;
  }
}

}  // namespace
}  // namespace assay
