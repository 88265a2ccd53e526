#include "cases/description.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/sniff.h"

namespace assay::cases {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

template <class T>
T field(const json& object, const std::string& key, const T& otherwise = {}) {
  try {
    return object.value(key, otherwise);
  } catch (const json::type_error& error) {
    fail<FileError>("{} has the wrong type: {}", key, error.what());
  }
}

std::vector<NamedFile> named_files(const json& root, const std::string& names_key,
                                   const std::string& files_key) {
  const auto names = field<std::vector<std::string>>(root, names_key);
  const auto paths = field<std::vector<std::string>>(root, files_key);
  if (names.size() != paths.size()) {
    fail<FileError>("{} has {} entries, but {} has {}", names_key, names.size(), files_key,
                    paths.size());
  }
  std::vector<NamedFile> files(names.size());
  for (size_t i = 0; i < names.size(); ++i) files[i] = {names[i], paths[i]};
  return files;
}

std::vector<NamedFile> located(std::vector<NamedFile> files, const fs::path& folder) {
  for (NamedFile& file : files) file.path = tensor_path(folder / file.path);
  return files;
}

Outcome expected_outcome(const json& root) {
  const double code = field(root, "expected_return_code", 0.0);  // An int would wrap.
  if (code != 0 && code != 1 && code != 2) {
    fail<FileError>("expected_return_code must be 0, 1 or 2, but is {}", code);
  }
  if (code == 0 && field(root, "expected_failure", false)) return Outcome::kError;
  return static_cast<Outcome>(static_cast<int>(code));
}

Compliance parse_compliance(const json& entry) {
  Compliance compliance{.mode = field<std::string>(entry, "mode"),
                        .scale_name = field<std::string>(entry, "scale_tensor_name")};
  const json info = field(entry, lower_case(compliance.mode) + "_info", json::object());
  for (const auto& [name, value] : info.items()) {
    if (value.is_number()) compliance.parameters[name] = value.get<double>();
    if (value.is_boolean()) compliance.parameters[name] = value.get<bool>() ? 1 : 0;
  }
  return compliance;
}

Description parse(const json& root, const fs::path& folder) {
  Description description{
      .graph_path = folder / root.at("tosa_file").get<std::string>(),
      .inputs = located(named_files(root, "ifm_name", "ifm_file"), folder),
      .outputs = named_files(root, "ofm_name", "ofm_file"),
      .variables = named_files(root, "variable_name", "variable_file"),
      .outcome = expected_outcome(root),
      .fault = field<std::string>(root, "expected_failure_desc"),
      .needs_bounds = root.value("/test_requirements/bounds_file_required"_json_pointer, false)};
  if (description.outcome == Outcome::kValid && root.contains("expected_result_file")) {
    description.results = located(named_files(root, "ofm_name", "expected_result_file"), folder);
  }
  const json tensors = root.value("/meta/compliance/tensors"_json_pointer, json::object());
  for (const auto& [name, entry] : tensors.items()) {
    description.compliance[name] = parse_compliance(entry);
  }
  return description;
}

}  // namespace

bool is_description(const Bytes& file) {
  return formats::is_json(file) && file.text().find("\"tosa_file\"") != std::string_view::npos;
}

Description read_description(const std::string& path, const Limits& limits,
                             const std::string& folder) {
  const Bytes file = read_file(path, limits.file_bytes);
  const std::string_view text = formats::text_of(file, path);
  return in_context(path, [&] {
    try {
      return parse(json::parse(text),
                   folder.empty() ? fs::path(path).parent_path() : fs::path(folder));
    } catch (const json::exception& error) {
      fail<FileError>("{}", printable(error.what()));
    }
  });
}

std::string tensor_path(const std::string& path) {
  const std::string text = fs::path(path).replace_extension(".json");
  std::error_code ignored;
  return !fs::exists(path, ignored) && fs::exists(text, ignored) ? text : path;
}

std::string listed_path(std::span<const NamedFile> files, const std::string& name) {
  for (const NamedFile& file : files) {
    if (file.name == name) return file.path;
  }
  for (const NamedFile& file : files) {
    if (file.name + "_scale" != name) continue;
    fs::path path = file.path;
    return path.replace_filename(path.stem().string() + "_scale" + path.extension().string());
  }
  return "";
}

std::string bounds_path(const std::string& result_path) {
  fs::path path = result_path;
  return path.replace_filename("bounds_" + path.filename().string());
}

}  // namespace assay::cases
