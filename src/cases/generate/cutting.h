// Cuts layers out of a user's model, and lets draws crop their tensors and simplify their
// attributes.
#pragma once

#include "cases/generate/original.h"

namespace assay::cases {

/// What the formats share.
class Cutting {
 public:
  Cutting(const Original& original, int64_t first, int64_t count, Draws& draws,
          const std::optional<Bounds>& fresh);

  /// Computes the outputs of the model that has been cut.
  Specimen finish(decltype(Specimen::model) model);

 protected:
  /// What the layers write, and a later one or the model's user reads. Else the last one's results.
  std::vector<int> outputs() const;
  std::string role(int64_t layer, size_t operand) const;
  Part part_of(const std::string& name, const Shape& shape, bool is_image);
  Shape add_input(int tensor, const std::string& name, bool is_quantized, double zero);
  /// Short lists of integers are sizes and the like.
  Tensor constant(const std::string& name, const TensorView& values, const Part& part,
                  bool is_sizes);

  const Original& original_;
  Draws& draws_;
  const std::optional<Bounds>& fresh_;
  int64_t first_ = 0;
  int64_t end_ = 0;
  bool crops_ = false;
  Specimen result_;
};

Specimen cut(const Cutting& cutting, const formats::tflite::Model& whole);
Specimen cut(const Cutting& cutting, const graph::Graph& whole);

}  // namespace assay::cases
