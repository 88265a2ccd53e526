// Golden vectors for a model or one of its layers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/plain_tosa.h"
#include "tools/trace.h"

namespace assay::tools {

enum class ExportFormat { kTosa, kCmsis };

struct ExportRequest {
  TraceRequest trace;
  std::string folder;
  ExportFormat format = ExportFormat::kTosa;
  /// A layer's index, or the name of its output. Without it, the whole model.
  std::optional<std::string> layer;
};

struct ExportedCase {
  std::string folder;
  /// None for the whole model.
  std::optional<LayerInfo> layer;
};

struct SkippedLayer {
  LayerInfo layer;
  std::string reason;
};

struct ExportResult {
  std::vector<ExportedCase> cases;
  /// Of a whole model in CMSIS-NN's layout, which has a case for each layer.
  std::vector<SkippedLayer> skipped;
  std::vector<std::string> files;
  std::optional<PartEnds> part;
};

/// Writes nothing unless all is written. Throws UnsupportedError if the format cannot express it.
ExportResult export_model(const ExportRequest& request);

}  // namespace assay::tools
