#include "tools/eval/output_files.h"

#include <filesystem>

#include "base/fail.h"
#include "base/text.h"
#include "formats/tensors/npy.h"
#include "tools/file_names.h"

namespace assay::tools {

std::vector<std::string> output_paths(const Model& model, const std::string& destination) {
  const size_t count = model.outputs().size();
  if (destination.empty()) return std::vector<std::string>(count);
  if (lower_case(destination).ends_with(".npy")) {
    if (count == 1) return {destination};
    fail<InputError>("{}: the model has {} outputs, so -o must name a folder", destination, count);
  }
  const FileNames names(model);
  std::vector<std::string> paths;
  for (const TensorInfo& output : model.outputs()) {
    paths.push_back(std::filesystem::path(destination) / (names.of(output) + ".npy"));
  }
  return paths;
}

OutputFiles::OutputFiles(std::span<const StackedOutput> outputs) {
  for (const StackedOutput& output : outputs) {
    if (output.path.empty()) continue;
    const std::string header = formats::npy_header(output.dtype, output.shape);
    files_.push_back({SpooledFile(output.path), header.size()});
    files_.back().spool.write(0, std::as_bytes(std::span(header)));
  }
}

void OutputFiles::write(int64_t sample, std::span<const Tensor> outputs) const {
  for (size_t i = 0; i < files_.size(); ++i) {
    const std::span<const std::byte> bytes = outputs[i].bytes();
    files_[i].spool.write(files_[i].header_bytes + sample * bytes.size(), bytes);
  }
}

void OutputFiles::publish() const {
  for (const File& file : files_) file.spool.publish();
}

}  // namespace assay::tools
