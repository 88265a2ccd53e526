#include "tools/conv/workload.h"

#include "api/prepare.h"
#include "formats/benchdnn/lower.h"
#include "graph/limits.h"
#include "passes/passes.h"
#include "tools/random.h"

namespace assay::tools {

Workload::Workload(const formats::benchdnn::Problem& problem, const Limits& limits) {
  RandomTensors random(0);
  graph = formats::benchdnn::lower(problem, [&](DType dtype, const Shape& shape) {
    graph::check_size("a constant", {dtype, shape}, limits);
    return random.next(dtype, shape);
  });
  api::check(graph, {.level = Level::kNone, .limits = limits});
  passes::fold_constants(graph);
  for (const graph::ValueId input : graph.main().inputs) {
    const graph::TensorType& type = graph.values[input].type;
    inputs.push_back(random.next(type.dtype, type.shape));
  }
}

}  // namespace assay::tools
