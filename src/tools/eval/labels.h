// The class of each sample of a data set.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "assay/options.h"
#include "assay/tensor.h"

namespace assay::tools {

/// The name of each class, by its number.
using ClassNames = std::vector<std::string>;

struct Labels {
  std::vector<int64_t> classes;
  /// The samples' files, if the labels name them.
  std::vector<std::string> files;
};

/// From a list or a column of whole numbers, of any type. Throws InputError.
std::vector<int64_t> labels_of(const TensorView& array);

/// From such an array in .npy, a JSON list, or a table as docs/accuracy.md has them.
Labels read_labels(const std::string& path, const ClassNames& names = {},
                   const Limits& limits = {});
Labels labels_in_text(std::string_view text, const ClassNames& names);

/// From a file with a name a line or a JSON list, or else from `argument` itself, between commas.
ClassNames read_class_names(const std::string& argument, const Limits& limits = {});

/// The labels of these files, by their names without folders or extensions. Throws InputError.
std::vector<int64_t> labels_by_name(const Labels& labels, const std::vector<std::string>& files);

}  // namespace assay::tools
