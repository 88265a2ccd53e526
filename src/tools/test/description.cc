#include "tools/test/description.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "base/file.h"
#include "formats/sniff.h"

namespace assay::tools {
namespace {

namespace fs = std::filesystem;

std::string tensor_path(const fs::path& listed) {
  const fs::path text = fs::path(listed).replace_extension(".json");
  std::error_code ignored;
  return !fs::exists(listed, ignored) && fs::exists(text, ignored) ? text : listed;
}

Description parse(const nlohmann::json& json, const fs::path& folder) {
  Description description{folder / json.at("tosa_file").get<std::string>()};
  const auto names = json.value("ifm_name", std::vector<std::string>());
  const auto files = json.value("ifm_file", std::vector<std::string>());
  if (names.size() != files.size()) {
    fail<FileError>("ifm_name has {} entries, but ifm_file has {}", names.size(), files.size());
  }
  for (size_t i = 0; i < names.size(); ++i) {
    description.inputs.push_back({names[i], tensor_path(folder / files[i])});
  }
  return description;
}

}  // namespace

bool is_description(const Bytes& file) {
  return formats::is_json(file) && file.text().find("\"tosa_file\"") != std::string_view::npos;
}

Description read_description(const std::string& path) {
  const Bytes file = read_file(path);
  return in_context(path, [&] {
    try {
      return parse(nlohmann::json::parse(file.text()), fs::path(path).parent_path());
    } catch (const nlohmann::json::exception& error) {
      fail<FileError>("{}", error.what());
    }
  });
}

}  // namespace assay::tools
