#include "cases/inputs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "assay/quantize.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "cases/random.h"
#include "formats/tensors/npy.h"
#include "formats/tensors/tensor_file.h"
#include "graph/fit.h"
#include "graph/limits.h"
#include "graph/tensor_type.h"

namespace assay::cases {
namespace {

std::string list_inputs(const Model& model) {
  std::vector<std::string> names;
  for (const TensorInfo& input : model.inputs())
    names.push_back(quote(input.name) +
                    (input.signature_name.empty() ? "" : " or " + quote(input.signature_name)));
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

Tensor read_input(const std::string& path, const TensorInfo& input, const InputRequest& request,
                  const Limits& limits) {
  const formats::Reading reading{
      .radix = request.radix, .takes_reals = request.quantize, .limits = limits};
  Tensor data = formats::SavedFile(path, limits).read(input, reading).tensor;
  return in_context(path, [&] { return in_type_of(input, std::move(data), request.quantize); });
}

// With a first axis of steps.
Tensor read_steps(const std::string& path, TensorInfo input, const InputRequest& request,
                  const Limits& limits) {
  const Bytes file = read_file_or_pipe(path, limits.file_bytes);
  if (formats::is_npy(file) || lower_case(path).ends_with(".json"))
    return in_context(
        path, [&] { return formats::parse_tensor(file, {input.name, input.index, input.dtype}); });
  std::ranges::replace(input.shape, kUnknownDimension, 1);
  input.shape.insert(input.shape.begin(), kUnknownDimension);
  return formats::SavedFile(path, file)
      .read(input, {.radix = request.radix, .takes_reals = request.quantize, .limits = limits})
      .tensor;
}

Tensor take_step(const std::string& path, const Tensor& all, int64_t step, const TensorInfo& input,
                 bool quantize) {
  const int64_t count = all.shape().empty() ? 0 : all.shape()[0];
  if (step >= count) fail<InputError>("{}: its first axis has only {} steps", path, count);
  return in_context(fmt::format("{}: step {} of input {}", path, step + 1, quote(input.name)), [&] {
    const TensorView data = step_of(all, step);
    const Shape shape = graph::fit_shape(data.shape, input);
    return in_type_of(input, Tensor({data.dtype, shape, data.data}), quantize);
  });
}

}  // namespace

// Names and paths may both hold "=", so the model's names decide where an argument splits.
std::vector<std::string> paths_from_arguments(const Model& model,
                                              const std::vector<std::string>& arguments) {
  const std::vector<TensorInfo>& inputs = model.inputs();
  std::vector<std::string> paths(inputs.size()), unnamed;
  for (const std::string& argument : arguments) {
    auto named = inputs.end();
    size_t length = 0;
    for (const auto field : {&TensorInfo::name, &TensorInfo::signature_name}) {
      for (auto input = inputs.begin(); named == inputs.end() && input != inputs.end(); ++input) {
        const std::string& name = (*input).*field;
        if (argument.starts_with(name + "=")) named = input, length = name.size();
      }
    }
    std::error_code ignored;
    if (named != inputs.end()) {
      std::string& path = paths[named - inputs.begin()];
      if (!path.empty()) fail<InputError>("input {} is given twice", quote(named->name));
      path = argument.substr(length + 1);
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
  const std::vector<std::string> paths = paths_from_arguments(model, request.arguments);
  RandomTensors random(request.seed);
  std::vector<Tensor> tensors;
  for (size_t i = 0; i < paths.size(); ++i) {
    const TensorInfo& input = model.inputs()[i];
    const std::string listed =
        paths[i].empty() && !request.random ? listed_path(from_case, input.name) : "";
    if (!paths[i].empty()) {
      tensors.push_back(read_input(paths[i], input, request, model.options().limits));
    } else if (!listed.empty()) {
      tensors.push_back(formats::read_tensor(listed, input, model.options().limits));
    } else if (std::optional<Tensor> found = request.elsewhere && !request.random
                                                 ? request.elsewhere(input, i)
                                                 : std::nullopt) {
      tensors.push_back(std::move(*found));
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
    if (!paths[i].empty())
      files[i] = read_steps(paths[i], model.inputs()[i], request, model.options().limits);
  }
  RandomTensors random(request.seed);
  std::vector<std::vector<Tensor>> runs;
  for (int64_t step = 0; step < steps; ++step) {
    std::vector<Tensor>& tensors = runs.emplace_back();
    for (size_t i = 0; i < paths.size(); ++i) {
      const TensorInfo& input = model.inputs()[i];
      tensors.push_back(files[i] ? take_step(paths[i], *files[i], step, input, request.quantize)
                                 : make_up(input, request, model.options().limits, random));
    }
  }
  return runs;
}

Tensor in_type_of(const TensorInfo& input, Tensor data, bool quantize) {
  if (data.dtype() == input.dtype) return data;
  const bool has_scale = !input.quantization.scales.empty() && !is_float(input.dtype);
  if (quantize && (has_scale || is_float(data.dtype()))) return assay::quantize(data, input);
  try {
    return graph::convert(data, input.dtype);
  } catch (const InputError& error) {
    fail<InputError>("{}{}", error.what(), has_scale ? " (--quantize takes real numbers)" : "");
  }
}

TensorView step_of(const Tensor& steps, int64_t step) {
  return {steps.dtype(), std::span(steps.shape()).subspan(1),
          steps.bytes().data() + steps.bytes().size() / steps.shape()[0] * step};
}

}  // namespace assay::cases
