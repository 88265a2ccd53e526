#include <set>

#include "api/ports.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/tensors/tensor_file.h"
#include "formats/tosa/write.h"
#include "graph/elements.h"
#include "ops/builder.h"
#include "tools/export/cases.h"
#include "tools/file_names.h"
#include "tools/json.h"
#include "tools/plain_tosa.h"

namespace assay::tools {
namespace {

using graph::ValueId;

// Arm's model wants each output to be a tensor of its own.
void separate_outputs(graph::Graph& graph) {
  std::set<ValueId> taken(graph.main().inputs.begin(), graph.main().inputs.end());
  ops::Builder builder(graph);
  for (ValueId& output : graph.main().outputs) {
    if (taken.insert(output).second) continue;
    const ValueId copy = builder.add(Op::kIdentity, {output}, builder.dtype(output));
    graph.values[copy].origin = graph.values[output].origin;
    output = copy;
  }
}

// It splits lists of names at commas, and JSON holds only UTF-8.
void clean_names(graph::Graph& graph, const std::vector<ValueId>& ends) {
  for (const ValueId id : ends) {
    TensorInfo origin = *graph.values[id].origin;
    origin.name = cleaned_name(origin.name);
    graph.values[id].origin = std::make_shared<TensorInfo>(std::move(origin));
  }
}

// A .tflite model may overflow where TOSA may not, and the fast engine does not check all.
void expect_defined(const Trace& trace, const passes::LayerCut& part) {
  Options options = trace.options();
  options.engine = Engine::kReference;
  try {
    run_part(part, options, [&](ValueId id) -> const Arrays& { return trace.arrays(id); });
  } catch (const UnpredictableError& error) {
    fail<UnsupportedError>("TOSA defines no result on these inputs: {}", error.what());
  }
}

// Returns the files' names. TOSA holds unsigned data as the signed type with the same bits.
std::vector<std::string> write_tensors(const Trace& trace, const std::vector<ValueId>& values,
                                       const std::string& role, const DraftFolder& draft) {
  std::vector<std::string> names;
  for (const ValueId id : values) {
    const std::string stem = role + "-" + std::to_string(names.size());
    names.push_back(stem + ".npy");
    const Arrays& arrays = trace.arrays(id);
    TensorView elements = arrays[0];
    elements.dtype = graph::as_signed(elements.dtype);
    formats::write_tensor(draft.path_of(names.back()), elements);
    if (arrays.size() > 1) formats::write_tensor(draft.path_of(stem + "_scale.npy"), arrays[1]);
  }
  return names;
}

void write_part(const Trace& trace, passes::LayerCut part, const DraftFolder& draft,
                const std::string& failure = "") {
  separate_outputs(part.graph);
  clean_names(part.graph, part.graph.main().inputs);
  clean_names(part.graph, part.graph.main().outputs);
  const formats::tosa::Document document = to_plain_tosa(part.graph, trace.options());
  if (failure.empty()) expect_defined(trace, part);

  std::vector<std::string> results(part.outputs.size());
  for (size_t i = 0; i < results.size(); ++i) results[i] = "result-" + std::to_string(i) + ".npy";
  Json description = {{"tosa_file", "model.tosa"},
                      {"ifm_name", document.blocks[0].inputs},
                      {"ifm_file", write_tensors(trace, part.inputs, "input", draft)},
                      {"ofm_name", document.blocks[0].outputs},
                      {"ofm_file", results}};
  if (failure.empty())
    description["expected_result_file"] = write_tensors(trace, part.outputs, "expected", draft);
  description["expected_return_code"] =
      static_cast<int>(failure.empty() ? cases::Outcome::kValid : cases::Outcome::kUnpredictable);
  description["expected_failure"] = !failure.empty();
  if (!failure.empty()) description["expected_failure_desc"] = printable(failure);
  write_file(draft.path_of("desc.json"), description.dump(2) + "\n");
  write_file_in_pieces(draft.path_of("model.tosa"),
                       [&](Sink sink) { write_binary(document, sink); });
}

}  // namespace

ExportedCase exported(const graph::Graph& graph, std::span<const int> layers,
                      const DraftFolder& draft) {
  ExportedCase written{draft.target_of("")};
  if (!layers.empty()) written.layer = api::info_of(graph.layers[layers.front()]);
  if (layers.size() > 1) written.last_layer = api::info_of(graph.layers[layers.back()]);
  return written;
}

void write_failing_case(const Trace& trace, passes::LayerCut part, const std::string& failure,
                        const DraftFolder& draft) {
  write_part(trace, std::move(part), draft, failure);
}

ExportResult write_tosa_case(const Trace& trace, std::span<const int> layers,
                             const DraftFolder& draft) {
  ExportResult result{{exported(trace.graph(), layers, draft)}};
  if (!layers.empty()) {
    write_part(trace, trace.cutter().cut(layers), draft);
    return result;
  }
  result.part = write_whole_or_integers(trace.graph(), trace.options(), [&](graph::Graph part) {
    const std::vector<ValueId> inputs = part.main().inputs, outputs = part.main().outputs;
    write_part(trace, {std::move(part), inputs, outputs}, draft);
  });
  return result;
}

}  // namespace assay::tools
