#pragma once

#include <string>
#include <vector>

namespace assay::benchmarks {

/// Descriptors that no kernel was written for: 12 to 200 channels, sizes 9 to 65, kernels of 1, 3
/// and 5; plain, strided, dilated or depthwise.
std::vector<std::string> random_layers(unsigned seed);

/// Prints a Markdown table of the mean ratios for the shape files in `folder`. With `everything`,
/// it has the gradients and two threads too. A second table names oneDNN's kernels. Returns whether
/// all targets are met.
bool print_table(const std::string& folder, bool everything);

}  // namespace assay::benchmarks
