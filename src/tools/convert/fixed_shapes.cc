#include "tools/convert/fixed_shapes.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "api/ports.h"
#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"

namespace assay::tools {
namespace {

// MLIR's text calls an input by its position.
size_t position_of(const std::string& name, const std::vector<TensorInfo>& inputs) {
  std::vector<std::string> names;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].name == name || inputs[i].signature_name == name) return i;
    names.push_back(quote(inputs[i].name));
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (lists(fmt::format("{0} arg{0} %arg{0}", i), name)) return i;
  }
  fail<InputError>("the model has no input {}; it has {}", quote(name), fmt::join(names, ", "));
}

void fix(TensorInfo& input, Shape shape) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const bool is_open = shape[axis] == kUnknownDimension;
    if (is_open && axis < input.shape.size()) shape[axis] = input.shape[axis];
    if (!is_open && (shape[axis] < 1 || shape[axis] > INT32_MAX))
      fail<InputError>("a dimension of {} must be 1 to {}, but is {}", quote(input.name), INT32_MAX,
                       shape[axis]);
  }
  if (input.ranked && !graph::matches(input.shape, shape)) {
    fail<InputError>("input {} is declared as {}, and so cannot be {}", quote(input.name),
                     graph::to_string(input.shape), graph::to_string(shape));
  }
  input.shape = std::move(shape);
  input.ranked = true;
}

}  // namespace

FixedShape shape_argument(const std::string& argument) {
  const size_t sign = argument.rfind('=');
  FixedShape fixed{sign == std::string::npos ? "" : argument.substr(0, sign)};
  for (const std::string_view word :
       split(std::string_view(argument).substr(sign + 1), "xX,[]() ")) {
    const std::optional<int64_t> size = word == "?" ? kUnknownDimension : number_in<int64_t>(word);
    if (!size) fail<InputError>("--shape must be such as NAME=1x32, but is {}", quote(argument));
    fixed.shape.push_back(*size);
  }
  return fixed;
}

std::vector<TensorInfo> inputs_with(const formats::ParsedModel& model, const Options& options,
                                    std::span<const FixedShape> shapes) {
  std::optional<graph::Graph> graph = model.outline();
  if (!graph) graph = model.lower(options);
  std::vector<TensorInfo> inputs;
  for (const graph::ValueId id : graph->main().inputs) inputs.push_back(*graph->values[id].origin);
  std::vector<bool> is_named(inputs.size());
  for (const FixedShape& fixed : shapes) {
    if (fixed.input.empty()) continue;
    const size_t position = position_of(fixed.input, inputs);
    if (is_named[position]) fail<InputError>("input {} is given two shapes", quote(fixed.input));
    is_named[position] = true;
    fix(inputs[position], fixed.shape);
  }
  size_t next = 0;
  for (const FixedShape& fixed : shapes) {
    if (!fixed.input.empty()) continue;
    while (next < inputs.size() && (is_named[next] || !api::has_unknown_shape(inputs[next])))
      ++next;
    if (next == inputs.size())
      fail<InputError>("no input with unknown dimensions is left for {}",
                       graph::to_string(fixed.shape));
    fix(inputs[next++], fixed.shape);
  }
  return inputs;
}

std::vector<Shape> shapes_at(std::span<const TensorInfo> inputs, int64_t batch) {
  std::vector<Shape> shapes;
  for (const TensorInfo& input : inputs) {
    Shape& shape = shapes.emplace_back(input.shape);
    if (!shape.empty() && shape[0] == kUnknownDimension) shape[0] = batch;
    std::ranges::replace(shape, kUnknownDimension, 1);
  }
  return shapes;
}

}  // namespace assay::tools
