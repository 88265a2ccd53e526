#include "tools/model_file.h"

#include <filesystem>

#include "api/ports.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/c_array.h"
#include "formats/read.h"

namespace assay::tools {

namespace {

ModelFile open_mlir_case(const std::string& folder, const std::string& name, const Limits& limits) {
  ModelFile file = open_model_file(folder + name, limits);
  const graph::Graph graph =
      in_context(file.path, [&] { return formats::read_model(file.bytes, {.limits = limits}); });
  for (const TensorInfo& input :
       api::ports_of(graph, graph.main().inputs, api::Shapes::kDeclared)) {
    const std::string path = fmt::format("{}/input_{}.npy", folder, file.inputs.size());
    if (!std::filesystem::exists(path)) break;
    file.inputs.push_back({input.name, path});
  }
  return file;
}

}  // namespace

ModelFile open_model_file(const std::string& path, const Limits& limits) {
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(path, no_folder)) {
    if (lower_case(entry.path().filename().string()) != "desc.json") continue;
    return open_model_file(entry.path(), limits);
  }
  for (const char* name : {"/model.mlir", "/model.mlirbc"}) {
    if (!std::filesystem::exists(path + name, no_folder)) continue;
    return open_mlir_case(path, name, limits);
  }

  const Bytes bytes = read_file_or_pipe(path, limits.file_bytes);
  if (!cases::is_description(bytes))
    return {path, in_context(path, [&] { return formats::unwrap_model(bytes); })};
  cases::Description description = cases::read_description(path, limits);
  return {description.graph_path, read_file(description.graph_path, limits.file_bytes),
          std::move(description.inputs)};
}

}  // namespace assay::tools
