// A tensor as a device, a debugger or a test bench saved it.
#pragma once

#include <string>

#include "assay/options.h"
#include "assay/tensor.h"

namespace assay::formats {

/// Whether its extension, in any letter case, is .npy, .bin, .raw, .csv or .txt.
bool is_dump_path(const std::string& path);

/// With the type and the known shape of `wanted`. The file may have merged axes, a wider type, or
/// the same bits with the other signedness. Raw files are little-endian. Errors name the file.
Tensor read_dump(const std::string& path, const TensorInfo& wanted, const Limits& limits);

}  // namespace assay::formats
