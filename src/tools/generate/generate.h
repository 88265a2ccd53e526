#pragma once

#include <string>
#include <vector>

#include "base/function_ref.h"
#include "tools/case_source.h"

namespace assay::tools {

struct GenerateRequest {
  CaseOptions cases;
  int64_t count = 100;
  std::string folder;
};

struct GeneratedCase {
  std::string folder;
  std::string op;
  std::string type;
};

struct GenerateResult {
  std::vector<GeneratedCase> cases;
  std::vector<std::string> left_out;
};

/// Writes a folder for each case, whole or not at all.
GenerateResult generate(const GenerateRequest& request,
                        FunctionRef<void(int64_t done, int64_t total)> progress);

}  // namespace assay::tools
