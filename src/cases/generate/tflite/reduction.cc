// Pools, reductions, and operators that normalize rows.
#include <algorithm>
#include <cmath>

#include "cases/generate/tflite/draft.h"
#include "formats/tflite/schema.h"
#include "graph/elements.h"

namespace assay::cases::tflite {
namespace {

using enum DType;

int pool(Draft& d, int x) {
  const Shape in = d.shape(x);
  Sliding window = slide(d, in, false);
  window.options.set("filter_height", window.height);
  window.options.set("filter_width", window.width);
  // The pool that ends most networks.
  if (!d.keeps_shape && d.draws().flag("a window|global", 10)) {
    expect_fit(in[1] * in[2] < 1 << 15, "its sums may overflow");
    window.options.set("padding", int64_t{1});
    window.options.set("filter_height", in[1]);
    window.options.set("filter_width", in[2]);
  }
  d.charge_work(window.pixels * window.taps * in[3]);
  return d.apply({x}, d.encoding(x), window.options);
}

int reduction(Draft& d, int x) {
  const Shape in = d.shape(x);
  const auto rank = std::ssize(in);
  Shape axes;
  int64_t count = 1;
  for (int64_t axis = 0; axis < rank; ++axis) {
    const std::string name = dim_name(axis, rank);
    const bool is_reduced = d.is_graph
                                ? axis == 1 || axis == 2
                                : d.draws().flag(fmt::format("{0} kept|{0} reduced", name)) ||
                                      (axes.empty() && axis == rank - 1);
    if (!is_reduced) continue;
    axes.push_back(!d.is_graph && d.draws().flag("positive axes|negative axes", 4) ? axis - rank
                                                                                   : axis);
    count *= in[axis];
  }
  const Fields options = {
      {"keep_dims", int64_t{d.is_graph || d.draws().flag("axes dropped|keep_dims")}}};
  Encoding output = d.encoding(x);
  if (d.op == "SUM" || (d.op == "MEAN" && d.draws().flag("quantized alike|requantized"))) {
    expect_fit(!is_float(d.type()) || count <= 1100, "float sums this long depend on their order");
    const double sum = typical_sum(d.spread(x), {1, 0, 1}, count) * output.scale();
    const double least = output.scale() * (d.op == "SUM" ? 0.25 : 1.0 / 16);
    output = d.fitted(d.type(), d.op == "SUM" ? sum : sum / static_cast<double>(count));
    for (float& scale : output.quantization.scales)
      scale = std::max(scale, static_cast<float>(least));
  }
  return d.apply({x, d.integers(axes)}, output, options);
}

int position(Draft& d, int x) {
  const int axis = d.integers({d.axis(d.shape(x))}, Shape{});
  return d.apply({x, axis}, {d.type(1)},
                 {{"output_type", int64_t{formats::tflite::type_code(name_of(d.type(1)))}}});
}

// TFLite Micro's int8 sums are right only around 0, and up to 4096 steps.
int summands(Draft& d) {
  const Shape shape = d.any_shape(1, 4);
  Encoding encoding = d.any_encoding("input", d.type());
  for (int64_t& zero : encoding.quantization.zero_points) zero = 0;
  return d.input("input", encoding, shape);
}

int add_n(Draft& d, int x) {
  std::vector<int> terms = {x};
  for (int64_t i = d.draws().between("inputs", 2, 5); i > 1; --i)
    terms.push_back(d.input(fmt::format("input {}", terms.size()), d.encoding(x), d.shape(x)));
  return d.apply(terms, d.fitted(d.type(), 2 * d.magnitude(x)));
}

int cumsum(Draft& d, int x) {
  const Shape in = d.shape(x);
  const int64_t axis = d.axis(in);
  expect_fit(in[axis] <= (d.type() == kInt8 ? 30 : 300), "its sums would be inaccurate");
  const Fields options = {{"exclusive", int64_t{d.draws().flag("inclusive|exclusive")}},
                          {"reverse", int64_t{d.draws().flag("forward|reverse")}}};
  const double sum = typical_sum(d.spread(x), {1, 0, 1}, in[axis]) * d.encoding(x).scale();
  return d.apply({x, d.integers({axis}, Shape{})}, d.fitted(d.type(), sum), options);
}

// The oracles have no result once a row's exponentials sum to `most`. Those of values that lie 12
// below the largest add less than 1 in all.
void expect_few_peaks(Draft& d, int x, double beta, int64_t most) {
  const int64_t length = d.shape(x).back();
  if (length < most) return;
  expect_fit(d.encoding(x).is_quantized(), "float sums this long depend on their order");
  const Tensor logits = d.values(x);
  const double reach = 12 / (beta * d.encoding(x).scale());
  std::vector<int64_t> row(length);
  for (int64_t first = 0; first < logits.size(); first += length) {
    for (int64_t i = 0; i < length; ++i)
      row[i] = graph::load_integer(logits.dtype(), logits.bytes().data(), first + i);
    const auto least = static_cast<double>(std::ranges::max(row)) - reach;
    expect_fit(
        std::ranges::count_if(
            row, [&](int64_t logit) { return static_cast<double>(logit) > least; }) < most - 1,
        "its exponentials sum to too much");
  }
}

int softmax(Draft& d, int x) {
  const double beta =
      std::ldexp(1, static_cast<int>(d.draws().seldom("beta's exponent", -2, 5, 4)));
  const DType dtype = d.type(1);
  expect_few_peaks(d, x, beta, is_float(dtype) ? 1100 : dtype == kInt16 ? 4096 : 512);
  Encoding output = fixed(dtype, 0x1p-8, dtype == kInt8 ? -128 : 0);
  if (dtype == kInt16)
    output = d.type() == kInt16 ? fixed(kInt16, 0x1p-15) : fixed(kInt16, 0x1p-16, -32768);
  return d.apply({x}, output, {{"beta", beta}});
}

int log_softmax(Draft& d, int x) {
  expect_few_peaks(d, x, 1, 1100);
  return d.apply({x}, fixed(d.type(), 0x1p-4, d.type() == kInt8 ? 127 : 255));
}

int l2_normalization(Draft& d, int x) {
  expect_fit(d.shape(x).back() <= 1100, "its sums may overflow");
  return d.apply({x}, fixed(d.type(), 0x1p-7, d.type() == kUint8 ? 128 : 0));
}

}  // namespace

std::vector<Sampler> reduction_samplers() {
  constexpr std::string_view kAll = "int8 int16 uint8 float32";
  constexpr std::string_view kNumbers = "int8 int16 int32 int64 uint8 float32";
  constexpr std::string_view kPositions = "int8:int32 float32:int32 float32:int64 uint8:int32";
  return {
      {"AVERAGE_POOL_2D", kAll, images, pool, kChains, 3},
      {"MAX_POOL_2D", kAll, images, pool, kChains, 2},
      {"L2_POOL_2D", "float32", images, pool, kChains},
      {"MEAN", kNumbers, any_tensor, reduction, kChains},
      {"SUM", kNumbers, any_tensor, reduction, kChains},
      {"REDUCE_MAX", kNumbers, any_tensor, reduction, kChains},
      {"REDUCE_MIN", kNumbers, any_tensor, reduction, kChains},
      {"REDUCE_ALL", "bool", any_tensor, reduction},
      {"REDUCE_ANY", "bool", any_tensor, reduction},
      {"ARG_MAX", kPositions, any_tensor, position},
      {"ARG_MIN", kPositions, any_tensor, position},
      {"ADD_N", "int8 int32 float32", summands, add_n},
      {"CUMSUM", "int8 int32 int64 float32", summands, cumsum},
      {"SOFTMAX", "int8 int8:int16 int16 uint8 float32", any_tensor, softmax, kChains, 3},
      {"LOG_SOFTMAX", "int8 uint8 float32", any_tensor, log_softmax},
      {"L2_NORMALIZATION", "int8 uint8 float32", any_tensor, l2_normalization},
  };
}

}  // namespace assay::cases::tflite
