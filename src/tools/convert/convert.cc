#include "tools/convert/convert.h"

#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/mlir/write.h"
#include "formats/read.h"
#include "formats/sniff.h"
#include "formats/tosa/write.h"
#include "tools/convert/open_shapes.h"
#include "tools/json.h"
#include "tools/model_file.h"

namespace assay::tools {
namespace {

using formats::tosa::Document;

Document to_document(const formats::ParsedModel& model, const Options& options,
                     std::span<const FixedShape> fixed, Conversion& conversion) {
  const std::vector<TensorInfo> inputs = inputs_with(model, options, fixed);
  const auto list_fixed = [&](int64_t first_axis) {
    for (const TensorInfo& input : inputs) {
      const auto skipped = std::min(first_axis, std::ssize(input.shape));
      if (!input.ranked || graph::has_unknown_dimension(std::span(input.shape).subspan(skipped)))
        conversion.fixed_inputs.push_back(input.name);
    }
  };
  const bool keeps_open = conversion.is_mlir && std::ranges::any_of(inputs, api::has_unknown_shape);
  if (keeps_open) {
    if (std::optional<Document> document = as_declared(model, options, inputs))
      return std::move(*document);
  }
  Document document;
  const graph::Graph graph = formats::read_model(
      model, options, fixed.empty() ? std::vector<Shape>() : shapes_at(inputs, 1));
  conversion.part = write_whole_or_integers(
      graph, options, [&](graph::Graph part) { document = to_plain_tosa(part, options); });
  std::optional<Document> open =
      keeps_open ? with_open_batch(model, options, inputs) : std::nullopt;
  conversion.keeps_batch = open.has_value();
  list_fixed(open ? 1 : 0);
  return std::move(open).value_or(std::move(document));
}

}  // namespace

Conversion convert_model(const std::string& input, const std::string& output,
                         const Options& options, std::span<const FixedShape> shapes) {
  const std::string name = lower_case(output);
  if (name.ends_with(".mlirbc")) {
    fail<InputError>(
        "{}: Assay writes no MLIR bytecode, since no one form suits every LLVM; write "
        ".mlir, which `mlir-opt --emit-bytecode` turns into it",
        output);
  }
  const ModelFile file = open_model_file(input, options.limits);
  Conversion conversion{.path = output, .is_mlir = name.ends_with(".mlir")};
  const Document document = in_context(file.path, [&] {
    return to_document(formats::ParsedModel(file.bytes, options), options, shapes, conversion);
  });
  conversion.tosa_version = fmt::format("1.{}", document.version.minor);
  write_file_in_pieces(output, [&](Sink sink) {
    in_context(file.path, [&] {
      if (conversion.is_mlir) return formats::mlir::write_text(document, sink);
      return name.ends_with(".json") ? sink(write_json(document)) : write_binary(document, sink);
    });
  });
  return conversion;
}

Conversion infer_shapes(const std::string& path) {
  const Bytes file = read_file(path);
  std::filesystem::path model;
  std::vector<FixedShape> shapes;
  try {
    const Json request = Json::parse(formats::text_of(file, path));
    model = request.at("tosa_file").get<std::string>();
    for (const auto& [name, shape] : request.at("shapes").items())
      shapes.push_back({name, shape.get<Shape>()});
  } catch (const Json::exception& error) {
    fail<FileError>("{}: it must have \"tosa_file\" and \"shapes\": {}", path,
                    printable(error.what()));
  }
  return convert_model(model, model.parent_path() / ("resolved_" + model.filename().string()),
                       {.level = Level::kNone}, shapes);
}

}  // namespace assay::tools
