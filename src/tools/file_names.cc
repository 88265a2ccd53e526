#include "tools/file_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.h"

namespace assay::tools {
namespace {

constexpr size_t kLongestName = 100;
constexpr size_t kLongestCleanedName = 80;

bool is_safe(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' ||
         c == '_' || c == '-';
}

bool is_safe_name(const std::string& name) {
  return !name.empty() && name.size() <= kLongestName && name[0] != '.' &&
         std::all_of(name.begin(), name.end(), is_safe);
}

}  // namespace

std::string cleaned_name(const std::string& name) {
  std::string cleaned = name.substr(0, kLongestCleanedName);
  std::replace_if(cleaned.begin(), cleaned.end(), [](char c) { return !is_safe(c); }, '_');
  return cleaned;
}

FileNames::FileNames(const Model& model) {
  for (const std::vector<TensorInfo>* tensors : {&model.outputs(), &model.tensors()}) {
    for (const TensorInfo& tensor : *tensors) names_[{tensor.index, tensor.name}];
  }
  std::unordered_map<std::string, int> uses;
  for (const auto& [tensor, file] : names_) ++uses[lower_case(tensor.second)];
  for (auto& [tensor, file] : names_) {
    const auto& [index, name] = tensor;
    if (is_safe_name(name) && uses[lower_case(name)] == 1) {
      file = name;
      continue;
    }
    file = fmt::format("{}_{}", index, cleaned_name(name));
    while (!uses.emplace(lower_case(file), 1).second) file += '_';
  }
}

}  // namespace assay::tools
