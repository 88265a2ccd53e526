#include "cases/inputs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/fail.h"
#include "base/text.h"
#include "cases/random.h"
#include "formats/tensors/tensor_file.h"
#include "graph/fit.h"
#include "graph/limits.h"
#include "graph/tensor_type.h"

namespace assay::cases {
namespace {

std::string list_inputs(const Model& model) {
  std::vector<std::string> names;
  for (const TensorInfo& input : model.inputs()) names.push_back(quote(input.name));
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "));
}

Tensor make_up(const TensorInfo& input, const InputRequest& request, const Limits& limits,
               RandomTensors& random) {
  if (!request.random) {
    fail<InputError>("input {} ({} {}) has no file; give one with -i, or use --random-inputs",
                     quote(input.name), name_of(input.dtype), graph::to_string(input.shape));
  }
  Shape shape = input.shape;
  std::replace(shape.begin(), shape.end(), kUnknownDimension, int64_t{1});
  graph::check_size("input " + quote(input.name), {input.dtype, shape}, limits);
  return random.next(input.dtype, shape);
}

Tensor take_step(const std::string& path, const Tensor& all, int64_t step,
                 const TensorInfo& input) {
  const int64_t count = all.shape().empty() ? 0 : all.shape()[0];
  if (step >= count) fail<InputError>("{}: its first axis has only {} steps", path, count);
  return in_context(fmt::format("{}: step {} of input {}", path, step + 1, quote(input.name)),
                    [&] { return graph::fit(step_of(all, step), input); });
}

}  // namespace

// Names and paths may both hold "=", so the model's names decide where an argument splits.
std::vector<std::string> paths_from_arguments(const Model& model,
                                              const std::vector<std::string>& arguments) {
  const std::vector<TensorInfo>& inputs = model.inputs();
  std::vector<std::string> paths(inputs.size()), unnamed;
  for (const std::string& argument : arguments) {
    const auto named = std::find_if(inputs.begin(), inputs.end(), [&](const TensorInfo& input) {
      return argument.starts_with(input.name + "=");
    });
    std::error_code ignored;
    if (named != inputs.end()) {
      std::string& path = paths[named - inputs.begin()];
      if (!path.empty()) fail<InputError>("input {} is given twice", quote(named->name));
      path = argument.substr(named->name.size() + 1);
    } else if (argument.find('=') == std::string::npos ||
               std::filesystem::exists(argument, ignored)) {
      unnamed.push_back(argument);
    } else {
      fail<InputError>("the model has no input {}; its inputs are {}",
                       quote(argument.substr(0, argument.find('='))), list_inputs(model));
    }
  }
  for (const std::string& path : unnamed) {
    const auto open = std::find(paths.begin(), paths.end(), "");
    if (open == paths.end()) {
      fail<InputError>("{}: no input is left for it; the model's are {}", path, list_inputs(model));
    }
    *open = path;
  }
  return paths;
}

std::vector<Tensor> gather_inputs(const Model& model, const InputRequest& request,
                                  std::span<const NamedFile> from_case) {
  std::vector<std::string> paths = paths_from_arguments(model, request.arguments);
  RandomTensors random(request.seed);
  std::vector<Tensor> tensors;
  for (size_t i = 0; i < paths.size(); ++i) {
    const TensorInfo& input = model.inputs()[i];
    if (paths[i].empty() && !request.random) paths[i] = listed_path(from_case, input.name);
    if (!paths[i].empty()) {
      tensors.push_back(formats::read_tensor(paths[i], input, model.options().limits));
    } else {
      tensors.push_back(make_up(input, request, model.options().limits, random));
    }
  }
  return tensors;
}

std::vector<std::vector<Tensor>> gather_steps(const Model& model, const InputRequest& request,
                                              int64_t steps) {
  const std::vector<std::string> paths = paths_from_arguments(model, request.arguments);
  std::vector<std::optional<Tensor>> files(paths.size());
  for (size_t i = 0; i < paths.size(); ++i) {
    if (!paths[i].empty()) files[i] = formats::read_tensor(paths[i], model.options().limits);
  }
  RandomTensors random(request.seed);
  std::vector<std::vector<Tensor>> runs;
  for (int64_t step = 0; step < steps; ++step) {
    std::vector<Tensor>& tensors = runs.emplace_back();
    for (size_t i = 0; i < paths.size(); ++i) {
      const TensorInfo& input = model.inputs()[i];
      tensors.push_back(files[i] ? take_step(paths[i], *files[i], step, input)
                                 : make_up(input, request, model.options().limits, random));
    }
  }
  return runs;
}

TensorView step_of(const Tensor& steps, int64_t step) {
  return {steps.dtype(), std::span(steps.shape()).subspan(1),
          steps.bytes().data() + steps.bytes().size() / steps.shape()[0] * step};
}

}  // namespace assay::cases
