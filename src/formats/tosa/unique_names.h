#pragma once

#include <string>
#include <unordered_set>

namespace assay::formats::tosa {

/// A file's operators find their tensors and blocks by name, so no two may share one.
class UniqueNames {
 public:
  std::string make(const std::string& wanted) {
    std::string name = wanted;
    while (!taken_.insert(name).second) name = wanted + "-" + std::to_string(++suffix_);
    return name;
  }

 private:
  std::unordered_set<std::string> taken_;
  int suffix_ = 0;
};

}  // namespace assay::formats::tosa
