#include "formats/read.h"

#include "formats/flat/flat_table.h"
#include "formats/sniff.h"
#include "formats/tflite/lower.h"
#include "formats/tflite/parse.h"
#include "formats/tosa/lower.h"

namespace assay::formats {

ParsedModel::ParsedModel(const Bytes& file) {
  if (has_identifier(file, "TOSA")) {
    contents_ = tosa::parse_binary(file);
  } else if (has_identifier(file, tflite::kFileIdentifier)) {
    contents_ = tflite::parse(file);
  } else if (is_json(file)) {
    contents_ = tosa::parse_json(file.text());
  } else {
    refuse_foreign(file, "a TOSA graph or a .tflite model");
  }
}

graph::Graph ParsedModel::lower(const Options& options, std::span<const Shape> input_shapes,
                                WeightStore* store) const {
  if (const auto* model = std::get_if<tflite::Model>(&contents_)) {
    return tflite::lower(*model, options, input_shapes, store);
  }
  return tosa::lower(std::get<tosa::Document>(contents_), input_shapes, store);
}

}  // namespace assay::formats
