// A case in memory: a model, its inputs, and what it must give.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "assay/options.h"
#include "cases/compliance.h"
#include "cases/generate/draws.h"
#include "formats/tflite/model.h"
#include "graph/graph.h"

namespace assay::cases {

/// A case of kCmsis is a .tflite layer that CMSIS-NN has vectors for.
enum class Format { kTflite, kTosa, kCmsis, kMlir };

/// Whether its cases are TOSA graphs.
inline bool holds_tosa(Format format) { return format == Format::kTosa || format == Format::kMlir; }

/// From "tflite", "tosa", "mlir" or "cmsis", in any letter case. Throws InputError on any other.
Format format_named(std::string_view name);
std::string_view name_of(Format format);

/// How a float output of a TOSA case is judged, with what runs in float64 give for it.
struct Accuracy {
  Compliance rule;
  Tensor reference;
  std::optional<Tensor> bounds;
};

struct Specimen {
  Format format = Format::kTflite;
  Arithmetic arithmetic = Arithmetic::kTflm;
  /// A TOSA graph is checked, unless it breaks a rule.
  std::variant<formats::tflite::Model, graph::Graph> model;
  /// The file that it was read from, if any.
  Bytes own_file;
  /// Each has a first axis that counts runs, between which state carries over.
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  int64_t steps = 1;
  /// Whether the user sees that axis.
  bool shows_steps = false;
  /// For each output of a TOSA case.
  std::vector<std::optional<Accuracy>> accuracy;
  /// The ERROR_IF that an invalid case breaks. It has no outputs.
  std::string broken_rule;
  /// Of a .tflite model: its first layer, stating the parameters that lowering derived.
  formats::tflite::OperatorEntry first_layer;
  bool has_oracle = true;

  /// The operators, joined by "+", and the types, by ":".
  std::string op;
  std::string type;
  int64_t layers = 1;
  /// Its seed and index among the generated cases. The index is -1 for a user's own.
  uint64_t seed = 0;
  int64_t index = -1;
  CaseRecipe recipe;

  bool is_tosa() const { return holds_tosa(format); }
  /// The model's file, and the name that it gets.
  std::string file() const;
  std::string_view file_name() const;
  /// Of the inputs, constants and outputs of one run.
  int64_t bytes() const;
  /// `inputs` or `outputs`, as the user sees them.
  std::vector<TensorView> shown(const std::vector<Tensor>& arrays) const;
};

/// Runs the model for the outputs, and declares the shapes that a .tflite model's results have.
/// With `strict`, throws UnpredictableError if a sum of such a model overflows.
void compute_outputs(Specimen& specimen, bool strict = true);

/// Arrays of one type and shape, along a new first axis.
Tensor stack(std::span<const TensorView> steps);

}  // namespace assay::cases
