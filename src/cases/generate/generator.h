// Seeded cases. A seed and an index give the same one on every platform.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cases/generate/kinds.h"

namespace assay::cases {

class Original;

struct CaseRequest {
  Format format = Format::kTflite;
  /// In any letter case. Without any, all.
  std::vector<std::string> operators;
  /// The first of a kind's types, or all of them joined by colons.
  std::vector<std::string> types;
  int64_t layers = 1;
  /// Whose own layers to take.
  std::shared_ptr<const Original> like;
  uint64_t seed = 0;
  bool is_invalid = false;
  /// Only layers that the runner can call CMSIS-NN for.
  bool is_for_runner = false;
  Bounds bounds;
};

/// It never changes, so threads may share it.
class Generator {
 public:
  /// Throws InputError if nothing fits the request.
  explicit Generator(const CaseRequest& request);

  Specimen at(int64_t index) const;
  /// The case of the same kind as `first` that a recipe gives. Throws an Error if it gives none.
  Specimen remake(const Specimen& first, const CaseRecipe& recipe) const;

  /// Layers of the model in `like` that give no case, each with the reason.
  const std::vector<std::string>& left_out() const { return left_out_; }

 private:
  struct Turn {
    /// The kinds of one operator, and which of its `count` turns in a round this is.
    std::vector<size_t> kinds;
    int64_t number = 0;
    int64_t count = 1;
  };

  std::vector<Kind> chosen_kinds() const;
  Specimen make(const Kind& kind, Draws& draws) const;
  Specimen draw(const Kind& kind, uint64_t seed, int attempts) const;
  const Kind& kind_at(int64_t index) const;

  CaseRequest request_;
  std::vector<Kind> kinds_;
  std::vector<Turn> round_;
  std::vector<std::string> left_out_;
};

/// The operators of a model's main layers, joined by "+".
std::string operators_of(const Specimen& specimen);

}  // namespace assay::cases
