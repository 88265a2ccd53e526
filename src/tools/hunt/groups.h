// The failures of one operator, kind and symptom, and which of them to shrink next.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/hunt/findings.h"

namespace assay::tools {

struct Group {
  struct Suspect {
    int64_t index;
    std::string type;
    std::vector<cases::Draw> features;
  };

  std::string op;
  cases::Failure first;
  int64_t count = 0;
  /// Those that have not been shrunk, up to a limit for each type.
  std::vector<Suspect> suspects;
  std::vector<Finding> findings;
  int tried = 0;
  std::map<std::string, int> kept_of_type;
  std::map<std::string, int> tried_of_type;

  void add(const cases::Specimen& specimen);
  /// Whether no finding of its type explains some suspect, which may then have another fault.
  bool has_unexplained() const;
  /// The index of such a one if there is any, of the type that has been tried least.
  int64_t take();
};

}  // namespace assay::tools
