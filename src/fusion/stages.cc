#include "fusion/stages.h"

#include <utility>

namespace assay::fusion {

using graph::kNone;
using graph::ValueId;

std::optional<Stage> match_reader(const Cover& cover, ValueId value, Op op, Reshapes reshapes) {
  Stage stage{.output = value};
  while (true) {
    int node = cover.fusable_reader(stage.output, op);
    if (node == kNone && reshapes == Reshapes::kPass)
      node = cover.fusable_reader(stage.output, Op::kReshape);
    if (node == kNone) return std::nullopt;
    stage.nodes.push_back(node);
    stage.output = cover.node(node).outputs[0];
    if (cover.node(node).op == op) return stage;
  }
}

std::optional<RescaleStage> match_rescale(const Cover& cover, ValueId value, Reshapes reshapes) {
  const std::optional<Stage> stage = match_reader(cover, value, Op::kRescale, reshapes);
  if (!stage) return std::nullopt;
  std::optional<ops::RescaleSpec> spec =
      ops::constant_rescale(cover.graph(), cover.node(stage->nodes.back()));
  if (!spec) return std::nullopt;
  return RescaleStage{*stage, std::move(*spec), cover.type(stage->output).dtype};
}

std::optional<ClampStage> match_clamp(const Cover& cover, ValueId value, Reshapes reshapes) {
  const std::optional<Stage> stage = match_reader(cover, value, Op::kClamp, reshapes);
  if (!stage) return std::nullopt;
  const graph::Attributes& attributes = cover.node(stage->nodes.back()).attributes;
  if (is_float(cover.type(value).dtype) && attributes.get(attr::kNanMode) == NanMode::kIgnore) {
    return std::nullopt;
  }
  return ClampStage{*stage, {attributes.get(attr::kMinVal), attributes.get(attr::kMaxVal)}};
}

}  // namespace assay::fusion
