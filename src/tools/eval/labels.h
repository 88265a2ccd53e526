// The class of each sample of a data set.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "assay/options.h"
#include "assay/tensor.h"

namespace assay::tools {

/// From a list or a column of whole numbers, of any type. Throws InputError.
std::vector<int64_t> labels_of(const TensorView& array);

/// From such an array in .npy, or from text with one a line. Blank lines, lines that start with #
/// and a header are passed over. Errors name the file.
std::vector<int64_t> read_labels(const std::string& path, const Limits& limits = {});

}  // namespace assay::tools
