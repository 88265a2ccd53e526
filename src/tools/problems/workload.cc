#include "tools/problems/workload.h"

#include <cstring>
#include <memory>

#include "api/model_state.h"
#include "api/prepare.h"
#include "base/sizes.h"
#include "cases/random.h"
#include "formats/benchdnn/lower.h"
#include "graph/limits.h"
#include "ops/fold.h"

namespace assay::tools {
namespace {

Options without_level(Options options) {
  options.level = Level::kNone;
  return options;
}

}  // namespace

Workload::Workload(const formats::benchdnn::Problem& problem, const Limits& limits)
    : shapes(problem.with_sizes([](const auto& sizes) { return full_form(sizes); })) {
  cases::RandomTensors random(0);
  graph = formats::benchdnn::lower(problem, [&](DType dtype, const Shape& shape) {
    graph::check_size("a constant", {dtype, shape}, limits);
    return random.next(dtype, shape);
  });
  api::check(graph, {.level = Level::kNone, .limits = limits});
  ops::fold_constants(graph);
  for (const graph::ValueId input : graph.main().inputs) {
    const graph::TensorType& type = graph.values[input].type;
    inputs.push_back(random.next(type.dtype, type.shape));
  }
}

Trial::Trial(const graph::Graph& graph, std::span<const TensorView> inputs, const Options& options)
    : model_(api::model_of("the problem", graph, without_level(options))),
      session_(model_.session()) {
  for (const TensorInfo& port : model_.inputs()) {
    void* data = allocate(port.dtype, port.shape);
    std::memcpy(data, inputs[inputs_.size()].data, graph::byte_count(port.dtype, port.shape));
    inputs_.push_back({port.dtype, port.shape, data});
  }
  for (const TensorInfo& port : model_.outputs()) {
    const bool is_widened = options.floats != Floats::kRounded && is_float(port.dtype);
    const DType dtype = is_widened ? DType::kFloat64 : port.dtype;
    outputs_.push_back({dtype, port.shape, allocate(dtype, port.shape)});
  }
}

void* Trial::allocate(DType dtype, const Shape& shape) {
  // Not zeros, so that an output which a kernel leaves unwritten shows.
  constexpr std::byte kFiller{0x7A};
  const size_t bytes = graph::byte_count(dtype, shape);
  size_t room = bytes + kAlignment;
  void* start = memory_.emplace_back(room, kFiller).data();
  return std::align(kAlignment, bytes, start, room);
}

std::vector<Tensor> Trial::outputs() const {
  std::vector<Tensor> tensors;
  tensors.reserve(outputs_.size());
  for (const auto& [dtype, shape, data] : outputs_)
    tensors.emplace_back(TensorView{dtype, shape, data});
  return tensors;
}

std::string Trial::kernels() {
  std::string names;
  for (const StepProfile& step : session_.profile(inputs_).steps)
    names += (names.empty() ? "" : "+") + step.kernel;
  return names;
}

}  // namespace assay::tools
