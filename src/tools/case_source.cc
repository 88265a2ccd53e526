#include "tools/case_source.h"

#include "api/model_state.h"
#include "api/prepare.h"
#include "base/fail.h"
#include "cases/generate/original.h"
#include "formats/flat/flat_table.h"
#include "formats/read.h"
#include "formats/tflite/parse.h"
#include "formats/tosa/write.h"
#include "graph/elements.h"
#include "graph/fit.h"
#include "tools/plain_tosa.h"

namespace assay::tools {
namespace {

namespace tflite = formats::tflite;
using cases::Format;

// A layer's state shows only in later runs.
constexpr int64_t kStepsOnRunner = 3;

Subject subject_like(const CaseOptions& options) {
  const TraceRequest request{options.like, {.arithmetic = options.arithmetic}, {.random = true}};
  if (!options.like_bytes) return open_subject(request);
  Model model = api::model_of("the model", options.like_bytes, request.options);
  std::vector<Tensor> inputs = cases::gather_inputs(model, request.inputs);
  return {{"the model", options.like_bytes}, std::move(model), {std::move(inputs)}};
}

}  // namespace

cases::Specimen specimen_of(const Bytes& file, std::vector<Tensor> inputs, const Options& options,
                            bool as_tosa) {
  cases::Specimen specimen{.arithmetic = options.arithmetic,
                           .steps = inputs.empty() ? 1 : inputs[0].shape()[0]};
  std::vector<Shape> shapes;
  shapes.reserve(inputs.size());
  for (const Tensor& input : inputs)
    shapes.emplace_back(input.shape().begin() + 1, input.shape().end());
  graph::Graph graph = formats::read_model(file, options, shapes);
  const bool is_tflite = formats::has_identifier(file, tflite::kFileIdentifier);
  if (is_tflite && !as_tosa) {
    tflite::Model model = tflite::parse(file);
    tflite::Subgraph& main = model.subgraphs[0];
    for (size_t i = 0; i < shapes.size(); ++i) main.tensors[main.inputs[i]].shape = shapes[i];
    specimen.model = std::move(model);
    specimen.own_file = file;
  } else {
    // Old versions and .tflite become what a case's file will hold.
    const bool is_current =
        !is_tflite && formats::has_identifier(file, "TOSA") && graph.version.starts_with('1');
    const bool is_mlir = graph.format == "MLIR";
    bool keeps_types = true;
    const Bytes plain = Bytes::owning(write_binary(to_plain_tosa(graph, options)));
    graph = formats::read_model(plain, options);
    api::check(graph, options);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const DType dtype = graph.values[graph.main().inputs.at(i)].origin->dtype;
      const bool has_same_bits = graph::as_signed(dtype) == graph::as_signed(inputs[i].dtype());
      keeps_types = keeps_types && dtype == inputs[i].dtype();
      inputs[i] = has_same_bits ? Tensor({dtype, inputs[i].shape(), inputs[i].bytes().data()})
                                : graph::convert(inputs[i], dtype);
    }
    specimen.format = is_mlir ? Format::kMlir : Format::kTosa;
    specimen.model = std::move(graph);
    if (is_current || (is_mlir && keeps_types)) {
      specimen.own_file = file;
    } else if (!is_mlir) {
      specimen.own_file = plain;
    }
  }
  specimen.inputs = std::move(inputs);
  return specimen;
}

cases::Specimen specimen_of(const Subject& subject, bool shows_steps, bool as_tosa) {
  std::vector<Tensor> inputs;
  for (size_t i = 0; i < subject.runs[0].size(); ++i) {
    std::vector<TensorView> steps;
    steps.reserve(subject.runs.size());
    for (const std::vector<Tensor>& run : subject.runs) steps.push_back(run[i]);
    inputs.push_back(cases::stack(steps));
  }
  cases::Specimen specimen = in_context(subject.file.path, [&] {
    return specimen_of(subject.file.bytes, std::move(inputs), subject.model.options(), as_tosa);
  });
  specimen.shows_steps = shows_steps;
  return specimen;
}

cases::Generator make_generator(const CaseOptions& options, int64_t runner_bytes) {
  cases::CaseRequest request{options.format.value_or(Format::kTflite),
                             options.operators,
                             options.types,
                             options.layers,
                             nullptr,
                             options.seed,
                             options.is_invalid,
                             runner_bytes > 0,
                             {options.arithmetic, options.steps}};
  cases::Bounds& bounds = request.bounds;
  if (!options.like.empty() || options.like_bytes) {
    const Subject subject = subject_like(options);
    cases::Specimen whole = specimen_of(subject, false, holds_tosa(request.format));
    request.format = options.format.value_or(whole.format);
    if (whole.is_tosa() && !holds_tosa(request.format))
      fail<InputError>("{}: a TOSA graph gives only cases of the format tosa or mlir",
                       subject.file.path);
    request.like = in_context(subject.file.path, [&] {
      return std::make_shared<const cases::Original>(std::move(whole));
    });
    bounds.most_bytes = int64_t{1} << 30;
  }
  bounds.most_bytes = options.most_bytes.value_or(bounds.most_bytes);
  if (runner_bytes > 0) {
    bounds.most_bytes = std::min(bounds.most_bytes, runner_bytes);
    bounds.steps_with_state = kStepsOnRunner;
  }
  return cases::Generator(request);
}

}  // namespace assay::tools
