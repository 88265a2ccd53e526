// The shapes that the user gives a model's inputs.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/read.h"

namespace assay::tools {

struct FixedShape {
  /// Without it, the next input that has unknown dimensions and that no other names.
  std::string input;
  /// It may still have unknown dimensions.
  Shape shape;
};

/// From "NAME=1x32" or "1x32", in which a dimension may be "?". Throws InputError.
FixedShape shape_argument(const std::string& argument);

/// The model's inputs with those shapes. Throws InputError on one that does not suit.
std::vector<TensorInfo> inputs_with(const formats::ParsedModel& model, const Options& options,
                                    std::span<const FixedShape> shapes);

/// Their shapes, with `batch` for an unknown first dimension, and 1 for any other.
std::vector<Shape> shapes_at(std::span<const TensorInfo> inputs, int64_t batch);

}  // namespace assay::tools
