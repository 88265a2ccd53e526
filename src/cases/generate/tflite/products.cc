// Convolutions, dense layers and products of matrices.
#include <algorithm>
#include <cmath>

#include "cases/generate/tflite/draft.h"
#include "formats/tflite/schema.h"
#include "graph/elements.h"

namespace assay::cases::tflite {
namespace {

using enum DType;

// The types are those of the input, the weights and the bias, as far as they are unusual.
DType weight_type(const Draft& d) {
  return d.types.size() > 1 ? d.type(1) : d.type() == kInt16 ? kInt8 : d.type();
}

DType bias_type(const Draft& d) {
  if (d.types.size() > 2 || is_float(d.type())) return d.type(2);
  return d.type() == kInt16 ? kInt64 : kInt32;
}

// The factor from sums to steps of the output. TFLite has no result if it is far above 1.
double fitting_multiplier(Draft& d, double typical, double largest) {
  const double wanted = half_range(d.type()) / typical / (d.is_graph ? 1 : d.gain());
  return std::clamp(std::min(wanted, 0x1p28 / std::max(largest, 1.0)), 0x1p-30, 32.0);
}

struct Product {
  Shape weights;
  /// The axis of the weights that counts the output's channels.
  int axis = 0;
  /// The products in a sum, and the sums for a channel.
  int64_t terms = 1;
  int64_t pixels = 1;
  Fields options;
  bool takes_scales_per_channel = true;
};

struct Operands {
  int weights = kAbsent;
  int bias = kAbsent;
  Encoding output;
};

// The weights' scales are what makes the sums fill the output's range.
Operands operands_for(Draft& d, int x, Product& product) {
  const int64_t channels = product.weights[product.axis];
  d.charge_work(product.pixels * graph::element_count(product.weights));
  const bool has_bias = !d.draws().flag("bias|no bias", 4);
  const DType weights = weight_type(d), biases = bias_type(d);
  Operands operands{.output = d.any_encoding("output", d.type())};
  if (is_float(weights)) {
    const double bound = 4 / (d.magnitude(x) * std::sqrt(static_cast<double>(product.terms)));
    operands.weights = d.constant("weights", {weights}, product.weights, Domain::within(bound));
    if (has_bias) operands.bias = d.constant("bias", {biases}, {channels}, Domain::within(1));
    return operands;
  }
  if (d.type() == kInt16 && biases == kInt32)
    product.options.set("quantized_bias_type", int64_t{formats::tflite::type_code("int32")});

  // Converters leave out -128, and some kernels rely on that.
  const int64_t zero = weights == kUint8 ? d.zero_point("weights", kUint8) : 0;
  const Domain domain = weights == kInt8 ? Domain::within(127) : Domain::of(weights, zero);
  operands.weights = d.constant("weights", fixed(weights, 1, zero), product.weights, domain);
  const Spread in = d.spread(x), w = d.spread(operands.weights);
  double typical = typical_sum(in, w, product.terms);
  const int64_t per_channel = graph::element_count(product.weights) / channels;
  double largest = in.largest * w.largest * static_cast<double>(per_channel);
  if (has_bias) {
    const bool is_huge = !d.is_graph && d.draws().flag("usual bias|huge bias", 16);
    const double bound = std::floor(is_huge ? (biases == kInt32 ? 0x1p29 : 0x1p44)
                                            : std::min(typical / 3 + 1, 0x1p29));
    operands.bias = d.constant("bias", {biases}, {channels}, Domain::within(bound));
    typical = std::max(typical, d.spread(operands.bias).largest), largest += bound;
  }
  expect_fit(biases == kInt64 || d.type() != kInt16 || largest < 0x1p31, "its sums may overflow");

  const bool is_per_channel = product.takes_scales_per_channel && weights != kUint8 &&
                              channels > 1 &&
                              d.draws().choose("one scale|a scale for each channel", {1, 2}) == 1;
  const double input_scale = d.encoding(x).scale();
  const double scale = d.scale_near("weights", fitting_multiplier(d, typical, largest) *
                                                   operands.output.scale() / input_scale / 1.3);
  Quantization& of_weights = d.tensor(operands.weights).quantization;
  of_weights = {{}, std::vector(is_per_channel ? channels : 1, zero), product.axis};
  Quantization of_bias{{}, Shape(of_weights.zero_points.size())};
  Random random = d.draws().stream("channels' scales");
  const bool is_even = !d.draws().has_uneven_scales();
  for (size_t i = 0; i < of_weights.zero_points.size(); ++i) {
    const double factor = !is_per_channel ? 1
                          : is_even       ? random.pick({1.0, 0.5})
                                          : random.real(0.5, 1.25);
    of_weights.scales.push_back(static_cast<float>(scale * factor));
    of_bias.scales.push_back(static_cast<float>(input_scale * of_weights.scales.back()));
  }
  if (has_bias) d.tensor(operands.bias).quantization = std::move(of_bias);
  return operands;
}

int weighted(Draft& d, int x, Product product, std::vector<int> before = {}) {
  const Operands operands = operands_for(d, x, product);
  std::vector<int> inputs = {x, operands.weights};
  if (!before.empty()) inputs = {before[0], operands.weights, x};
  if (operands.bias != kAbsent) inputs.push_back(operands.bias);
  return d.apply(std::move(inputs), operands.output, std::move(product.options));
}

int64_t draw_groups(Draft& d, int64_t channels) {
  int64_t groups = d.draws().number("groups", 1, channels, Aspect::kAttribute, [&](Random& random) {
    return random.one_in(5) ? random.between(2, std::clamp<int64_t>(channels, 2, 8)) : 1;
  });
  while (channels % groups != 0) --groups;
  return groups;
}

int convolution(Draft& d, int x) {
  const Shape in = d.shape(x);
  const Sliding window = slide(d, in, true);
  const int64_t groups = weight_type(d) == kInt4 || d.type() == kUint8 ? 1 : draw_groups(d, in[3]);
  const int64_t depth = in[3] / groups, filter = window.height * window.width * depth;
  const int64_t outputs =
      d.keeps_shape ? in[3]
                    : groups * d.channels("filters", groups * std::max(window.pixels, filter));
  return weighted(d, x,
                  {{outputs, window.height, window.width, depth},
                   0,
                   window.taps * depth,
                   window.pixels,
                   window.options});
}

int depthwise(Draft& d, int x) {
  const Shape in = d.shape(x);
  Sliding window = slide(d, in, true);
  const int64_t multiplier =
      d.keeps_shape
          ? 1
          : d.draws().skewed("depth_multiplier", d.is_graph ? 2 : 17, {40, 8, 4, 4, 1, 1, 1, 2, 1});
  window.options.set("depth_multiplier", multiplier);
  return weighted(d, x,
                  {{1, window.height, window.width, in[3] * multiplier},
                   3,
                   window.taps,
                   window.pixels,
                   window.options});
}

int transposed(Draft& d, int x) {
  const Shape in = d.shape(x);
  const bool is_same = d.draws().flag("VALID|SAME");
  Product product{
      {0, 0, 0, in[3]}, 0, in[3], in[0] * in[1] * in[2], {{"padding", int64_t{is_same ? 0 : 1}}}};
  Shape out = in;
  for (const int axis : {1, 2}) {
    const std::string name = axis == 1 ? "h" : "w";
    const Draft::Window window = d.window(name, 11, false);
    // So many output sizes give this input's size when convolved.
    const int64_t spare = d.draws().seldom((is_same ? "output cut by " : "output padding ") + name,
                                           0, window.stride - 1);
    out[axis] = is_same ? in[axis] * window.stride - spare
                        : (in[axis] - 1) * window.stride + window.filter + spare;
    product.weights[axis] = window.filter;
    product.terms *= std::min(in[axis], (window.filter + window.stride - 1) / window.stride);
    product.options.set("stride_" + name, window.stride);
  }
  const int64_t pixels = out[0] * out[1] * out[2];
  product.weights[0] = out[3] = d.channels(
      "output channels", std::max(pixels, product.weights[1] * product.weights[2] * in[3]));
  d.charge_work(16 * pixels * out[3]);
  product.options.set("fused_activation_function", d.activation());
  return weighted(d, x, std::move(product), {d.integers(out)});
}

int rows(Draft& d) {
  Shape shape = d.draws().sizes({"depth"});
  const int64_t count = d.draws().number("rows", 1, 9, Aspect::kSize, [](Random& random) {
    return 1 + with_odds(random, {8, 4, 2, 2, 2, 0, 1, 1, 1});
  });
  shape.insert(shape.begin(), count);
  if (d.draws().flag("rank 2|rank 3", 5)) shape.insert(shape.begin(), d.draws().batch());
  return d.input("input", d.any_encoding("input", d.type()), shape);
}

int dense(Draft& d, int x) {
  const Shape in = d.shape(x);
  const int64_t depth = in.back(), count = graph::element_count(in) / depth;
  const int64_t outputs = d.keeps_shape ? depth : d.channels("outputs", std::max(depth, count));
  const bool keeps_axes =
      d.is_graph || (in.size() > 2 && d.draws().flag("flattened|keep_num_dims"));
  const Fields options = {{"fused_activation_function", d.activation()},
                          {"keep_num_dims", int64_t{keeps_axes}}};
  const bool is_mostly_per_tensor = d.draws().stream("per tensor").one_in(2);
  return weighted(d, x, {{outputs, depth}, 0, depth, count, options, !is_mostly_per_tensor});
}

// The batch axes come from the left, so that the rank can shrink.
Shape matrix_shape(Draft& d, int side) {
  const Shape sizes = d.draws().sizes({"rows", "depth"});
  const int64_t columns = d.draws().size("columns", std::max(sizes[0], sizes[1]));
  Shape shape = side == 0 ? sizes : Shape{sizes[1], columns};
  if (d.draws().flag(side == 0 ? "no adj_x|adj_x" : "no adj_y|adj_y", 3))
    std::swap(shape[0], shape[1]);
  const int64_t rank = d.draws().number("rank", 2, 4, Aspect::kSize,
                                        [](Random& random) { return random.between(2, 4); });
  for (int64_t axis = rank - 3; axis >= 0; --axis) {
    const std::string name = dim_name(axis, rank);
    const int64_t size = d.draws().number(name, 1, 3, Aspect::kSize,
                                          [](Random& random) { return random.between(1, 3); });
    const bool is_broadcast =
        size > 1 &&
        d.draws().choose(
            fmt::format("{0} in both inputs|{0} broadcast in input 1|{0} broadcast in input 0",
                        name),
            {2, 1, 1}) == 2 - side;
    shape.insert(shape.begin(), is_broadcast ? 1 : size);
  }
  d.charge_work(sizes[0] * sizes[1] * columns * 4);
  return shape;
}

int left_matrices(Draft& d) {
  return d.input("input", d.any_encoding("input", d.type()), matrix_shape(d, 0));
}

int batch_matmul(Draft& d, int x) {
  const int y =
      d.input("second input", d.any_encoding("second input", d.type()), matrix_shape(d, 1));
  const Fields options = {{"adj_x", int64_t{d.draws().flag("no adj_x|adj_x")}},
                          {"adj_y", int64_t{d.draws().flag("no adj_y|adj_y")}}};
  if (is_float(d.type())) return d.apply({x, y}, {d.type()}, options);
  const int64_t depth = d.draws().sizes({"depth"})[0];
  const Spread a = d.spread(x), b = d.spread(y);
  const double multiplier = fitting_multiplier(d, typical_sum(a, b, depth),
                                               a.largest * b.largest * static_cast<double>(depth));
  const double scale =
      d.scale_near("output", d.encoding(x).scale() * d.encoding(y).scale() / multiplier);
  return d.apply({x, y}, fixed(d.type(), scale, d.zero_point("output", d.type())), options);
}

}  // namespace

std::vector<Sampler> product_samplers() {
  return {
      {"CONV_2D", "int8 int8:int4 int16 int16:int8:int32 int16:int4 uint8 float32", images,
       convolution, kChains, 14},
      {"DEPTHWISE_CONV_2D", "int8 int8:int4 int16 uint8 float32", images, depthwise, kChains, 9},
      {"TRANSPOSE_CONV", "int8 int16 int16:int8:int32 uint8 float32", images, transposed, kChains,
       4},
      {"FULLY_CONNECTED", "int8 int8:int4 int16 int16:int8:int32 uint8 float32", rows, dense,
       kChains, 4},
      {"BATCH_MATMUL", "int8 int16 float32", left_matrices, batch_matmul, false, 2},
  };
}

}  // namespace assay::cases::tflite
