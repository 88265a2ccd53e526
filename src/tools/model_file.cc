#include "tools/model_file.h"

#include <filesystem>

#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/c_array.h"

namespace assay::tools {

ModelFile open_model_file(const std::string& path, const Limits& limits) {
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(path, no_folder)) {
    if (lower_case(entry.path().filename().string()) != "desc.json") continue;
    return open_model_file(entry.path(), limits);
  }

  const Bytes bytes = read_file_or_pipe(path, limits.file_bytes);
  if (!cases::is_description(bytes))
    return {path, in_context(path, [&] { return formats::unwrap_model(bytes); })};
  cases::Description description = cases::read_description(path, limits);
  return {description.graph_path, read_file(description.graph_path, limits.file_bytes),
          std::move(description.inputs)};
}

}  // namespace assay::tools
