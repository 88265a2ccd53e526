#include "ops/families/rescale.h"

#include <algorithm>
#include <cmath>

#include "ops/families.h"
#include "ops/validate.h"

namespace assay::ops {
namespace {

struct RescaleInput {
  enum Index { kInput, kMultiplier, kShift, kInputZp, kOutputZp };
};

int64_t extended(const Operand& operand, int64_t offset, bool is_unsigned) {
  const int64_t value = operand.integer(offset);
  return is_unsigned ? static_cast<int64_t>(zero_extend(value, bits_of(operand.dtype()))) : value;
}

int64_t rescale_zero_point(const Site& site, RescaleInput::Index input) {
  const Operand& operand = site.input(input);
  if (!operand.known()) return 0;
  const bool is_input = input == RescaleInput::kInputZp;
  const bool is_unsigned =
      site.attributes().get(is_input ? attr::kInputUnsigned : attr::kOutputUnsigned);
  const int64_t value = extended(operand, 0, is_unsigned);
  const bool allowed = value == 0 || operand.dtype() == DType::kInt8 ||
                       (operand.dtype() == DType::kInt16 && value == 32768);
  site.error_if(
      !allowed,
      "a zero point must be 0, except for 8 bits and 32768 for uint16, but {} is the {}{} {}",
      is_input ? "input_zp" : "output_zp", is_unsigned ? "u" : "", name_of(operand.dtype()), value);
  return value;
}

// INEXACT_ROUND allows any result within bounds that SINGLE_ROUND meets.
Rounding rounding_of(const Site& site) {
  return site.attributes().get(attr::kRoundingMode) == RoundingMode::kDoubleRound
             ? Rounding::kDouble
             : Rounding::kSingle;
}

Scale scale_of(const Site& site, int64_t channel) {
  return {static_cast<int32_t>(site.input(RescaleInput::kMultiplier).integer(channel)),
          static_cast<int32_t>(site.input(RescaleInput::kShift).integer(channel))};
}

bool is_defined(Scale scale) {
  return scale.multiplier >= 0 && scale.shift >= 2 && scale.shift <= 62;
}

void check_modes(Check& check) {
  const graph::Attributes& attributes = check.attributes();
  if (attributes.get(attr::kRoundingMode) == RoundingMode::kInexactRound)
    check.needs("EXT-INEXACTROUND");
  if (rounding_of(check) == Rounding::kDouble) check.needs("EXT-DOUBLEROUND");

  const DType input = check.input(RescaleInput::kInput).dtype(), output = check.output_type().dtype;
  const DType multiplier = check.input(RescaleInput::kMultiplier).dtype();
  const bool scale32 = attributes.get(attr::kScale32);
  check.error_if(scale32 && input == DType::kInt48, "scale32 must be false for an int48 input");
  check.error_if(!scale32 && rounding_of(check) == Rounding::kDouble, "DOUBLE_ROUND needs scale32");
  check.error_if(scale32 != (multiplier == DType::kInt32), "scale32 is {}, but multiplier is {}",
                 scale32, name_of(multiplier));

  const bool from_unsigned = attributes.get(attr::kInputUnsigned);
  const bool to_unsigned = attributes.get(attr::kOutputUnsigned);
  check.error_if(from_unsigned && to_unsigned,
                 "the input and the output must not both be unsigned");
  check.error_if((from_unsigned || to_unsigned) && std::max(bits_of(input), bits_of(output)) > 16,
                 "with an unsigned side both must have 8 or 16 bits, but they are {} and {}",
                 name_of(input), name_of(output));
}

void check_rescale(Check& check) {
  check_modes(check);
  const Shape& shape = check.input(RescaleInput::kInput).shape();
  const bool per_channel = check.attributes().get(attr::kPerChannel);
  check.error_if(per_channel && shape.empty(), "per_channel needs an input of rank 1 or more");
  for (const RescaleInput::Index input : {RescaleInput::kMultiplier, RescaleInput::kShift}) {
    check.expect_shape(input, {per_channel ? shape.back() : 1});
  }
  for (const RescaleInput::Index input : {RescaleInput::kInputZp, RescaleInput::kOutputZp}) {
    check.expect_shape(input, {1});
    rescale_zero_point(check, input);
  }
  check.infer(shape);
}

// What TOSA allows as the input of a scale with 32 bits, once the zero point is taken off.
class InputDomain {
 public:
  explicit InputDomain(const Site& site)
      : applies_(site.attributes().get(attr::kScale32) && site.graph().tosa_rules),
        // Not one of TOSA's attributes: it keeps the narrower domain of old graphs.
        sign_bits_(site.attributes().get(attr::kHalfRange) ? 2 : 1) {}

  int64_t bound(Scale scale) const { return int64_t{1} << (scale.shift - sign_bits_); }
  bool allows(int64_t value, Scale scale) const {
    return !applies_ || (value >= -bound(scale) && value < bound(scale));
  }

