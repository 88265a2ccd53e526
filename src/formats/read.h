#pragma once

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
  explicit ParsedModel(const Bytes& file);

  /// The graph, which is not checked yet.
  ///
  /// `input_shapes` settles the unknown dimensions of the inputs. If it is empty they are taken as
  /// 1, and only the inputs' origins show that they were unknown. Graphs with one `store` share the
  /// constants that cannot stay where they lie in the file.
  graph::Graph lower(const Options& options, std::span<const Shape> input_shapes = {},
                     WeightStore* store = nullptr) const;

 private:
  std::variant<tosa::Document, tflite::Model> contents_;
};

/// Both steps, for a file that is lowered only once.
inline graph::Graph read_model(const Bytes& file, const Options& options,
                               std::span<const Shape> input_shapes = {}) {
  return ParsedModel(file).lower(options, input_shapes);
}

}  // namespace assay::formats
