// Convolutions, pools, and the other operators that sum or choose among many elements.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "cases/generate/tosa/draft.h"

namespace assay::cases::tosa {
namespace {

using enum DType;

struct Sliding {
  Shape kernel, stride, dilation, pad;
  /// Of the output.
  int64_t pixels = 1;
};

// The stride must divide what the window slides over, so the padding after an axis makes it fit.
Sliding slide(Draft& d, const Shape& in, bool is_pool) {
  Sliding sliding{.pixels = in[0]};
  for (size_t axis = 1; axis + 1 < in.size(); ++axis) {
    const std::string name(1, "dhw"[axis + 4 - in.size()]);
    Draft::Window window = d.window(name, in[axis] + 6, !is_pool);
    const int64_t most = is_pool ? window.filter - 1 : window.extent() + window.stride,
                  reach = window.extent() - 1;
    int64_t before = reach / 2, after = reach - before;
    if (!d.keeps_shape) {
      before = d.draws().seldom("padding before " + name, 0, most, 2);
      after = d.draws().seldom("padding after " + name, 0, most, 2);
      after = std::max(after, window.extent() - in[axis] - before);
    }
    const auto left_over = [&] {
      return (in[axis] + before + after - window.extent()) % window.stride;
    };
    while (left_over() != 0 && is_pool && after + window.stride - left_over() > most)
      --window.stride;
    after += (window.stride - left_over()) % window.stride;
    sliding.kernel.push_back(window.filter);
    sliding.stride.push_back(window.stride);
    sliding.dilation.push_back(window.dilation);
    sliding.pad.insert(sliding.pad.end(), {before, after});
    sliding.pixels *= (in[axis] + before + after - window.extent()) / window.stride + 1;
  }
  return sliding;
}

// The types are those of the input, the weights, the output and the sums.
int weighted(Draft& d, int x, const Shape& weights, int64_t channels, int64_t pixels,
             graph::Attributes attributes) {
  d.charge_work(pixels * graph::element_count(weights));
  const int64_t terms = graph::element_count(weights) / channels;
  Domain domain = Domain::of(d.type(1)),
         of_bias = Domain::within(d.type(2) == kInt48 ? 0x1p22 : 0x1p14);
  if (is_float(d.type())) {
    domain = Domain::within(std::clamp(
        4 / (d.spread(x).largest * std::sqrt(static_cast<double>(terms)) + 0.5), 0.03125, 2.0));
    of_bias = Domain::within(1);
  } else if (!d.is_graph && d.draws().flag("usual bias|huge bias", 8)) {
    of_bias = Domain::within(d.type(2) == kInt48 ? 0x1p46 : 0x1p30);
  }
  attributes.set(attr::kAccType, d.type(3));
  const bool is_shared = channels > 1 && d.draws().flag("a bias for each channel|one bias", 5);
  const bool is_symmetric = d.is_graph ||
                            d.draws().flag("weights with a zero point|symmetric weights") ||
                            d.type(1) != kInt8;
  return d.apply({x, d.constant("weights", d.type(1), weights, domain),
                  d.constant("bias", d.type(2), {is_shared ? 1 : channels}, of_bias),
                  d.zero("input", d.type()),
                  is_symmetric ? d.builder().integer(d.type(1), 0) : d.zero("weights", kInt8)},
                 d.type(2), std::move(attributes));
}

graph::Attributes attributes_of(const Sliding& window) {
  return {
      {attr::kPad, window.pad}, {attr::kStride, window.stride}, {attr::kDilation, window.dilation}};
}

int volumes(Draft& d) { return d.input("input", d.type(), d.image_shape(3)); }

int convolution(Draft& d, int x) {
  const Shape in = d.shape(x);
  const Sliding window = slide(d, in, false);
  Shape weights = window.kernel;
  weights.push_back(in.back());
  const int64_t channels =
      d.keeps_shape
          ? in.back()
          : d.channels("output channels", std::max(window.pixels, graph::element_count(weights)));
  weights.insert(weights.begin(), channels);
  return weighted(d, x, weights, channels, window.pixels, attributes_of(window));
}

int depthwise(Draft& d, int x) {
  const Shape in = d.shape(x);
  const Sliding window = slide(d, in, false);
  const int64_t multiplier =
      d.keeps_shape ? 1
                    : d.draws().skewed("multiplier", d.is_graph ? 2 : 8, {10, 3, 2, 2, 1, 0, 0, 1});
  return weighted(d, x, {window.kernel[0], window.kernel[1], in[3], multiplier}, in[3] * multiplier,
                  window.pixels, attributes_of(window));
}

int transposed(Draft& d, int x) {
  const Shape in = d.shape(x);
  Shape weights = {0, 0, 0, in[3]}, stride, out_pad;
  int64_t pixels = in[0];
  for (const int axis : {1, 2}) {
    const std::string name = axis == 1 ? "h" : "w";
    const Draft::Window window = d.window(name, 11, false);
    weights[axis] = window.filter;
    stride.push_back(window.stride);
    int64_t size = (in[axis] - 1) * window.stride + window.filter;
    for (const char* side : {"out_pad before ", "out_pad after "})
      size += out_pad.emplace_back(
          d.draws().seldom(side + name, std::max(1 - window.filter, 1 - size), 3, 2));
    pixels *= size;
  }
  weights[0] = d.channels("output channels", std::max(pixels, weights[1] * weights[2] * in[3]));
  return weighted(d, x, weights, weights[0], pixels,
                  {{attr::kOutPad, out_pad}, {attr::kStride, stride}});
}

int pool(Draft& d, int x) {
  const Sliding window = slide(d, d.shape(x), true);
  d.charge_work(window.pixels * graph::element_count(window.kernel) * d.shape(x)[3]);
  graph::Attributes attributes = {
      {attr::kKernel, window.kernel}, {attr::kStride, window.stride}, {attr::kPad, window.pad}};
  if (d.op == "MAX_POOL2D") return d.apply({x}, d.type(), attributes);
  attributes.set(attr::kAccType, d.type(1));
  return d.apply({x, d.zero("input", d.type()), d.zero("output", d.type())}, d.type(), attributes);
}

Domain factors(const Draft& d) {
  return is_float(d.type()) ? Domain::within(2) : Domain::of(d.type());
}

int matrices(Draft& d) {
  Shape shape = d.draws().sizes({"rows", "depth"});
  shape.insert(shape.begin(), d.draws().batch());
  return d.input("input", d.type(), shape, factors(d));
}

int matmul(Draft& d, int x) {
  const Shape in = d.shape(x);
  const int64_t columns = d.draws().size("columns", std::max(in[1], in[2]));
  d.charge_work(graph::element_count(in) * columns);
  expect_fit(d.type(2) != kFloat16 || in[2] <= 1100, "its sums may overflow");
  return d.apply({x, d.input("second input", d.type(1), {in[0], in[2], columns}, factors(d)),
                  d.zero("input", d.type()), d.zero("second input", d.type(1))},
                 d.type(2));
}

int signals(Draft& d) {
  const auto length = [&](const char* name) { return int64_t{1} << d.draws().between(name, 0, 4); };
  return d.input("input", d.type(),
                 {d.draws().batch(), length("log2 of the height"), length("log2 of the width")});
}

int fourier(Draft& d, int x) {
  if (d.op == "RFFT2D") return d.apply({x}, d.type(), {}, 2);
  const int imaginary = d.input("second input", d.type(), d.shape(x));
  return d.apply({x, imaginary}, d.type(), {{attr::kInverse, d.draws().flag("forward|inverse")}},
                 2);
}

// Sums and products stay within their type, whatever their order.
int terms(Draft& d) {
  const Shape shape = d.any_shape(1, 6);
  const int64_t length = shape[d.axis(shape)];
  if (d.type() == kInt32)
    return d.input("input", kInt32, shape,
                   Domain::within(std::floor(0x1p31 / static_cast<double>(length)) - 1));
  expect_fit(length <= (d.op == "REDUCE_PRODUCT" ? 12 : 1100), "its result may overflow");
  return d.input("input", d.type(), shape,
                 d.op == "REDUCE_PRODUCT" ? Domain{-2, 2, 0, 0.5} : Domain::of(d.type()));
}

int reduction(Draft& d, int x) {
  return d.apply({x}, d.type(1), {{attr::kAxis, d.axis(d.shape(x))}});
}

// The border is what makes the denominator divide the scaled extent.
int resize(Draft& d, int x) {
  const Shape in = d.shape(x);
  Shape scale, offset, border;
  for (const int axis : {1, 2}) {
    const std::string name = axis == 1 ? "_y" : "_x";
    const int64_t n = d.draws().skewed("scale_n" + name, 8, {3, 6, 2, 4, 1, 1, 0, 1});
    const int64_t denominator = d.draws().skewed("scale_d" + name, 7, {6, 5, 2, 1, 1, 0, 1});
    const int64_t start = d.draws().seldom("offset" + name, -n, std::min(n, (in[axis] - 1) * n), 2);
    const int64_t extent = (in[axis] - 1) * n - start;
    int64_t end = d.draws().seldom("border" + name, -std::min(extent, n), n - 1, 2);
    end -= (extent + end) % denominator;
    scale.insert(scale.end(), {n, denominator});
    offset.push_back(start);
    border.push_back(end);
  }
  const bool is_bilinear =
      is_float(d.type()) ? d.draws().flag("NEAREST|BILINEAR") : d.type(1) != d.type();
  return d.apply({x, d.sizes(scale), d.sizes(offset), d.sizes(border)}, d.type(1),
                 {{attr::kMode, is_bilinear ? ResizeMode::kBilinear : ResizeMode::kNearest}});
}

}  // namespace

std::vector<Sampler> window_samplers() {
  return {
      {"CONV2D", "", images, convolution, kChains, 8},
      {"CONV3D", "", volumes, convolution, false, 2},
      {"DEPTHWISE_CONV2D", "", images, depthwise, kChains, 4},
      {"TRANSPOSE_CONV2D", "", images, transposed, kChains, 4},
      {"AVG_POOL2D", "", images, pool, kChains, 3},
      {"MAX_POOL2D", "", images, pool, kChains, 2},
      {"MATMUL", "", matrices, matmul, false, 3},
      {"FFT2D", "", signals, fourier},
      {"RFFT2D", "", signals, fourier},
      {"ARGMAX", "", any_tensor, reduction},
      {"REDUCE_ALL", "", any_tensor, reduction},
      {"REDUCE_ANY", "", any_tensor, reduction},
      {"REDUCE_MAX", "", any_tensor, reduction, kChains},
      {"REDUCE_MIN", "", any_tensor, reduction, kChains},
      {"REDUCE_PRODUCT", "", terms, reduction},
      {"REDUCE_SUM", "", terms, reduction, kChains},
      {"RESIZE", "", images, resize, kChains, 2},
  };
}

}  // namespace assay::cases::tosa
