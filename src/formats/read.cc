#include "formats/read.h"

#include <algorithm>
#include "base/fail.h"
#include "base/text.h"
#include "formats/c_array.h"
#include "formats/flat/flat_table.h"
#include "formats/mlir/bytecode.h"
#include "formats/mlir/program.h"
#include "formats/sniff.h"
#include "formats/tflite/lower.h"
#include "formats/tflite/parse.h"
#include "formats/tflite/signatures.h"
#include "formats/tosa/lower.h"

namespace assay::formats {

bool is_model(const Bytes& file) {
  const Bytes bytes = unwrap_model(file);
  return has_identifier(bytes, "TOSA") || has_identifier(bytes, tflite::kFileIdentifier) ||
         mlir::is_mlir(file) ||
         (is_json(file) && file.text().find("_major") != std::string_view::npos);
}

void ParsedModel::parse_mlir(const Bytes& file, const Options& options) {
  const mlir::Program program(file);
  contents_ = mlir::to_document(program, program.entry(options.signature), options.limits);
  mlir_form_ = mlir::is_bytecode(file) ? "bytecode" : "text";
  const std::vector<std::string> names = program.public_functions();
  for (int i = 0; names.size() > 1 && i < std::ssize(names); ++i) {
    const mlir::Operation& function = program.function(names[i]);
    functions_.push_back({names[i], i, mlir::input_names(function), mlir::output_names(function)});
  }
}

ParsedModel::ParsedModel(const Bytes& file, const Options& options) {
  const std::string_view signature = options.signature;
  const Bytes bytes = unwrap_model(file);
  if (has_identifier(bytes, "TOSA")) {
    contents_ = tosa::parse_binary(bytes);
  } else if (has_identifier(bytes, tflite::kFileIdentifier)) {
    contents_ = tflite::parse(bytes);
  } else if (mlir::is_mlir(file)) {
    parse_mlir(file, options);
    return;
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
  graph::Graph graph = tosa::lower(std::get<tosa::Document>(contents_), input_shapes, store);
  if (mlir_form_.empty()) return graph;
  graph.format = "MLIR";
  graph.version = mlir_form_;
  graph.signatures = functions_;
  return graph;
}

std::optional<graph::Graph> ParsedModel::outline() const {
  const auto* model = std::get_if<tflite::Model>(&contents_);
  return model != nullptr ? std::optional(tflite::outline(*model)) : std::nullopt;
}

graph::Graph read_model(const ParsedModel& model, const Options& options,
                        std::span<const Shape> input_shapes) {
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
        "its inputs have unknown sizes, and 1 does not suit them ({}); `convert` takes the sizes "
        "from --shape, and `export` and `audit` from your data",
        error.what());
  }
}

}  // namespace assay::formats
