#include "tools/generate/generate.h"

#include <filesystem>

#include "base/fail.h"
#include "cases/generate/case_files.h"

namespace assay::tools {

GenerateResult generate(const GenerateRequest& request,
                        FunctionRef<void(int64_t done, int64_t total)> progress) {
  if (request.folder.empty()) fail<InputError>("the output folder must have a name");
  const cases::Generator generator = make_generator(request.cases);
  GenerateResult result{.left_out = generator.left_out()};
  for (int64_t index = 0; index < request.count; ++index) {
    progress(index, request.count);
    const cases::Specimen specimen = generator.at(index);
    const std::string name = case_name(specimen),
                      folder = std::filesystem::path(request.folder) / name;
    write_folder(folder, case_files(specimen, "case_" + name));
    result.cases.push_back({folder, specimen.op, specimen.type});
  }
  return result;
}

}  // namespace assay::tools
