// Tensors in files.
#pragma once

#include <string>

#include "assay/tensor.h"

#pragma GCC visibility push(default)
namespace assay {

/// Reads .npy or TOSA's .json, with the type and shape that the file states.
Tensor load_tensor(const std::string& path);

/// The same as the type and shape of `wanted`, which its values must fit.
Tensor load_tensor(const std::string& path, const TensorInfo& wanted);

/// Writes .npy. An earlier file stays until the new one is complete.
void save_tensor(const std::string& path, const TensorView& tensor);

}  // namespace assay
#pragma GCC visibility pop
