// `assay audit`: what to know of a model before it is flashed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assay/model.h"
#include "base/function_ref.h"
#include "ops/bounding.h"
#include "tools/data_set.h"
#include "tools/model_file.h"

namespace assay::tools {

struct AuditRequest {
  ModelFile model;
  Options options;
  /// One for each input, or none.
  std::vector<DataSource> data;
  bool quantize = false;
  /// The model before it was quantized. It implies `quantize`.
  std::optional<ModelFile> original;
  /// Gets the inputs that show an overflow. Nothing is written if it is empty.
  std::string folder;
};

struct AuditedLayer : LayerInfo {
  int subgraph = 0;
};

enum class Overflow {
  kImpossible,
  kShown,
  kUnproven,  ///< The ranges allow it, but no input was found.
};

/// A layer's output on all samples.
struct Usage {
  /// The share of values at an end of their type that the layer does not mean to reach.
  double saturated = 0;
  /// From the least to the greatest value, as a share of the type's range.
  double range_used = 0;
};

/// Signal-to-noise ratios in dB, against the float layer. They are infinite without any noise.
struct Noise {
  int float_layer = 0;
  /// Where that is given this layer's inputs.
  double own = 0;
  double accumulated = 0;
};

struct LayerAudit {
  AuditedLayer layer;
  int64_t macs = 0;
  int64_t weight_bytes = 0;
  /// Of all tensors that are alive while it runs.
  int64_t activation_bytes = 0;
  /// Nothing is `available` if it has no integer sums.
  ops::Demand sums;
  Overflow overflow = Overflow::kImpossible;
  std::optional<Usage> usage;
  std::optional<Noise> noise;
};

struct AuditFinding {
  enum Kind { kDeviceFault, kOverflow, kInaccurate, kSaturation };

  Kind kind = kDeviceFault;
  /// An index into AuditResult::layers.
  int position = 0;
  std::string message;
  /// For an overflow, the layer's inputs and state that show it, and where they were written.
  std::vector<Tensor> inputs;
  std::vector<std::string> files;
};

struct AuditResult {
  std::string model;
  /// Empty unless the format has a choice.
  std::string arithmetic;
  /// As in Graph::layers.
  std::vector<LayerAudit> layers;
  /// By kind. The inaccurate and the saturated layers come worst first.
  std::vector<AuditFinding> findings;
  int64_t macs = 0;
  int64_t weight_bytes = 0;
  int64_t activation_bytes = 0;

  int64_t samples = 0;
  /// With a float model: the share of samples on which the two have the same top class.
  std::optional<double> agreement;
  /// The positions of the layers with a `noise`, those with the most of their own first. One
  /// whose scale spoils the bias of the next comes before that.
  std::vector<int> worst;
  /// The layers of either model for which the other has none.
  std::vector<AuditedLayer> unmatched;
  std::vector<AuditedLayer> unmatched_float;
};

AuditResult audit(const AuditRequest& request,
                  FunctionRef<void(int64_t done, int64_t total)> on_progress);

}  // namespace assay::tools
