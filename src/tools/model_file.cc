#include "tools/model_file.h"

#include <filesystem>

#include "base/file.h"
#include "base/text.h"

namespace assay::tools {

ModelFile open_model_file(const std::string& path, const Limits& limits) {
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(path, no_folder)) {
    if (lower_case(entry.path().filename().string()) != "desc.json") continue;
    return open_model_file(entry.path(), limits);
  }

  Bytes bytes = read_file(path, limits.file_bytes);
  if (!cases::is_description(bytes)) return {path, std::move(bytes)};
  cases::Description description = cases::read_description(path, limits);
  return {description.graph_path, read_file(description.graph_path, limits.file_bytes),
          std::move(description.inputs)};
}

}  // namespace assay::tools
