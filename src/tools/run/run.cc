#include "tools/run/run.h"

#include <filesystem>
#include <unordered_set>

#include "api/model_state.h"
#include "api/ports.h"
#include "assay/io.h"
#include "tools/file_names.h"
#include "tools/model_file.h"

namespace assay::tools {
namespace {

// The outputs and then every other layer's output.
std::vector<TensorInfo> all_tensors(const Model& model) {
  std::vector<TensorInfo> tensors = model.outputs();
  std::unordered_set<int> outputs;
  for (const TensorInfo& output : tensors) outputs.insert(output.index);
  for (const TensorInfo& tensor : model.tensors()) {
    if (!outputs.contains(tensor.index)) tensors.push_back(tensor);
  }
  return tensors;
}

}  // namespace

RunResult run_model(const RunRequest& request) {
  const ModelFile file = open_model_file(request.model, request.options.limits);
  const Model model = api::model_of(file.path, file.bytes, request.options);
  const std::vector<Tensor> inputs = cases::gather_inputs(model, request.inputs, file.inputs);
  const std::vector<TensorInfo> tensors = all_tensors(model);
  Session session = model.session();
  std::vector<Tensor> values = request.dump_all
                                   ? session.run(cases::views_of(inputs), api::indices_of(tensors))
                                   : session.run(cases::views_of(inputs));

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
