// A case as the folder that `assay test` judges.
#pragma once

#include "base/file.h"
#include "cases/generate/specimen.h"

namespace assay::cases {

/// `name` starts the identifiers of C headers. A TOSA case with steps has no desc.json, since
/// Arm's runner has no form for that.
Files case_files(const Specimen& specimen, const std::string& name);

/// "000012_conv_2d_int8".
std::string case_name(const Specimen& specimen);

}  // namespace assay::cases
