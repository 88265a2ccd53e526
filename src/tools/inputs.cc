#include "tools/inputs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "base/text.h"
#include "formats/tensor_file.h"
#include "graph/limits.h"
#include "graph/tensor_type.h"
#include "tools/random.h"

namespace assay::tools {
namespace {

std::string list_inputs(const Model& model) {
  std::vector<std::string> names;
  for (const TensorInfo& input : model.inputs()) names.push_back(quote(input.name));
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "));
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
    } else if (request.random) {
      Shape shape = input.shape;
      std::replace(shape.begin(), shape.end(), kUnknownDimension, int64_t{1});
      graph::check_size("input " + quote(input.name), {input.dtype, shape}, model.options().limits);
      tensors.push_back(random.next(input.dtype, shape));
    } else {
      fail<InputError>("input {} ({} {}) has no file; give one with -i, or use --random-inputs",
                       quote(input.name), name_of(input.dtype), graph::to_string(input.shape));
    }
  }
  return tensors;
}

}  // namespace assay::tools
