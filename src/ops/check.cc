#include "ops/check.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.h"
#include "ops/signature.h"

namespace assay::ops {

using graph::to_string;

const LevelLimits& limits_of(Level level) {
  static constexpr LevelLimits k8K{6, 8192, 8192, 256, 31, 6, 64, 16};
  static constexpr LevelLimits kNoLevel{32, INT32_MAX, INT32_MAX, 2048, 63, 256, 256, 64};
  return level == Level::k8K ? k8K : kNoLevel;
}

std::string_view Check::input_name(size_t index) const {
  return signature_of(node().op).input(index, inputs().size()).name;
}

void Check::expect_rank(size_t input, int lowest, int highest) const {
  const Operand& operand = this->input(input);
  if (operand.rank() >= lowest && operand.rank() <= highest) return;
  const char* bound = operand.rank() < lowest ? "at least " : "at most ";
  error_if(true, "{} must have rank {}{}, but its shape is {}", input_name(input),
           lowest == highest ? "" : bound, std::clamp(operand.rank(), lowest, highest),
           to_string(operand.shape()));
}

void Check::expect_shape(size_t input, const Shape& shape) const {
  const Shape& actual = this->input(input).shape();
  if (graph::matches(shape, actual)) return;
  error_if(true, "{} must have shape {}, but has {}", input_name(input), to_string(shape),
           to_string(actual));
}

std::span<const int64_t> Check::shape_operand(size_t input, int64_t count) const {
  const Operand& operand = this->input(input);
  if (!operand.known()) {
    fail<UnsupportedError>("{} must be known before the graph runs", input_name(input));
  }
  const std::span<const int64_t> values = operand.as<const int64_t>();
  if (count != kUnknownDimension && operand.size() != count) {
    error_if(true, "{} must have {} entries, but is {}", input_name(input), count, values);
  }
  return values;
}

const std::vector<int64_t>& Check::list(const graph::Key<attr::List>& key, int64_t count) const {
  const std::vector<int64_t>& values = attributes().get(key);
  error_if(std::ssize(values) != count, "{} must have {} entries, but is {}", key.name, count,
           values);
  return values;
}

int Check::axis() const {
  const int64_t axis = attributes().get(attr::kAxis);
  error_if(axis < 0 || axis >= input(0).rank(),
           "axis must be at least 0 and below the rank, {}, but is {}", input(0).rank(), axis);
  return static_cast<int>(axis);
}

void Check::infer(const Shape& shape, size_t output) {
  graph::Value& value = values_[node().outputs[output]];
  const bool negative = std::any_of(shape.begin(), shape.end(), [](int64_t n) { return n < 0; });
  error_if(negative, "the operands give the output a negative dimension: {}", shape);
  if (value.ranked && !graph::matches(value.type.shape, shape)) {
    error_if(true, "the output must have shape {}, but {} is declared as {}", to_string(shape),
             describe(value), to_string(value.type.shape));
  }
  value.type.shape = shape;
  value.ranked = true;
}

void Check::beyond_level(std::string_view what, int64_t value, int64_t limit) {
  unpredictable(fmt::format("LEVEL_CHECK: {} must be at most {}, but is {}", what, limit, value));
}

void Check::unpredictable(std::string_view rule) {
  if (!graph().tosa_rules || !findings_.unpredictable.empty()) return;
  const std::string subject = &node() == &kNoNode ? "the graph" : describe(graph(), node());
  findings_.unpredictable = fmt::format("{}: {}", subject, rule);
}

void Check::needs(std::string_view what) {
  if (!findings_.needs.contains(what)) findings_.needs.emplace(what);
}

}  // namespace assay::ops
