#pragma once

#include <map>
#include <string>

#include "assay/model.h"

namespace assay::tools {

/// `name` shortened, with _ for each character other than A-Za-z0-9._-.
std::string cleaned_name(const std::string& name);

/// The names of the files that hold a model's tensors. They stay inside their folder, and differ
/// even where a file system ignores letter case.
class FileNames {
 public:
  explicit FileNames(const Model& model);

  /// For one of the model's outputs or tensors; without an extension.
  const std::string& of(const TensorInfo& tensor) const {
    return names_.at({tensor.index, tensor.name});
  }

 private:
  std::map<std::pair<int, std::string>, std::string> names_;
};

}  // namespace assay::tools
