#include "formats/read.h"

#include <algorithm>
#include "base/fail.h"
#include "base/text.h"
#include "formats/c_array.h"
#include "formats/flat/flat_table.h"
#include "formats/sniff.h"
#include "formats/tflite/lower.h"
#include "formats/tflite/parse.h"
#include "formats/tflite/signatures.h"
#include "formats/tosa/lower.h"

namespace assay::formats {

ParsedModel::ParsedModel(const Bytes& file, std::string_view signature) {
  const Bytes bytes = unwrap_model(file);
  if (has_identifier(bytes, "TOSA")) {
    contents_ = tosa::parse_binary(bytes);
  } else if (has_identifier(bytes, tflite::kFileIdentifier)) {
    contents_ = tflite::parse(bytes);
  } else if (is_json(file)) {
    contents_ = tosa::parse_json(file.text());
  } else {
    refuse_foreign(file, "a TOSA graph or a .tflite model");
  }
  if (signature.empty()) return;
  auto* model = std::get_if<tflite::Model>(&contents_);
  if (model == nullptr)
    fail<InputError>("the model has no signature {}; a TOSA graph has none", quote(signature));
  choose_signature(*model, signature);
}

graph::Graph ParsedModel::lower(const Options& options, std::span<const Shape> input_shapes,
                                WeightStore* store, std::span<const std::string> answers) const {
  if (const auto* model = std::get_if<tflite::Model>(&contents_)) {
    return tflite::lower(*model, options, input_shapes, store, answers);
  }
  return tosa::lower(std::get<tosa::Document>(contents_), input_shapes, store);
}

std::optional<graph::Graph> ParsedModel::outline() const {
  const auto* model = std::get_if<tflite::Model>(&contents_);
  return model != nullptr ? std::optional(tflite::outline(*model)) : std::nullopt;
}

graph::Graph read_model(const Bytes& file, const Options& options,
                        std::span<const Shape> input_shapes) {
  const ParsedModel model(file, options.signature);
  try {
    return model.lower(options, input_shapes);
  } catch (const GraphError& error) {
    const std::optional<graph::Graph> declared =
        input_shapes.empty() ? model.outline() : std::nullopt;
    const auto has_open_size = [&](graph::ValueId id) {
      const Shape& shape = declared->values[id].origin->shape;
      return !shape.empty() && std::count(shape.begin() + 1, shape.end(), kUnknownDimension) > 0;
    };
    if (!declared || std::ranges::none_of(declared->main().inputs, has_open_size)) throw;
    fail<UnsupportedError>(
        "its inputs have unknown sizes, and 1 does not suit them ({}); `export` and `audit` take "
        "the sizes from your data",
        error.what());
  }
}

}  // namespace assay::formats
