#include "assay/io.h"

#include "formats/tensors/tensor_file.h"

namespace assay {

Tensor load_tensor(const std::string& path) { return formats::read_tensor(path); }

Tensor load_tensor(const std::string& path, const TensorInfo& wanted) {
  return formats::read_tensor(path, wanted);
}

void save_tensor(const std::string& path, const TensorView& tensor) {
  formats::write_tensor(path, tensor);
}

}  // namespace assay
