#include "tools/model_file.h"

#include <filesystem>

#include "base/file.h"

namespace assay::tools {

ModelFile open_model_file(const std::string& path, const Limits& limits) {
  const std::filesystem::path inside = std::filesystem::path(path) / "desc.json";
  std::error_code ignored;
  if (std::filesystem::exists(inside, ignored)) return open_model_file(inside, limits);

  Bytes bytes = read_file(path, limits.file_bytes);
  if (!is_description(bytes)) return {path, std::move(bytes)};
  Description description = read_description(path);
  return {description.graph_path, read_file(description.graph_path, limits.file_bytes),
          std::move(description.inputs)};
}

}  // namespace assay::tools
