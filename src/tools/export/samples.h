// A traced layer in CMSIS-NN's terms, which are TFLite's.
#pragma once

#include "formats/cmsis/write.h"
#include "fusion/cover.h"
#include "tools/trace.h"

namespace assay::tools {

class SampleTaker {
 public:
  explicit SampleTaker(const Trace& trace);

  /// Of a TOSA graph it takes the pools, and a convolution with the RESCALE and any CLAMP after it.
  /// Throws UnsupportedError on a layer that CMSIS-NN has no counterpart of.
  formats::cmsis::Sample sample(const graph::Layer& layer) const;

 private:
  using Sample = formats::cmsis::Sample;

  formats::cmsis::SampledTensor operand(graph::ValueId id) const;
  Sample of_tflite(const graph::Layer& layer) const;
  Sample of_tosa(const graph::Layer& layer) const;
  Sample of_convolution(formats::tflite::OperatorEntry op, int index) const;

  const Trace& trace_;
  const graph::Graph& graph_;
  graph::Subgraph main_;
  fusion::Cover cover_;
};

}  // namespace assay::tools
