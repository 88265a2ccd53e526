#pragma once

#include <optional>
#include <span>
#include <variant>

#include "assay/options.h"
#include "base/bytes.h"
#include "formats/tflite/model.h"
#include "formats/tosa/document.h"
#include "graph/graph.h"

namespace assay::formats {

/// A model's file of any format, which is told by its contents.
class ParsedModel {
 public:
  /// Of the options, it takes the signature and the limits.
  explicit ParsedModel(const Bytes& file, const Options& options = {});

  /// The graph, which is not checked yet.
  ///
  /// `input_shapes` settles the unknown dimensions of the inputs. If it is empty they are taken as
  /// 1, and only the inputs' origins show that they were unknown. Graphs with one `store` share the
  /// constants that cannot stay where they lie in the file. `answers` has the bytes of the outputs
  /// of earlier graphs for these inputs that were questions (see Graph::is_question).
  graph::Graph lower(const Options& options, std::span<const Shape> input_shapes = {},
                     WeightStore* store = nullptr, std::span<const std::string> answers = {}) const;

  /// Its inputs, outputs and layers as a .tflite file declares them, without any nodes.
  std::optional<graph::Graph> outline() const;

 private:
  void parse_mlir(const Bytes& file, const Options& options);

  std::variant<tosa::Document, tflite::Model> contents_;
  /// For MLIR: "text" or "bytecode", and its public functions if it has several.
  std::string mlir_form_;
  std::vector<graph::Signature> functions_;
};

/// Whether a file starts as a model does.
bool is_model(const Bytes& file);

/// For a file that is lowered only once, and so cannot wait for the sizes that a run would give.
graph::Graph read_model(const ParsedModel& model, const Options& options,
                        std::span<const Shape> input_shapes = {});
inline graph::Graph read_model(const Bytes& file, const Options& options,
                               std::span<const Shape> input_shapes = {}) {
  return read_model(ParsedModel(file, options), options, input_shapes);
}

}  // namespace assay::formats
