// Shrunk failures, of which a few stand for the rest.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "cases/shrink/shrinker.h"

namespace assay::tools {

struct Finding {
  cases::Failure failure;
  std::string summary;
  /// The failed cases of its operator, kind and symptom.
  int64_t count = 1;
  /// Once it is saved.
  std::string folder;
  std::string replay;
  /// Other operators that fail in the same way, and have no finding of their own for it.
  std::vector<std::string> also;
};

/// Merges those of one operator, type and kind that differ only in more special values, and keeps
/// the five most unlike of each operator and kind. Of those that look alike across operators it
/// keeps five too. Returns how many unequal ones that leaves out.
int64_t keep_distinct(std::vector<Finding>& findings);

/// "conv_2d_int8_wrong_1f3a9c". Unequal findings have unequal names, so none replaces another.
std::string folder_name(const Finding& finding);

/// The case, the outputs that it got, and finding.json.
Files finding_files(const Finding& finding);

/// The case in such a folder. Throws FileError.
cases::Specimen read_finding(const std::string& folder);

}  // namespace assay::tools
