#include "tools/convert/convert.h"

#include "api/ports.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/read.h"
#include "formats/tosa/write.h"
#include "tools/model_file.h"
#include "tools/plain_tosa.h"

namespace assay::tools {

Conversion convert_model(const std::string& input, const std::string& output,
                         const Options& options) {
  const ModelFile file = open_model_file(input, options.limits);
  Conversion conversion{output};
  const std::string contents = in_context(file.path, [&] {
    const graph::Graph graph = formats::read_model(file.bytes, options);
    for (const TensorInfo& port :
         api::ports_of(graph, graph.main().inputs, api::Shapes::kDeclared)) {
      if (api::has_unknown_shape(port)) conversion.fixed_inputs.push_back(port.name);
    }
    formats::tosa::Document document;
    conversion.part = write_whole_or_integers(
        graph, options, [&](graph::Graph part) { document = to_plain_tosa(part, options); });
    conversion.tosa_version = fmt::format("1.{}", document.version.minor);
    return lower_case(output).ends_with(".json") ? write_json(document) : write_binary(document);
  });
  write_file(output, contents);
  return conversion;
}

}  // namespace assay::tools
