#include <fmt/format.h>

#include <algorithm>

#include "api/model_state.h"
#include "base/text.h"
#include "cases/case_kind.h"
#include "cases/inputs.h"
#include "formats/cmsis/read.h"

namespace assay::cases {
namespace {

bool is_cmsis_case(const Folder& /*folder*/, const std::string& file) {
  return lower_case(file) == "test_data.h";
}

// The expected float16 values come from operands that were not rounded yet, so even an exact result
// may be a unit off in the last place of the largest.
Tolerance tolerance_of(const Tensor& expected, double ceiling) {
  if (!is_float(expected.dtype())) return {};
  const double share = expected.dtype() == DType::kFloat16 ? 0x1p-10 : 0x1p-18;
  return {.absolute = std::min(share * std::max(2.0, largest_magnitude(expected)), ceiling)};
}

Verdict judge_cmsis_case(const Folder& folder, const std::string& file,
                         const TestSettings& settings) {
  const std::string path = folder.path_of(file);
  formats::cmsis::Vectors vectors =
      formats::cmsis::read_vectors(path, settings.operator_name, settings.options);
  Session session = api::model_of(path, std::move(vectors.graph), settings.options).session();
  std::vector<Tensor> outputs;
  for (const std::vector<Tensor>& inputs : vectors.runs) outputs = session.run(views_of(inputs));
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Tolerance tolerance =
        settings.adjusted(tolerance_of(vectors.expected[i], vectors.largest_tolerance));
    if (const Mismatch mismatch = compare(outputs[i], vectors.expected[i], tolerance)) {
      return {Status::kFailed,
              outputs.size() == 1 ? *mismatch : fmt::format("output {}: {}", i, *mismatch)};
    }
  }
  return {};
}

}  // namespace

const CaseKind kCmsisCase{"a folder of CMSIS-NN vectors with test_data.h", is_cmsis_case,
                          judge_cmsis_case};

}  // namespace assay::cases