 private:
  bool applies_;
  int sign_bits_;
};

template <class ApplyScale>
void rescale(const Call& call, const ApplyScale& apply) {
  const graph::Attributes& attributes = call.attributes();
  const Operand &input = call.input(RescaleInput::kInput), &output = call.output();
  const int64_t input_zp = rescale_zero_point(call, RescaleInput::kInputZp);
  const int64_t output_zp = rescale_zero_point(call, RescaleInput::kOutputZp);
  const bool from_unsigned = attributes.get(attr::kInputUnsigned);
  const int64_t lowest =
      attributes.get(attr::kOutputUnsigned) ? 0 : graph::lowest_integer(output.dtype());
  const int64_t highest = lowest + (int64_t{1} << bits_of(output.dtype())) - 1;
  const InputDomain domain(call);

  for (int64_t i = 0; i < output.size(); ++i) {
    const Scale scale = scale_of(call, i % call.input(RescaleInput::kShift).size());
    call.require(
        is_defined(scale),
        "multiplier must not be negative and shift must be 2 to 62, but they are {} and {}",
        scale.multiplier, scale.shift);
    const int64_t value = extended(input, i, from_unsigned) - input_zp;
    const int64_t bound = domain.bound(scale);
    call.require(domain.allows(value, scale),
                 "with shift {} a value must be {} to {}, but element {} is {}", scale.shift,
                 -bound, bound - 1, i, value);
    const int64_t scaled = call.fit(apply(value, scale), 32);
    output.set(i, std::clamp(call.add(scaled, output_zp, 32), lowest, highest));
  }
}

void run_rescale(const Call& call) {
  rescale(call, [rounding = rounding_of(call)](int64_t value, Scale scale) {
    return apply_scale(value, scale, rounding);
  });
}

Interval range_of_rescale(Bounding& node) {
  const bool from_unsigned = node.attributes().get(attr::kInputUnsigned);
  const Interval stored = node.of(RescaleInput::kInput);
  const Interval values =
      (from_unsigned ? as_unsigned(stored, bits_of(node.input(RescaleInput::kInput).dtype()))
                     : stored) -
      rescale_zero_point(node, RescaleInput::kInputZp);
  const int64_t output_zp = rescale_zero_point(node, RescaleInput::kOutputZp);
  const InputDomain domain(node);
  const Rounding rounding = rounding_of(node);
  const auto lowest = static_cast<int64_t>(values.lowest),
             highest = static_cast<int64_t>(values.highest);
  Extent extent;
  for (int64_t channel = 0; channel < node.input(RescaleInput::kShift).size(); ++channel) {
    const Scale scale = scale_of(node, channel);
    if (!is_defined(scale)) {
      node.expect(false);
      return any_value(node);
    }
    node.expect(domain.allows(lowest, scale) && domain.allows(highest, scale));
    extent.include(apply_scale(lowest, scale, rounding), apply_scale(highest, scale, rounding));
  }
  const Interval all = node.fit(node.fit(extent.interval(), 32) + output_zp, 32);
  return node.attributes().get(attr::kOutputUnsigned) ? any_value(node)
                                                      : all.clamped(any_value(node));
}

}  // namespace

void run_inexact_rescale(const Call& call, Extreme extreme) {
  const auto output_zp = static_cast<double>(rescale_zero_point(call, RescaleInput::kOutputZp));
  rescale(call, [&](int64_t value, Scale scale) {
    const double exact = std::ldexp(static_cast<double>(value) * scale.multiplier, -scale.shift);
    const double error = 0.5 + (3 * std::abs(exact) + std::abs(exact + output_zp)) * 0x1p-24;
    // The REQUIRE that the result fits 32 bits is about the exact one.
    call.fit(apply_scale(value, scale), 32);
    const double limit =
        extreme == Extreme::kLowest ? std::ceil(exact - error) : std::floor(exact + error);
    return static_cast<int64_t>(std::clamp<double>(limit, INT32_MIN, INT32_MAX));
  });
}

std::optional<RescaleSpec> constant_rescale(const graph::Graph& graph, const graph::Node& node) {
  const std::vector<Operand> inputs = constant_operands(graph, node);
  if (!std::all_of(inputs.begin() + RescaleInput::kMultiplier, inputs.end(),
                   [](const Operand& input) { return input.known(); })) {
    return std::nullopt;
  }
  const Site site(graph, node, inputs);
  RescaleSpec spec{.scales = std::vector<Scale>(inputs[RescaleInput::kShift].size()),
                   .rounding = rounding_of(site),
                   .input_zp = rescale_zero_point(site, RescaleInput::kInputZp),
                   .output_zp = rescale_zero_point(site, RescaleInput::kOutputZp),
                   .scale32 = node.attributes.get(attr::kScale32),
                   .input_unsigned = node.attributes.get(attr::kInputUnsigned),
                   .output_unsigned = node.attributes.get(attr::kOutputUnsigned)};
  for (int64_t channel = 0; channel < std::ssize(spec.scales); ++channel) {
    spec.scales[channel] = scale_of(site, channel);
    if (!is_defined(spec.scales[channel])) return std::nullopt;
  }
  return spec;
}

std::vector<Operator> rescale_operators() {
  return {
      {Op::kRescale,
       "input: In, const multiplier: Multiplier, const shift: int8, const input_zp: In, "
       "const output_zp: Out -> output: Out",
       {{"int8|int16|int32 int16|int32 int8|int16|int32", "PRO-INT"},
        {"int48 int16|int32 int8|int16|int32"}},
       check_rescale,
       run_rescale,
       {.attributes = {attr::kScale32, attr::kRoundingMode, attr::kPerChannel, attr::kInputUnsigned,
                       attr::kOutputUnsigned, attr::kHalfRange},
        .range = range_of_rescale}},
  };
}

}  // namespace assay::ops
