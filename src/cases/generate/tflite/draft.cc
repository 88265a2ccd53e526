#include "cases/generate/tflite/draft.h"

#include <algorithm>
#include <cmath>

#include "base/sizes.h"
#include "cases/inputs.h"
#include "graph/fit.h"

namespace assay::cases::tflite {
namespace {

using formats::tflite::OperatorEntry;

bool is_quantized(DType dtype) {
  return dtype == DType::kInt8 || dtype == DType::kUint8 || dtype == DType::kInt16;
}

// TFLite Micro's kernels take no more.
constexpr int64_t kMostAxes = 4;

}  // namespace

Domain Encoding::domain() const {
  const bool is_wide = !is_float(dtype) && bits_of(dtype) > 16;
  return is_wide ? Domain::within(20'000) : Domain::of(dtype, zero());
}

Encoding fixed(DType dtype, double scale, int64_t zero_point) {
  if (is_float(dtype)) return {dtype};
  return {dtype, {{static_cast<float>(scale)}, {zero_point}}};
}

double half_range(DType dtype) { return std::ldexp(1, bits_of(dtype) - 1) - 1; }

Draft::Draft(Draws& draws, const Bounds& bounds, Format format)
    : cases::Draft(draws, bounds, format) {
  model().subgraphs[0].name = "main";
}

Shape Draft::shape(int index) {
  const std::vector<int>& inputs = model().subgraphs[0].inputs;
  const bool is_known = tensor(index).data || std::ranges::count(inputs, index) > 0 ||
                        index < model().subgraphs[0].operators.back().outputs[0];
  if (!is_known) values(index);
  return tensor(index).shape;
}

Tensor Draft::values(int index) {
  const formats::tflite::Tensor& known = tensor(index);
  if (known.data) return Tensor({known.dtype, known.shape, known.data.data()});
  const std::vector<int>& inputs = model().subgraphs[0].inputs;
  const auto input = std::ranges::find(inputs, index);
  if (input != inputs.end()) return specimen_.inputs[input - inputs.begin()];
  if (!latest_ || latest_->first != index) {
    model().subgraphs[0].outputs = {index};
    compute_outputs(specimen_);
    expect_fit(
        specimen_.has_oracle && std::ssize(specimen_.outputs[0].bytes()) <= bounds_.most_bytes / 8,
        "the graph cannot go on from this layer");
    latest_.emplace(index, std::move(specimen_.outputs[0]));
  }
  return latest_->second;
}

Spread Draft::spread(int index) {
  return spread_of(values(index), static_cast<double>(encoding(index).zero()));
}

double Draft::magnitude(int index) {
  return std::max(spread(index).largest, is_float(dtype(index)) ? 0x1p-6 : 1) *
         encoding(index).scale();
}

double Draft::scale_near(const std::string& name, double wanted) {
  int exponent = 0;
  std::frexp(wanted, &exponent);
  if (!draws().has_uneven_scales()) return std::ldexp(1, exponent);
  return static_cast<float>(wanted * draws().stream(name + " scale").real(0.8, 1.3));
}

Encoding Draft::any_encoding(const std::string& name, DType dtype) {
  if (!is_quantized(dtype)) return {dtype};
  const int64_t exponent =
      draws().number(name + " scale's exponent", -4, 3, Aspect::kScaling,
                     [](Random& random) { return random.one_in(2) ? random.between(-4, 3) : 0; });
  const double span = std::ldexp(3.9, static_cast<int>(exponent));
  const int64_t zero = zero_point(name, dtype);
  return fixed(dtype, scale_near(name, span / half_range(dtype)), zero);
}

double Draft::gain() {
  return std::ldexp(1, static_cast<int>(draws().number(
                           "output scale's exponent", -8, 8, Aspect::kScaling, [](Random& random) {
                             if (random.one_in(24)) return random.between(-8, 8);
                             return random.one_in(4) ? random.between(-2, 2) : 0;
                           })));
}

Encoding Draft::fitted(DType dtype, double magnitude) {
  if (!is_quantized(dtype)) return {dtype};
  const int64_t zero = zero_point("output", dtype);
  const double wanted = magnitude / half_range(dtype) * (is_graph ? 1 : gain());
  // An activation's bounds must fit 32 bits once they are quantized.
  return fixed(dtype, scale_near("output", std::clamp(wanted, 0x1p-26, 0x1p20)), zero);
}

int Draft::declare(const std::string& name, const Encoding& encoding, const Shape& shape) {
  std::vector<formats::tflite::Tensor>& tensors = model().subgraphs[0].tensors;
  const int index = static_cast<int>(tensors.size());
  std::string unique = fmt::format("{}_{}", name, index);
  std::ranges::replace(unique, ' ', '_');
  tensors.push_back({std::move(unique), encoding.dtype, shape, encoding.quantization});
  return index;
}

int Draft::input(const std::string& name, const Encoding& encoding, const Shape& shape,
                 const std::optional<Domain>& domain) {
  input_values(name, encoding.dtype, shape, domain.value_or(encoding.domain()));
  return model().subgraphs[0].inputs.emplace_back(declare(name, encoding, shape));
}

int Draft::constant(const std::string& name, const Encoding& encoding, const Shape& shape,
                    const std::optional<Domain>& domain) {
  return constant(name, encoding,
                  constant_values(name, encoding.dtype, shape, domain.value_or(encoding.domain())));
}

int Draft::constant(const std::string& name, const Encoding& encoding, const TensorView& values) {
  const int index = declare(name, encoding, {values.shape.begin(), values.shape.end()});
  tensor(index).data = Bytes::copy_of(
      {static_cast<const std::byte*>(values.data), graph::byte_count(values.dtype, values.shape)});
  return index;
}

int Draft::integers(const Shape& values, const std::optional<Shape>& shape) {
  const Shape dims = shape.value_or(Shape{std::ssize(values)});
  return constant("integers", {DType::kInt32},
                  graph::convert({DType::kInt64, dims, values.data()}, DType::kInt32));
}

int Draft::state(const std::string& name, const Encoding& encoding, const Shape& shape) {
  charge_bytes(encoding.dtype, shape);
  const int index = declare(name, encoding, shape);
  tensor(index).is_variable = true;
  return index;
}

int Draft::result(const Encoding& encoding, const Shape& shape) {
  return declare("result", encoding, shape);
}

int Draft::apply(std::vector<int> inputs, const Encoding& output, Fields options, int results) {
  OperatorEntry entry{std::string(op), std::move(inputs), {}, std::move(options)};
  for (int i = 0; i < results; ++i) entry.outputs.push_back(result(output));
  return add(std::move(entry));
}

int Draft::add(OperatorEntry entry) {
  const OperatorEntry& added = model().subgraphs[0].operators.emplace_back(std::move(entry));
  return added.outputs.empty() ? kAbsent : added.outputs[0];
}

int64_t Draft::activation() {
  return draws().choose("no activation|RELU|RELU_N1_TO_1|RELU6", {12, 4, 1, 3});
}

Specimen Draft::finish() {
  formats::tflite::Subgraph& main = model().subgraphs[0];
  main.outputs = main.operators.back().outputs;
  // A compiler must keep an inner tensor that is also an output.
  if (history.size() > 2 && draws().flag("one output|an inner tensor as a second output", 5))
    main.outputs.push_back(history[history.size() / 2]);
  return finished();
}

int any_tensor(Draft& d) {
  const Shape shape = d.any_shape(1, kMostAxes);
  return d.input("input", d.any_encoding("input", d.type()), shape);
}

int images(Draft& d) {
  const Shape shape = d.image_shape();
  return d.input("input", d.any_encoding("input", d.type()), shape);
}

int first_operand(Draft& d) {
  return d.input("input", d.any_encoding("input", d.type()), d.broadcasting_shapes(kMostAxes)[0]);
}

int partner(Draft& d, int x, const Encoding& encoding, const std::optional<Domain>& domain) {
  if (!d.is_graph) {
    Shape shape = d.broadcasting_shapes(kMostAxes)[1];
    const bool drops_axes =
        shape.size() > 1 && shape[0] == 1 && d.draws().flag("equal ranks|unequal ranks", 4);
    if (drops_axes)
      shape.erase(shape.begin(),
                  std::find_if(shape.begin(), shape.end() - 1, [](int64_t n) { return n > 1; }));
    return d.input("second input", encoding, shape, domain);
  }
  const Shape shape = d.shape(x);
  const int earlier = d.history[d.pattern_start];
  if (d.keeps_shape && broadcasts_to(shape, d.shape(earlier))) return earlier;
  return d.constant("operand", encoding, d.broadcast_of(shape, "operand"), domain);
}

Sliding slide(Draft& d, const Shape& images, bool dilates) {
  const bool is_same = d.keeps_shape || d.draws().flag("VALID|SAME");
  Sliding sliding{{{"padding", int64_t{is_same ? 0 : 1}}}};
  sliding.pixels = images[0];
  for (const int axis : {1, 2}) {
    const std::string name = axis == 1 ? "h" : "w";
    const int64_t size = images[axis];
    const Draft::Window window = d.window(name, is_same ? 48 : size, dilates);
    (axis == 1 ? sliding.height : sliding.width) = window.filter;
    sliding.options.set("stride_" + name, window.stride);
    if (dilates) sliding.options.set("dilation_" + name + "_factor", window.dilation);
    sliding.taps *= std::min(window.filter, divide_up(size, window.dilation));
    sliding.pixels *= divide_up(is_same ? size : size - window.extent() + 1, window.stride);
  }
  sliding.options.set("fused_activation_function", d.activation());
  return sliding;
}

}  // namespace assay::cases::tflite
