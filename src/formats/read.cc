#include "formats/read.h"

#include "formats/flat_table.h"
#include "formats/sniff.h"
#include "formats/tflite/lower.h"
#include "formats/tflite/parse.h"
#include "formats/tosa/lower.h"

namespace assay::formats {

graph::Graph read_model(const Bytes& file, const Options& options,
                        std::span<const Shape> input_shapes) {
  if (has_identifier(file, "TOSA")) return tosa::lower(tosa::parse_binary(file), input_shapes);
  if (has_identifier(file, tflite::kFileIdentifier)) {
    return tflite::lower(tflite::parse(file), options, input_shapes);
  }
  if (is_json(file)) return tosa::lower(tosa::parse_json(file.text()), input_shapes);
  refuse_foreign(file, "a TOSA graph or a .tflite model");
}

}  // namespace assay::formats
