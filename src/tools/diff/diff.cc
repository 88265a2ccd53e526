#include "tools/diff/diff.h"

#include <algorithm>

#include <filesystem>
#include "base/arithmetics.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "cases/compare.h"
#include "formats/mlir/pass_log.h"
#include "formats/read.h"
#include "tools/diff/graphs.h"
#include "tools/diff/replay.h"

namespace assay::tools {
namespace {

bool is_unexplained(const LayerFinding& finding) {
  return finding.layer && (finding.blame == Blame::kWrong || finding.blame == Blame::kUndecided);
}

class Diff {
 public:
  Diff(const DiffRequest& request, DumpSource source)
      : source_(std::move(source)),
        subject_(open_with_dumps(request)),
        ours_(subject_, request.trace.options),
        comparer_{request.rtol, request.atol},
        result_{.model = subject_.file.path,
                .has_state = !ours_.graph().variables.empty(),
                .steps = std::ssize(subject_.runs)},
        theirs_(other_side(request)) {}

  DiffResult run() {
    result_.findings = replay(ours_, theirs_, comparer_, result_.steps > 1);
    result_.unmatched = theirs_.unmatched;
    result_.runs = theirs_.runs;
    summarize(ours_, theirs_, comparer_, result_);
    if (ours_.is_tflite() && std::ranges::any_of(result_.findings, is_unexplained)) {
      for (const std::string_view name : kArithmeticNames) try_arithmetic(std::string(name));
    }
    return std::move(result_);
  }

 private:
  Subject open_with_dumps(const DiffRequest& request) {
    TraceRequest trace = request.trace;
    trace.inputs.elsewhere = [&](const TensorInfo& input, size_t position) {
      borrowed_.push_back(input);
      return input_among(source_, request, input, position);
    };
    return open_subject(trace);
  }

  Dumps other_side(const DiffRequest& request) {
    if (!request.folder.empty()) {
      result_.against = request.folder;
      Dumps dumps = read_dumps(source_, request, subject_.model, ours_);
      // What looked like an input's index may have turned out to be a layer.
      for (const TensorInfo& input : borrowed_) {
        if (dumps.find(input) == nullptr)
          fail<InputError>("input {} has no file and no dump; give one with -i", quote(input.name));
      }
      return dumps;
    }
    Options options = ours_.options();
    if (request.engine.empty()) {
      options.arithmetic = arithmetic_named(request.arithmetic);
      result_.against = "the arithmetic " + lower_case(request.arithmetic);
    } else {
      options.engine = engine_named(request.engine);
      result_.against = "the engine " + lower_case(request.engine);
    }
    return dumps_of(Trace(subject_, options));
  }

  void try_arithmetic(const std::string& name) {
    Options options = ours_.options();
    options.arithmetic = arithmetic_named(name);
    if (options.arithmetic == ours_.options().arithmetic) return;
    std::vector<LayerFinding> others;
    try {
      others = replay(Trace(subject_, options), theirs_, comparer_, result_.steps > 1);
    } catch (const Error&) {
      return;  // An arithmetic in which the model does not run explains nothing.
    }
    for (size_t i = 0; i < others.size(); ++i) {
      LayerFinding& finding = result_.findings.at(i);
      if (is_unexplained(finding) && !is_unexplained(others[i])) finding.matches.push_back(name);
    }
    if (std::ranges::none_of(others, is_unexplained)) result_.matches.push_back(name);
  }

  DumpSource source_;
  // The inputs that come from the dumps.
  std::vector<TensorInfo> borrowed_;
  Subject subject_;
  Trace ours_;
  Comparer comparer_;
  DiffResult result_;
  Dumps theirs_;
};

}  // namespace

const LayerFinding* DiffResult::first() const {
  const auto found = std::ranges::find_if(findings, [&](const LayerFinding& finding) {
    return finding.blame != Blame::kSame && !(departure && finding.blame == Blame::kInherited);
  });
  return found == findings.end() ? nullptr : &*found;
}

bool DiffResult::has_fault() const {
  return count(Blame::kWrong) + count(Blame::kUndecided) > 0 ||
         (passes && !passes->culprit.empty());
}

int DiffResult::count(Blame blame) const {
  return static_cast<int>(std::ranges::count(findings, blame, &LayerFinding::blame));
}

DiffResult diff_model(const DiffRequest& request) {
  cases::check_tolerances(request.rtol, request.atol);
  try {
    const Limits& limits = request.trace.options.limits;
    std::error_code ignored;
    if (request.folder.empty()) return Diff(request, {}).run();
    if (std::filesystem::is_directory(request.folder, ignored))
      return Diff(request, dumps_in_folder(request.folder, limits)).run();
    const ModelFile other{request.folder, read_file_or_pipe(request.folder, limits.file_bytes)};
    if (!formats::mlir::dumps_in(other.bytes.text()).empty()) return diff_passes(request, other);
    if (in_context(other.path, [&] { return formats::is_model(other.bytes); }))
      return diff_graphs(request, other);
    return Diff(request, dumps_in_file(other.path, other.bytes)).run();
  } catch (const GraphError& error) {
    fail<InputError>("there is nothing to compare with: {}", error.what());
  } catch (const UnpredictableError& error) {
    fail<InputError>("there is nothing to compare with, as the result is unpredictable: {}",
                     error.what());
  }
}

}  // namespace assay::tools
