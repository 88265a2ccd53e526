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

Verdict judge(const Folder& folder, const std::string& file, const TestSettings& settings) {
  const std::string path = folder.path_of(file);
  formats::cmsis::Vectors vectors =
      formats::cmsis::read_vectors(path, settings.operator_name, settings.options);
  Session session = api::model_of(path, std::move(vectors.graph), settings.options).session();
  std::vector<Tensor> outputs;
  for (const std::vector<Tensor>& inputs : vectors.runs) outputs = session.run(views_of(inputs));
  if (const Mismatch mismatch = compare(outputs.at(0), vectors.expected)) {
    return {Status::kFailed, *mismatch};
  }
  return {};
}

}  // namespace

const CaseKind kCmsisCase{"a folder of CMSIS-NN vectors with test_data.h", is_cmsis_case, judge};

}  // namespace assay::cases
