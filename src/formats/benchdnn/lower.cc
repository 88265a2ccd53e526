#include "formats/benchdnn/lower.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "formats/benchdnn/drivers.h"
#include "formats/benchdnn/post_ops.h"
#include "formats/benchdnn/products.h"
#include "graph/elements.h"

namespace assay::formats::benchdnn {
namespace {

using graph::ValueId;
using ops::Expr;
using Channels = std::vector<double>;  // One value for all channels, or one for each.

// The root mean square of an int8 that is uniform over its range.
constexpr double kInt8Spread = 74;

bool is_byte(DType dtype) { return dtype == DType::kInt8 || dtype == DType::kUint8; }

bool holds(DType dtype, const Parameter& zero_point) {
  return !zero_point.per_channel &&
         zero_point.value >= static_cast<double>(graph::lowest_integer(dtype)) &&
         zero_point.value <= static_cast<double>(graph::highest_integer(dtype));
}

// A zero point of 8-bit data, once that is int8.
int64_t as_int8(DType dtype, double zero_point) {
  return static_cast<int64_t>(zero_point) - (dtype == DType::kUint8 ? 128 : 0);
}

Channels quotients(const Channels& a, const Channels& b) {
  Channels result(std::max(a.size(), b.size()));
  for (size_t i = 0; i < result.size(); ++i) result[i] = a[i % a.size()] / b[i % b.size()];
  return result;
}

// Nothing if RESCALE cannot express one of them.
std::optional<std::vector<Scale>> fixed_point(const Channels& reals) {
  std::vector<Scale> scales;
  for (const double real : reals) {
    if (!(real >= 0 && real < 0x1p28)) return std::nullopt;
    const int shift = real == 0 ? 62 : std::min(30 - std::ilogb(real), 62);
    const double multiplier = std::min(std::round(std::ldexp(real, shift)), 0x1p31 - 1);
    scales.push_back({static_cast<int32_t>(multiplier), shift});
  }
  return scales;
}

class Lowering {
 public:
  Lowering(const Problem& problem, graph::Graph& graph, Draw draw)
      : problem_(problem),
        settings_(*problem.settings),
        builder_(graph, draw),
        source_(tensor("src", settings_.source_type, 0, settings_.source_tag)),
        weights_(tensor("wei", settings_.weight_type, 1, settings_.weight_tag)),
        destination_(tensor("dst", settings_.destination_type, 2, settings_.destination_tag)),
        rank_(static_cast<int>(source_.shape.size())),
        channels_(destination_.shape.back()) {
    if (source_.is_image && images().has_groups) weights_.groups = images().groups;
  }

  void forward() {
    const ValueId source = builder_.add_input(source_);
    const ValueId weights = builder_.add_drawn(weights_);
    const Parameters& zero_points = settings_.zero_points;
    const bool sums_integers = is_byte(source_.dtype) && is_byte(weights_.dtype) &&
                               holds(weights_.dtype, zero_points.weights) &&
                               std::abs(zero_points.source.value) < 0x1p14;
    builder_.add_output(destination_, sums_integers ? integer_forward(source, weights)
                                                    : float_forward(source, weights));
  }

  void backward_data() {
    const ValueId gradient = builder_.add_input(destination_);
    add_gradient(source_gradient, gradient, weights_, builder_.add_drawn(weights_), source_);
  }

  void backward_weights() {
    const ValueId gradient = builder_.add_input(destination_);
    add_gradient(weight_gradient, gradient, source_, builder_.add_input(source_), weights_);
    if (const std::optional<DType> dtype = settings_.bias_type()) {
      const ValueId rows =
          builder_.reshape(builder_.convert(gradient, destination_.dtype, DType::kFloat32),
                           {builder_.type(gradient).size() / channels_, channels_});
      const ValueId sums =
          builder_.add(Op::kReduceSum, {rows}, DType::kFloat32, {{attr::kAxis, 0}});
      builder_.add_output({"bia", *dtype, {channels_}},
                          builder_.convert(sums, DType::kFloat32, *dtype));
    }
  }

