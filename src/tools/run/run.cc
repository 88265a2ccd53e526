#include "tools/run/run.h"

#include <filesystem>
#include <unordered_set>

#include "api/model_state.h"
#include "assay/io.h"
#include "tools/file_names.h"
#include "tools/model_file.h"

namespace assay::tools {
namespace {

// The outputs and then every other layer's output, with the indices that ask for them.
std::pair<std::vector<TensorInfo>, std::vector<int>> all_tensors(const Model& model) {
  std::vector<TensorInfo> tensors = model.outputs();
  std::unordered_set<int> outputs;
  for (const TensorInfo& output : tensors) outputs.insert(output.index);
  for (const TensorInfo& tensor : model.tensors()) {
    if (!outputs.contains(tensor.index)) tensors.push_back(tensor);
  }
  std::vector<int> indices;
  for (size_t i = 0; i < tensors.size(); ++i) {
    // One index gives both the values and the scales of a block-scaled tensor.
    const bool is_scale =
        i > 0 && tensors[i].index == tensors[i - 1].index && tensors[i].name != tensors[i - 1].name;
    if (!is_scale) indices.push_back(tensors[i].index);
  }
  return {tensors, indices};
}

}  // namespace

RunResult run_model(const RunRequest& request) {
  const ModelFile file = open_model_file(request.model, request.options.limits);
  const Model model = api::model_of(file.path, file.bytes, request.options);
  const std::vector<Tensor> inputs = gather_inputs(model, request.inputs, file.inputs);
  const auto [tensors, indices] = all_tensors(model);
  Session session = model.session();
  std::vector<Tensor> values =
      request.dump_all ? session.run(views_of(inputs), indices) : session.run(views_of(inputs));

  const FileNames names(model);
  RunResult result;
  for (size_t i = 0; i < values.size(); ++i) {
    RunOutput output{tensors[i].name, std::move(values[i])};
    if (!request.output_folder.empty()) {
      output.path = std::filesystem::path(request.output_folder) / (names.of(tensors[i]) + ".npy");
      save_tensor(output.path, output.tensor);
    }
    (i < model.outputs().size() ? result.outputs : result.intermediates)
        .push_back(std::move(output));
  }
  return result;
}

}  // namespace assay::tools
