// A traced layer in CMSIS-NN's terms, which are TFLite's.
#pragma once

#include <vector>

#include "formats/cmsis/write.h"
#include "graph/dataflow.h"
#include "tools/trace.h"

namespace assay::tools {

class Sampler {
 public:
  Sampler(const Subject& subject, const Trace& trace);

  /// Of a TOSA graph it takes the pools, and a convolution with the RESCALE and any CLAMP after it.
  /// Throws UnsupportedError on a layer that CMSIS-NN has no counterpart of.
  formats::cmsis::Sample sample(const graph::Layer& layer) const;

 private:
  using Sample = formats::cmsis::Sample;

  formats::cmsis::Operand operand(graph::ValueId id) const;
  Sample of_tflite(const graph::Layer& layer) const;
  Sample of_tosa(const graph::Layer& layer) const;
  Sample of_convolution(formats::tflite::Operator op, const graph::Node& node) const;
  /// The node that alone reads what `node` gives, if it is such an `op`; or null.
  const graph::Node* follower(const graph::Node& node, std::string_view op) const;

  const Trace& trace_;
  const graph::Graph& graph_;
  graph::Dataflow dataflow_;
  /// Empty for a TOSA graph.
  std::vector<formats::tflite::Operator> operators_;
};

}  // namespace assay::tools
