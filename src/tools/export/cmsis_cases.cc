#include <filesystem>

#include "api/ports.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "cases/case_kind.h"
#include "tools/export/cases.h"
#include "tools/export/samples.h"

namespace assay::tools {
namespace {

using formats::cmsis::HeaderWriter;

constexpr const char* kIndex = "test_data.h";

class CaseWriter {
 public:
  CaseWriter(const Subject& subject, const Trace& trace, const DraftFolder& draft)
      : subject_(subject), trace_(trace), draft_(draft), sampler_(trace) {}

  // `folder` is a subfolder, or empty.
  ExportedCase write_layer(const graph::Layer& layer, const std::string& folder) const {
    HeaderWriter headers(folder.empty() ? draft_.name() : folder, title(describe(layer)));
    write_vectors(sampler_.sample(layer), headers);
    save(std::move(headers), folder, kIndex);
    expect_pass(draft_.path_of(folder));
    return {draft_.target_of(folder), api::info_of(layer)};
  }

  ExportResult write_model() const {
    ExportResult result = write_layers(trace_.cutter().layers());
    write_ends();
    return result;
  }

  ExportResult write_layers(std::span<const int> layers) const {
    ExportResult result;
    for (const int position : layers) {
      const graph::Layer& layer = trace_.graph().layers[position];
      const std::string folder = fmt::format("layer_{:03}_{}", layer.index, lower_case(layer.op));
      try {
        result.cases.push_back(write_layer(layer, folder));
      } catch (const UnsupportedError& error) {
        draft_.discard(folder);
        result.skipped.push_back({api::info_of(layer), error.what()});
      }
    }
    if (result.cases.empty()) {
      fail<UnsupportedError>(
          "CMSIS-NN has vectors for none of its layers; try --format tosa{}",
          result.skipped.empty() ? "" : ". As for the first: " + result.skipped[0].reason);
    }
    return result;
  }

 private:
  std::string title(const std::string& part) const {
    return fmt::format("Golden vectors by Assay, for {} of {}", part,
                       quote(std::filesystem::path(subject_.file.path).filename().string()));
  }

  void save(HeaderWriter headers, const std::string& folder, const std::string& index) const {
    for (const auto& [name, text] : std::move(headers).files(index)) {
      write_file(std::filesystem::path(draft_.path_of(folder)) / name, text);
    }
  }

  // The macros cannot say all that a layer may have, so the case is judged as `assay test` will.
  void expect_pass(const std::string& folder) const {
    cases::Verdict verdict;
    try {
      verdict = cases::kCmsisCase.judge({folder}, kIndex,
                                        {.options = {.limits = trace_.options().limits}});
    } catch (const Error& error) {
      const std::string_view message = error.what();
      fail<UnsupportedError>("CMSIS-NN's layout cannot hold it: {}",
                             message.substr(message.find(": ") + 2));
    }
    if (verdict.status == cases::Status::kPassed) return;
    fail<UnsupportedError>("CMSIS-NN computes it differently: {}", verdict.message);
  }

  // The model's own inputs, run after run, and the outputs of the last.
  void write_ends() const {
    HeaderWriter headers(draft_.name(), title("the inputs and outputs"));
    headers.macro("STEPS", std::ssize(subject_.runs));
    for (size_t i = 0; i < subject_.runs.back().size(); ++i) {
      const Tensor& last = subject_.runs.back()[i];
      Tensor all(last.dtype(), {std::ssize(subject_.runs), last.size()});
      auto next = all.bytes().begin();
      for (const std::vector<Tensor>& run : subject_.runs)
        next = std::ranges::copy(run[i].bytes(), next).out;
      headers.array(fmt::format("input{}", i), all);
    }
    const std::vector<graph::ValueId>& outputs = trace_.graph().main().outputs;
    for (size_t i = 0; i < outputs.size(); ++i) {
      headers.array(fmt::format("output{}", i), trace_.arrays(outputs[i])[0]);
    }
    save(std::move(headers), "", "model_data.h");
  }

  const Subject& subject_;
  const Trace& trace_;
  const DraftFolder& draft_;
  SampleTaker sampler_;
};

}  // namespace

ExportResult write_cmsis_cases(const Subject& subject, const Trace& trace,
                               std::span<const int> layers, const DraftFolder& draft) {
  if (trace.is_tflite() && trace.options().arithmetic == Arithmetic::kLitert) {
    fail<InputError>("CMSIS-NN has an arithmetic of TFLite Micro, and not litert");
  }
  const CaseWriter writer(subject, trace, draft);
  if (layers.empty() && trace.cutter().layers().size() == 1) layers = trace.cutter().layers();
  if (layers.empty()) return writer.write_model();
  if (layers.size() > 1) return writer.write_layers(layers);
  const graph::Layer& only = trace.graph().layers[layers[0]];
  try {
    return {{writer.write_layer(only, "")}};
  } catch (const UnsupportedError& error) {
    fail<UnsupportedError>("{}: {}; try --format tosa", describe(only), error.what());
  }
}

}  // namespace assay::tools
