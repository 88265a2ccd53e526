#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"
#include "tools/report/model_reports.h"

namespace assay::tools {
namespace {

std::string first_values(const Tensor& tensor) {
  constexpr int64_t kShown = 16;
  std::vector<std::string> values;
  const void* data = tensor.bytes().data();
  for (int64_t i = 0; i < std::min(tensor.size(), kShown); ++i) {
    values.push_back(is_float(tensor.dtype())
                         ? fmt::format("{:.7g}", graph::load_real(tensor.dtype(), data, i))
                         : fmt::to_string(graph::load_integer(tensor.dtype(), data, i)));
  }
  if (tensor.size() > kShown) values.emplace_back("...");
  return fmt::to_string(fmt::join(values, " "));
}

std::string describe(const TensorInfo& tensor) {
  std::string text = fmt::format("  {}: {} {}", printable(tensor.name), name_of(tensor.dtype),
                                 tensor.ranked ? graph::to_string(tensor.shape) : "of any rank");
  if (!tensor.signature_name.empty()) text += ", called " + quote(tensor.signature_name);
  const Quantization& quantization = tensor.quantization;
  if (quantization.scales.size() == 1 && quantization.zero_points.size() == 1) {
    text += fmt::format(", scale {}, zero point {}", quantization.scales[0],
                        quantization.zero_points[0]);
  } else if (!quantization.scales.empty()) {
    text += fmt::format(", {} scales along axis {}", quantization.scales.size(), quantization.axis);
  }
  return text + "\n";
}

std::string describe_needs(const Inspection& inspection) {
  std::vector<std::string> needs = inspection.profiles;
  if (needs.empty()) needs.emplace_back("either profile");
  needs.insert(needs.end(), inspection.extensions.begin(), inspection.extensions.end());
  return fmt::format("Needs: TOSA {}, {}\n", inspection.tosa_version, fmt::join(needs, ", "));
}

std::string describe(const LayerDescription& layer) {
  std::string text =
      fmt::format("  {}{} {}{}\n", layer.index,
                  layer.subgraph > 0 ? fmt::format(" of subgraph {}", layer.subgraph) : "",
                  printable(layer.op), graph::at_location(layer.location));
  std::vector<std::string> attributes;
  attributes.reserve(layer.attributes.size());
  for (const LayerAttribute& attribute : layer.attributes) {
    attributes.push_back(
        std::visit([&](const auto& value) { return fmt::format("{}={}", attribute.name, value); },
                   attribute.value));
  }
  if (!attributes.empty())
    text += "    " + printable(fmt::to_string(fmt::join(attributes, " "))) + "\n";
  for (const LayerTensor& tensor : layer.inputs)
    text += fmt::format("    {:<5} {:>4}{}", tensor.is_constant ? "const" : "in", tensor.index,
                        describe(tensor));
  for (const LayerTensor& tensor : layer.outputs)
    text += fmt::format("    out   {:>4}{}", tensor.index, describe(tensor));
  return text;
}

std::string subject_of(const ExportedCase& written) {
  if (!written.layer) return "the model";
  if (written.last_layer)
    return fmt::format("layers {} to {}", written.layer->index, written.last_layer->index);
  return fmt::format("layer {} ({})", written.layer->index, printable(written.layer->op));
}

std::string part_text(const std::optional<PartEnds>& part) {
  if (!part) return "";
  std::string text = fmt::format("That is the integer part, without the layers on floats: {}\n",
                                 fmt::join(part->omitted_layers, ", "));
  const auto add = [&](std::string_view verb, const TensorInfo& tensor) {
    text += fmt::format("It {} at tensor {} {}, {} {}", verb, tensor.index, quote(tensor.name),
                        name_of(tensor.dtype), graph::to_string(tensor.shape));
    const Quantization& steps = tensor.quantization;
    if (steps.scales.size() == 1 && !steps.zero_points.empty())
      text += fmt::format(", scale {}, zero point {}", steps.scales[0], steps.zero_points[0]);
    text += '\n';
  };
  for (const TensorInfo& tensor : part->inputs) add("starts", tensor);
  for (const TensorInfo& tensor : part->outputs) add("ends", tensor);
  return text;
}

}  // namespace

std::string to_text(const RunResult& result) {
  std::string text;
  for (const RunOutput& output : result.outputs) {
    text +=
        fmt::format("{}: {} {}{}{}\n  {}\n", printable(output.name), name_of(output.tensor.dtype()),
                    graph::to_string(output.tensor.shape()), output.path.empty() ? "" : " -> ",
                    output.path, first_values(output.tensor));
  }
  if (!result.intermediates.empty()) {
    text +=
        fmt::format("Also wrote the {} tensors between the layers\n", result.intermediates.size());
  }
  return text;
}

std::string to_text(const Inspection& inspection, bool shows_layers) {
  std::string text = fmt::format("Format: {} {}\nInputs:\n", inspection.format, inspection.version);
  for (const TensorInfo& input : inspection.inputs) text += describe(input);
  text += "Outputs:\n";
  for (const TensorInfo& output : inspection.outputs) text += describe(output);
  for (const graph::Signature& signature : inspection.signatures) {
    text += printable(fmt::format("Signature {}: {} -> {}", signature.name,
                                  fmt::join(signature.inputs, ", "),
                                  fmt::join(signature.outputs, ", "))) +
            "\n";
  }
  text += fmt::format("Operators: {}\n", inspection.layers.size());
  for (const auto& [op, count] : inspection.operators) {
    text += fmt::format("  {:>5} {}\n", count, printable(op));
  }
  if (shows_layers) {
    text += "Layers:\n";
    for (const LayerDescription& layer : inspection.layers) text += describe(layer);
  }
  if (inspection.variables > 0) text += fmt::format("Variables: {}\n", inspection.variables);
  if (!inspection.tosa_version.empty()) text += describe_needs(inspection);
  for (const std::string& warning : inspection.warnings)
    text += fmt::format("Warning: {}\n", printable(warning));
  return text + fmt::format("Status: {}{}{}\n", cases::outcome_name(inspection.outcome),
                            inspection.message.empty() ? "" : ": ", printable(inspection.message));
}

std::string to_text(const Conversion& conversion) {
  std::string text = fmt::format("Wrote {} as TOSA {}{}\n", conversion.path,
                                 conversion.tosa_version, conversion.is_mlir ? " in MLIR" : "");
  for (const std::string& input : conversion.fixed_inputs) {
    text += fmt::format("The unknown dimensions of input {} are written as 1{}\n", quote(input),
                        conversion.keeps_batch ? ", except the first" : "");
  }
  return text + part_text(conversion.part);
}

std::string to_text(const ExportResult& result) {
  std::string text;
  for (const SkippedLayer& skipped : result.skipped) {
    text += fmt::format("Skipped layer {} ({}): {}\n", skipped.layer.index,
                        printable(skipped.layer.op), printable(skipped.reason));
  }
  for (const ExportedCase& written : result.cases) {
    text += fmt::format("Wrote {} to {}\n", subject_of(written), printable(written.folder));
    if (!written.failure.empty())
      text += fmt::format("It has no expected results, and must end as unpredictable: {}\n",
                          printable(written.failure));
  }
  return text + part_text(result.part);
}

}  // namespace assay::tools
