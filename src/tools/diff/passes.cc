#include <algorithm>

#include "api/ports.h"
#include "base/fail.h"
#include "base/interrupt.h"
#include "formats/mlir/pass_log.h"
#include "formats/mlir/program.h"
#include "formats/mlir/text.h"
#include "formats/tosa/lower.h"
#include "tools/diff/graphs.h"

namespace assay::tools {
namespace {

namespace mlir = formats::mlir;

class PassSearch {
 public:
  PassSearch(const DiffRequest& request, const ModelFile& log)
      : request_(request),
        log_(log),
        subject_(open_subject(request.trace)),
        ours_(subject_, request.trace.options),
        // A pass on one function prints only that, so the rest is what came before.
        program_(mlir::is_mlir(subject_.file.bytes) ? mlir::Program(subject_.file.bytes)
                                                    : mlir::Program()) {}

  DiffResult run() {
    const std::vector<mlir::PassDump> dumps = mlir::dumps_in(log_.bytes.text());
    std::optional<DiffResult> hidden;
    for (size_t i = 0; i < dumps.size(); ++i) {
      poll_interrupt();
      // Most passes leave the text as it is.
      if (i > 0 && is_last_compared_ && text_of(dumps[i]) == text_of(dumps[i - 1])) {
        ++findings_.compared;
        continue;
      }
      std::optional<DiffResult> result = compare(dumps[i]);
      is_last_compared_ = result.has_value();
      if (!result || (result->passes->failure.empty() && !result->has_fault())) continue;
      PassFindings& blame = *result->passes;
      blame.culprit = !dumps[i].is_before ? dumps[i].pass
                      : i > 0             ? dumps[i - 1].pass
                                          : "one before the log starts";
      blame.line = dumps[i].line;
      if (blame.changes_outputs) return finish(std::move(*result));
      if (!hidden) hidden = std::move(result);
    }
    if (findings_.compared == 0)
      fail<InputError>("{}: no dump in it can be run; the first is {}", log_.path,
                       findings_.skipped[0]);
    return finish(hidden.value_or(
        DiffResult{.model = subject_.file.path, .against = log_.path, .passes = PassFindings()}));
  }

 private:
  std::string_view text_of(const mlir::PassDump& dump) const {
    return log_.bytes.text().substr(dump.position, dump.size);
  }

  DiffResult finish(DiffResult result) const {
    PassFindings& passes = *result.passes;
    passes.compared = findings_.compared;
    passes.skipped = findings_.skipped;
    return result;
  }

  bool changes_outputs(const DiffResult& result) const {
    const std::vector<TensorInfo>& outputs = subject_.model.outputs();
    return std::ranges::any_of(result.findings, [&](const LayerFinding& finding) {
      return finding.blame != Blame::kSame &&
             std::ranges::count(outputs, finding.tensor.index, &TensorInfo::index) > 0;
    });
  }

  // Nothing if it is skipped.
  std::optional<DiffResult> compare(const mlir::PassDump& dump) {
    const Options& options = request_.trace.options;
    const std::string name = fmt::format("{}:{}", log_.path, dump.line);
    DiffResult result{.model = subject_.file.path, .passes = PassFindings()};
    std::optional<formats::tosa::Document> document;
    try {
      program_.add(mlir::parse_excerpt(log_.bytes, dump.position));
      document = to_document(program_, program_.entry(options.signature), options.limits);
      const graph::Graph declared = formats::tosa::lower(*document);
      const std::vector<TensorInfo> inputs =
          api::ports_of(declared, declared.main().inputs, api::Shapes::kDeclared);
      const Runs runs = runs_for(subject_, inputs);
      const Trace theirs(name, formats::tosa::lower(*document, shapes_for(inputs, runs.back())),
                         runs, options);
      result = compare_graphs(subject_, ours_, theirs, {request_.rtol, request_.atol});
      result.passes = PassFindings{.changes_outputs = changes_outputs(result)};
    } catch (const Error& error) {
      if (!document || cases::outcome_of(error) == cases::Outcome::kRefused) {
        findings_.skipped.push_back(
            fmt::format("that of {} at line {}: {}", dump.pass, dump.line, error.what()));
        return std::nullopt;
      }
      result.passes = PassFindings{.failure = error.what()};
    }
    ++findings_.compared;
    result.against = name;
    return result;
  }

  const DiffRequest& request_;
  const ModelFile& log_;
  Subject subject_;
  Trace ours_;
  mlir::Program program_;
  PassFindings findings_;
  bool is_last_compared_ = false;
};

}  // namespace

DiffResult diff_passes(const DiffRequest& request, const ModelFile& log) {
  return PassSearch(request, log).run();
}

}  // namespace assay::tools
