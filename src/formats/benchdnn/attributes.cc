#include "formats/benchdnn/attributes.h"

#include <span>

#include "base/fail.h"
#include "base/text.h"
#include "formats/benchdnn/post_ops.h"
#include "formats/benchdnn/values.h"

namespace assay::formats::benchdnn {
namespace {

using Fields = std::span<const std::string_view>;

constexpr int64_t kChannelMask = 2;
constexpr int64_t kFullMask = -1;

void expect_fields(Fields given, size_t fewest, size_t most, std::string_view form) {
  if (given.size() < fewest || given.size() > most) fail<InputError>("the form is {}", form);
}

bool is_number(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool names_channels(std::string_view policy) { return is_one_of(policy, "per_oc per_dim_1"); }

int64_t parse_mask(std::string_view text) {
  if (is_number(text)) return parse_integer(text);
  if (is_one_of(text, "per_ocic mx dynamic_fp")) {
    fail<UnsupportedError>("policy {} is not supported", text);
  }
  constexpr int64_t kMasks[] = {0, 0, kChannelMask, kFullMask, 1, 2, 4, 8, 3};
  return kMasks[parse_choice(text,
                             "common host_scalar per_oc per_tensor per_dim_0 per_dim_1 per_dim_2 "
                             "per_dim_3 per_dim_01")];
}

Parameter& parameter_named(Parameters& parameters, std::string_view name) {
  if (name.starts_with("attr_post_op_dw") || name.starts_with("msrc") || name == "src1") {
    fail<UnsupportedError>("argument {} is not supported", quote(name));
  }
  Parameter* const all[] = {&parameters.source, &parameters.source, &parameters.weights,
                            &parameters.destination};
  return *all[parse_choice(name, "src src0 wei dst")];
}

// Output channels are axis 0 of weights, and with groups axes 0 and 1.
bool is_per_channel(std::string_view policy, bool of_weights, Policies policies) {
  if (policies == Policies::kOfMatrices) return is_number(policy) || names_channels(policy);
  const int64_t mask = parse_mask(policy);
  if (!of_weights) return mask == kChannelMask;
  return mask == 1 || mask == 3 || is_one_of(policy, "per_oc");
}

// `never_per_channel` is the argument for which oneDNN takes only one value, if any.
template <class ParseValue>
Parameters parse_parameters(std::string_view text, Policies policies, Parameters parameters,
                            Parameter Parameters::* never_per_channel, ParseValue parse_value) {
  for (const std::string_view entry : fields(text, '+')) {
    const std::vector<std::string_view> parts = fields(entry, ':');
    expect_fields(parts, 2, 4, "ARG:POLICY[:VALUE][:TYPE]");
    Parameter& parameter = parameter_named(parameters, parts[0]);
    const bool is_common = parse_mask(parts[1]) == 0;
    if (is_common) {
      expect_fields(parts, 3, 4, "ARG:common:VALUE[:TYPE]");
      parameter = {static_cast<double>(parse_value(parts[2]))};
    } else if (is_per_channel(parts[1], &parameter == &parameters.weights, policies) &&
               parts.size() < 4 &&
               (never_per_channel == nullptr || &parameter != &(parameters.*never_per_channel))) {
      parameter.per_channel = true;
      if (policies == Policies::kOfMatrices && is_number(parts[1]))
        parameter.mask = parse_mask(parts[1]);
    } else {
      fail<UnsupportedError>("{} is not supported", quote(entry));
    }
    // The type in which oneDNN is handed the values changes no result.
    if (const size_t type = is_common ? 3 : 2; type < parts.size()) parse_type(parts[type]);
  }
  return parameters;
}

std::string plain_name(std::string_view text) {
  std::string name = lower_case(text);
  for (const std::string_view prefix : {"eltwise_", "binary_"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  for (const std::string_view suffix : {"_use_dst_for_bwd", "_dst"}) {
    if (name.ends_with(suffix)) name.erase(name.size() - suffix.size());
  }
  if (name == "srelu") return "soft_relu";
  return name == "clip_v2" ? "clip" : name;
}

void parse_operand(Fields parts, PostOp& op) {
  expect_fields(parts, 1, 4, "BINARY:TYPE[:MASK[:TAG]]");
  op.dtype = parse_type(parts[0]);
  if (parts.size() > 1) op.mask = parse_mask(parts[1]);
  if (parts.size() > 2) op.tag = Tag(parts[2]);
  if (parts.size() > 3) fail<UnsupportedError>("the strides of an operand are not supported");
}

PostOp parse_post_op(std::string_view text) {
  const std::vector<std::string_view> parts = fields(text, ':');
  const Fields rest = Fields(parts).subspan(1);
  PostOp op{.name = plain_name(parts[0])};
  if (op.name == "sum") {
    expect_fields(rest, 0, 3, "sum[:SCALE[:ZERO_POINT[:TYPE]]]");
    op.kind = PostOp::Kind::kSum;
    op.mask = kFullMask;
    op.alpha = rest.empty() ? 1 : parse_real(rest[0]);
    if (rest.size() > 1) op.beta = static_cast<double>(parse_integer(rest[1]));
    if (rest.size() > 2) op.dtype = parse_type(rest[2]);
  } else if (op.name == "prelu") {
    expect_fields(rest, 0, 1, "prelu[:MASK]");
    op.kind = PostOp::Kind::kPrelu;
    op.dtype = DType::kFloat32;
    if (!rest.empty()) op.mask = parse_mask(rest[0]);
    op.per_channel = !rest.empty() && names_channels(rest[0]);
  } else if (op.name == "select") {
    expect_fields(rest, 1, 2, "select:TYPE[.MASK[.TAG]][:MASK]");
    op.kind = PostOp::Kind::kBinary;
    parse_operand(fields(rest[0], '.'), op);
    op.condition_mask = rest.size() > 1 ? parse_mask(fields(rest[1], '.')[0]) : kFullMask;
  } else if (is_binary(op.name)) {
    op.kind = PostOp::Kind::kBinary;
    parse_operand(rest, op);
  } else if (is_eltwise(op.name)) {
    // benchdnn still accepts a scale, which oneDNN no longer applies.
    expect_fields(rest, 0, 3, "ELTWISE[:ALPHA[:BETA]]");
    if (!rest.empty()) op.alpha = parse_real(rest[0]);
    if (rest.size() > 1) op.beta = parse_real(rest[1]);
  } else if (op.name == "dw") {
    fail<UnsupportedError>("a fused depthwise convolution is not supported");
  } else {
    fail<InputError>("{} is not a post-op", quote(parts[0]));
  }
  return op;
}

}  // namespace

Parameters parse_scales(std::string_view text, Policies policies) {
  return parse_parameters(text, policies, kUnitScales, &Parameters::source, parse_real);
}

Parameters parse_zero_points(std::string_view text, Policies policies) {
  return parse_parameters(text, policies, {},
                          policies == Policies::kOfImages ? &Parameters::weights : nullptr,
                          parse_integer);
}

std::vector<PostOp> parse_post_ops(std::string_view text) {
  std::vector<PostOp> ops;
  for (const std::string_view entry : fields(text, '+')) ops.push_back(parse_post_op(entry));
  return ops;
}

}  // namespace assay::formats::benchdnn