 private:
  ProblemTensor tensor(std::string name, DType dtype, size_t index, const Tag& tag) const {
    return {std::move(name), dtype, problem_.shapes()[index], tag, 0, problem_.driver->has_images};
  }

  const Descriptor& images() const { return std::get<Descriptor>(problem_.sizes); }

  // Operators take two floats of one type. Any other pair meets in float32.
  static DType common_type(const ProblemTensor& a, const ProblemTensor& b) {
    return a.dtype == b.dtype && is_float(a.dtype) ? a.dtype : DType::kFloat32;
  }

  void add_gradient(decltype(source_gradient)* derive, ValueId gradient,
                    const ProblemTensor& factor, ValueId values, const ProblemTensor& result) {
    const DType dtype = common_type(destination_, factor);
    const DType sum_type = is_float(result.dtype) ? result.dtype : DType::kFloat32;
    const Expr upstream{builder_, builder_.convert(gradient, destination_.dtype, dtype)};
    const Expr sums = derive(images(), upstream,
                             {builder_, builder_.convert(values, factor.dtype, dtype)}, sum_type);
    builder_.add_output(result, builder_.convert(sums.id(), sum_type, result.dtype));
  }

  // The destination's shape, with 1 for each of oneDNN's axes whose bit is clear.
  Shape masked_shape(int64_t mask) const {
    Shape shape = destination_.shape;
    for (int axis = 0; axis < rank_; ++axis) {
      const int bit = !destination_.is_image || axis == 0 ? axis : axis == rank_ - 1 ? 1 : axis + 1;
      if ((mask >> bit & 1) == 0) shape[axis] = 1;
    }
    return shape;
  }

  int64_t channel_mask() const { return destination_.is_image ? 2 : int64_t{1} << (rank_ - 1); }

  Channels draw_bias(double largest) const {
    if (!settings_.bias_type()) return {0};
    return builder_.draw_reals(graph::element_count(masked_shape(settings_.bias_mask)), -largest,
                               largest);
  }

  Expr bias_term(DType dtype, const Channels& bias) {
    return {builder_, builder_.constant_of(
                          dtype, bias, masked_shape(bias.size() == 1 ? 0 : settings_.bias_mask))};
  }

  ValueId plus_bias(ValueId value, const Channels& bias) {
    return bias == Channels{0} ? value
                               : (Expr{builder_, value} + bias_term(DType::kFloat32, bias)).id();
  }

  ValueId weigh(ValueId source, int64_t source_zp, ValueId weights, int64_t weight_zp,
                const Channels& bias, DType dtype) {
    return problem_.with_sizes([&](const auto& sizes) {
      return product(sizes, {{builder_, source}, source_zp}, {{builder_, weights}, weight_zp},
                     bias_term(dtype, bias))
          .id();
    });
  }

  Channels draw_zero_points(const Parameter& zero_point, int64_t channels) const {
    if (!zero_point.per_channel) return {zero_point.value};
    Channels values = builder_.draw_reals(channels, -16, 16);
    for (double& value : values) value = std::round(value);
    return values;
  }

  Channels draw_scales(const Parameter& scale, double typical) const {
    if (!scale.per_channel) return {scale.value};
    return builder_.draw_reals(channels_, typical / 2, typical * 3 / 2);
  }

  // The source's scale times the weights'.
  Channels draw_sum_scales(double typical_weight_scale) const {
    Channels scales = draw_scales(settings_.scales.weights, typical_weight_scale);
    for (double& scale : scales) scale *= settings_.scales.source.value;
    return scales;
  }

  Expr channel_term(const Channels& values) {
    return {builder_, builder_.channel_constant(DType::kFloat32, values, rank_)};
  }
  ValueId plus(ValueId value, const Channels& values) {
    return values == Channels{0} ? value : (Expr{builder_, value} + channel_term(values)).id();
  }
  ValueId times(ValueId value, const Channels& values) {
    return values == Channels{1} ? value : (Expr{builder_, value} * channel_term(values)).id();
  }

