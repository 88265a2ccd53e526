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
  /// A layer's index, the name of its output, or a range such as "3-7". Without it, the whole
  /// model.
  std::optional<std::string> layer;
  /// Whether to go on if the run fails a REQUIRE.
  bool allows_unpredictable = false;
};

struct ExportedCase {
  std::string folder;
  /// None for the whole model. Of a range, the first and the last.
  std::optional<LayerInfo> layer;
  std::optional<LayerInfo> last_layer;
  /// The REQUIRE that it fails, in which case it has no expected results.
  std::string failure;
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
