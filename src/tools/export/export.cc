#include "tools/export/export.h"

#include <algorithm>

#include "api/model_state.h"
#include "api/prepare.h"
#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "tools/export/cases.h"

namespace assay::tools {
namespace {

using graph::ValueId;

// "3", "3-7", "3:7" or "3..7".
std::optional<std::pair<int, int>> range_in(std::string_view text) {
  const std::vector<std::string_view> ends = split(text, "-:.");
  if (ends.empty() || ends.size() > 2 || !text.starts_with(ends.front()) ||
      !text.ends_with(ends.back()))
    return std::nullopt;
  const std::optional<int> first = number_in<int>(ends.front()), last = number_in<int>(ends.back());
  if (!first || !last) return std::nullopt;
  return std::pair(*first, *last);
}

// Their positions in Graph::layers; none for the whole model.
std::vector<int> find_layers(const graph::Graph& graph, const passes::LayerCutter& cutter,
                             const std::optional<std::string>& wanted) {
  if (!wanted) return {};
  const auto those = [&](FunctionRef<bool(const graph::Layer&)> is_chosen) {
    std::vector<int> found;
    std::ranges::copy_if(cutter.layers(), std::back_inserter(found),
                         [&](int layer) { return is_chosen(graph.layers[layer]); });
    return found;
  };
  std::vector<int> found;
  if (!number_in<int>(*wanted))
    found = those([&](const graph::Layer& layer) { return layer.name == *wanted; });
  if (found.size() > 1)
    fail<InputError>("several layers are named {}; give an index", quote(*wanted));
  if (const auto range = range_in(*wanted); range && found.empty()) {
    if (range->first > range->second)
      fail<InputError>("the range {} ends before it starts", quote(*wanted));
    found = those([&](const graph::Layer& layer) {
      return layer.index >= range->first && layer.index <= range->second;
    });
    if (those([&](const graph::Layer& layer) { return layer.index >= range->second; }).empty())
      found.clear();
  }
  if (!found.empty()) return found;
  fail<InputError>("there is no layer {} with an output; `assay inspect --layers` lists the layers",
                   quote(*wanted));
}

// Outputs that come from an overflow are no golden vectors.
void expect_no_overflow(const Subject& subject, Options options) {
  options.strict = true;
  Session session = api::model_of(subject.file.path, subject.file.bytes, options).session();
  for (const std::vector<Tensor>& inputs : subject.runs) session.run(cases::views_of(inputs));
}

// The REQUIRE that `work` fails, or "".
std::string failure_of(FunctionRef<void()> work) {
  try {
    work();
    return "";
  } catch (const UnpredictableError& error) {
    return error.what();
  }
}

ExportResult write_cases(const ExportRequest& request, const Subject& subject, const Trace& trace,
                         std::span<const int> layers, const DraftFolder& draft) {
  return in_context(subject.file.path, [&] {
    return request.format == ExportFormat::kTosa ? write_tosa_case(trace, layers, draft)
                                                 : write_cmsis_cases(subject, trace, layers, draft);
  });
}

// Only what the layers need is run, and on the fast engine, which goes on past an overflow.
ExportResult export_from_failing(const ExportRequest& request, const Subject& subject,
                                 const DraftFolder& draft) {
  const std::string& path = subject.file.path;
  Options lenient = request.trace.options, strict = lenient;
  lenient.engine = Engine::kFast;
  lenient.strict = false;
  strict.strict = true;
  graph::Graph whole = read_graph(subject, lenient);
  api::check(whole, lenient);
  for (graph::Value& value : whole.values) {
    if (!value.is_constant() || value.origin) settle_origin(value);
  }
  const passes::LayerCutter cutter(whole);
  const std::vector<int> chosen =
      in_context(path, [&] { return find_layers(whole, cutter, request.layer); });
  const std::span<const int> layers = chosen.empty() ? cutter.layers() : chosen;
  if (layers.empty()) fail<InputError>("{}: it has no layer with an output", path);
  const passes::LayerCut part = cutter.cut(layers);
  const auto trace_to = [&](std::vector<ValueId> values) {
    graph::Graph needed = whole;
    passes::keep_ancestors(needed, std::move(values), subject.runs.size() > 1);
    return Trace(path, std::move(needed), subject.runs, lenient);
  };

  const Trace before = trace_to(part.inputs);
  const std::string failure = failure_of([&] {
    run_part(part, strict, [&](ValueId id) -> const Arrays& { return before.arrays(id); });
  });
  if (failure.empty()) return write_cases(request, subject, trace_to(part.outputs), layers, draft);
  if (request.format != ExportFormat::kTosa)
    fail<UnpredictableError>("{}: only --format tosa has cases without a result: {}", path,
                             failure);
  in_context(path, [&] { write_failing_case(before, part, failure, draft); });
  ExportResult result{{exported(whole, chosen, draft)}};
  result.cases[0].failure = failure;
  return result;
}

}  // namespace

ExportResult export_model(const ExportRequest& request) {
  const Options& options = request.trace.options;
  const Subject subject = open_subject(request.trace);
  if (request.allows_unpredictable &&
      !failure_of([&] { expect_no_overflow(subject, options); }).empty()) {
    const DraftFolder draft(request.folder);
    ExportResult result = export_from_failing(request, subject, draft);
    result.files = draft.publish(subject.file.path);
    return result;
  }
  const Trace trace(subject, options);
  const DraftFolder draft(request.folder);
  const std::vector<int> layers = in_context(
      subject.file.path, [&] { return find_layers(trace.graph(), trace.cutter(), request.layer); });
  ExportResult result = write_cases(request, subject, trace, layers, draft);
  expect_no_overflow(subject, options);
  result.files = draft.publish(subject.file.path);
  return result;
}

}  // namespace assay::tools