  // `value` as `dtype`, which is int32 or float32, less its zero points.
  ValueId centred(ValueId value, const ProblemTensor& operand, const Parameter& zero_point,
                  DType dtype) {
    value = builder_.convert(value, operand.dtype, dtype);
    if (zero_point == Parameter{}) return value;
    const Channels zero_points = draw_zero_points(zero_point, operand.shape.back());
    return builder_.add(Op::kSub, {value, builder_.channel_constant(dtype, zero_points, rank_)},
                        dtype);
  }

  bool changes_sums() const {
    return settings_.scales != kUnitScales || !settings_.post_ops.empty() ||
           settings_.zero_points.destination != Parameter{};
  }

  ValueId float_forward(ValueId source, ValueId weights) {
    const Parameters& zero_points = settings_.zero_points;
    if (common_type(source_, weights_) == DType::kFloat32 || zero_points != Parameters{}) {
      source = centred(source, source_, zero_points.source, DType::kFloat32);
      weights = centred(weights, weights_, zero_points.weights, DType::kFloat32);
    }
    const Channels bias = draw_bias(1);
    if (is_float(destination_.dtype) && !changes_sums()) {
      return weigh(source, 0, weights, 0, bias, destination_.dtype);
    }
    const Channels scales = draw_sum_scales(1);
    if (scales == Channels{1}) return finish(weigh(source, 0, weights, 0, bias, DType::kFloat32));
    return finish(
        plus_bias(times(weigh(source, 0, weights, 0, {0}, DType::kFloat32), scales), bias));
  }

  ValueId integer_sums(ValueId source, ValueId weights, const Channels& bias) {
    const auto signed_bytes = [&](ValueId value, const ProblemTensor& operand) {
      return operand.dtype == DType::kUint8 ? builder_.flip_sign(value) : value;
    };
    const Parameters& zero_points = settings_.zero_points;
    weights = signed_bytes(weights, weights_);
    const int64_t weight_zp = as_int8(weights_.dtype, zero_points.weights.value);
    if (holds(source_.dtype, zero_points.source)) {
      const int64_t source_zp = as_int8(source_.dtype, zero_points.source.value);
      return weigh(signed_bytes(source, source_), source_zp, weights, weight_zp, bias,
                   DType::kInt32);
    }
    source = centred(source, source_, zero_points.source, DType::kInt32);
    return weigh(builder_.cast(source, DType::kInt16), 0, weights, weight_zp, bias, DType::kInt32);
  }

  ValueId integer_forward(ValueId source, ValueId weights) {
    // The scales that are ours to pick spread the results over 8 bits, and saturate only a few.
    const int64_t terms =
        problem_.with_sizes([](const auto& sizes) { return sizes.products_per_output(); });
    const double typical_sum = kInt8Spread * kInt8Spread * std::sqrt(static_cast<double>(terms));
    if (destination_.dtype == DType::kInt32 && !changes_sums()) {
      return integer_sums(source, weights, draw_bias(typical_sum));
    }
    const Channels scales = draw_sum_scales(48 / typical_sum);
    if (is_byte(destination_.dtype) && settings_.post_ops.empty()) {
      if (auto fixed =
              fixed_point(quotients(scales, draw_scales(settings_.scales.destination, 1)))) {
        return requantize(integer_sums(source, weights, draw_bias(typical_sum)), std::move(*fixed));
      }
    }
    const ValueId sums = builder_.cast(integer_sums(source, weights, {0}), DType::kFloat32);
    return finish(plus_bias(times(sums, scales), draw_bias(16)));
  }

