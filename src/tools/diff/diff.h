// Where a device's tensors depart from ours, and which layers are to blame.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tools/trace.h"

namespace assay::tools {

/// What a number in a dump's name is.
enum class DumpNames { kUnknown, kName, kIndex, kLayer };

/// Exactly one of the three is what ours is held against.
struct DiffRequest {
  TraceRequest trace;
  /// Or a serial log, a second model, or a log of MLIR's passes.
  std::string folder;
  std::string arithmetic;
  std::string engine;
  /// They replace the two parts of the tolerance for floats.
  std::optional<double> rtol;
  std::optional<double> atol;
  DumpNames names = DumpNames::kUnknown;
};

using Number = std::variant<int64_t, double>;

struct Difference {
  /// Of the elements that differ.
  int64_t count = 0;
  /// Infinite if only one side is a number.
  double largest = 0;
  /// The first of them.
  Shape index;
  Number ours;
  Number theirs;
};

enum class Blame {
  kSame,
  kWrong,      ///< It is not what the layer gives on their inputs either.
  kInherited,  ///< It is.
  kUndecided,
};

/// The tensor of a second graph that stands for one of ours.
struct Counterpart {
  /// None for an input or a constant.
  std::optional<LayerInfo> layer;
  TensorInfo tensor;
};

/// On one tensor of theirs.
struct LayerFinding {
  /// None for an input of the model.
  std::optional<LayerInfo> layer;
  TensorInfo tensor;
  std::string path;
  Blame blame = Blame::kSame;
  /// From our run.
  Difference total;
  /// From the layer's result on their inputs.
  Difference own;
  /// For a wrong one, the layers before it that may be at fault instead, since they have no dump.
  std::vector<int> undumped;
  /// The other arithmetics with which it would not be wrong.
  std::vector<std::string> matches;
  /// Why it is undecided.
  std::string note;
  /// How many elements the dump has, if it ends early.
  std::optional<int64_t> short_size;
  /// For a wrong one, where its own errors lie, if that can be said.
  std::string where;
  std::optional<Counterpart> counterpart;
};

/// What a second graph adds to the first finding.
struct Departure {
  /// The nearest tensors before it that agree, as positions among the findings.
  std::vector<size_t> last_agreeing;
  /// Their layers between those and its counterpart.
  std::vector<LayerInfo> their_layers;
};

/// On a log of MLIR's passes.
struct PassFindings {
  /// The first pass after which the results change, or empty; and the line of its dump.
  std::string culprit;
  int64_t line = 0;
  /// Why the graph has no result after it, if that is the change.
  std::string failure;
  /// False if only tensors inside the graph change.
  bool changes_outputs = true;
  int compared = 0;
  /// The dumps that cannot be run, each with the reason.
  std::vector<std::string> skipped;
};

struct DiffResult {
  std::string model;
  /// Such as a folder, or "--engine reference".
  std::string against;
  /// In the order of running.
  std::vector<LayerFinding> findings;
  /// The number of layers with outputs, and of those without a dump.
  int layers = 0;
  int undumped = 0;
  /// The arithmetics with which no layer would be wrong, if some are.
  std::vector<std::string> matches;
  std::vector<std::string> unmatched;
  /// Whether the model carries state from run to run, and the number of the run compared.
  bool has_state = false;
  int64_t steps = 1;
  /// How many runs a log has.
  int64_t runs = 1;
  /// For the first finding that differs, which of its elements do.
  std::vector<bool> first_mask;

  /// Set if theirs is a second graph.
  std::optional<Departure> departure;
  std::optional<PassFindings> passes;

  /// Null if all agree. Against a second graph, what is only inherited does not count.
  const LayerFinding* first() const;
  /// False if all differences come from floats that each layer rounds within the tolerance.
  bool has_fault() const;
  int count(Blame blame) const;
};

DiffResult diff_model(const DiffRequest& request);

}  // namespace assay::tools