  ValueId requantize(ValueId sums, std::vector<Scale> scales) {
    const DType dtype = destination_.dtype;
    const Parameter& zero_point = settings_.zero_points.destination;
    ops::RescaleSpec spec{.scales = std::move(scales), .rounding = Rounding::kDouble};
    if (holds(dtype, zero_point)) {
      spec.output_zp = as_int8(dtype, zero_point.value);
    } else {
      const Channels offsets = draw_zero_points(zero_point, channels_);
      sums = builder_.add(Op::kAdd,
                          {builder_.rescale(sums, DType::kInt32, spec),
                           builder_.channel_constant(DType::kInt32, offsets, rank_)},
                          DType::kInt32);
      spec = {.output_zp = as_int8(dtype, 0)};
    }
    const ValueId bytes = builder_.rescale(sums, DType::kInt8, spec);
    return dtype == DType::kUint8 ? builder_.flip_sign(bytes) : bytes;
  }

  // An input that varies along the axes in `mask`.
  Expr post_op_operand(DType dtype, int64_t mask, const Tag& tag) {
    const size_t number = builder_.graph().main().inputs.size();
    const ProblemTensor operand{
        fmt::format("operand{}", number), dtype, masked_shape(mask), tag, 0, destination_.is_image};
    return {builder_, builder_.convert(builder_.add_input(operand), dtype, DType::kFloat32)};
  }

  Expr post_op(const PostOp& op, const Expr& x) {
    if (op.kind == PostOp::Kind::kEltwise) return apply_eltwise(op, x);
    const Expr operand = post_op_operand(op.dtype.value_or(destination_.dtype),
                                         op.per_channel ? channel_mask() : op.mask,
                                         op.kind == PostOp::Kind::kSum ? destination_.tag : op.tag);
    if (op.name != "select") return apply_with_operand(op, x, operand);
    return apply_select(post_op_operand(DType::kInt8, op.condition_mask, {}), x, operand);
  }

  // From the scaled float32 sums with their bias to the destination.
  ValueId finish(ValueId value) {
    for (const PostOp& op : settings_.post_ops) value = post_op(op, {builder_, value}).id();
    value = times(value, quotients({1}, draw_scales(settings_.scales.destination, 1)));
    value = plus(value, draw_zero_points(settings_.zero_points.destination, channels_));
    return builder_.convert(value, DType::kFloat32, destination_.dtype);
  }

  const Problem& problem_;
  const Settings& settings_;
  OperandBuilder builder_;
  ProblemTensor source_;
  ProblemTensor weights_;
  ProblemTensor destination_;
  int rank_;
  int64_t channels_;
};

void expect_supported(const Problem& problem) {
  const Settings& settings = *problem.settings;
  if (!settings.skip_reason.empty()) fail<UnsupportedError>("{}", settings.skip_reason);
  const auto [source, weights, destination] = problem.shapes();
  if (source.size() != weights.size())
    fail<UnsupportedError>("the weights have more axes than the source");
  if (source[0] == 0) fail<UnsupportedError>("the batch is empty");
  if (std::ranges::count(source, 0) + std::ranges::count(weights, 0) > 0)
    fail<UnsupportedError>("a matrix is empty");
  if (settings.direction != Direction::kForward &&
      (settings.scales != kUnitScales || settings.zero_points != Parameters{} ||
       !settings.post_ops.empty())) {
    fail<UnsupportedError>("scales, zero points and post-ops are supported only going forward");
  }
  for (const Parameters& all : {settings.scales, settings.zero_points}) {
    for (const Parameter& one : {all.source, all.weights, all.destination}) {
      if (one.mask && *one.mask != int64_t{1} << (source.size() - 1)) {
        fail<UnsupportedError>(
            "scales and zero points may vary only along the last axis, but the mask is {}",
            *one.mask);
      }
    }
  }
}

}  // namespace

graph::Graph lower(const Problem& problem, Draw draw) {
  expect_supported(problem);
  graph::Graph graph{.format = "benchdnn", .tosa_rules = false};
  Lowering lowering(problem, graph, draw);
  switch (problem.settings->direction) {
    case Direction::kForward:
      lowering.forward();
      break;
    case Direction::kBackwardData:
      lowering.backward_data();
      break;
    case Direction::kBackwardWeights:
      lowering.backward_weights();
      break;
  }
  return graph;
}

}  // namespace assay::formats::benchdnn
