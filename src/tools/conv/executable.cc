#include "tools/conv/executable.h"

#include <cstring>
#include <new>

#include "api/prepare.h"

namespace assay::tools {

Executable::Executable(graph::Graph graph, std::span<const TensorView> inputs,
                       const Options& options)
    : plan_(api::plan(std::move(graph), options)),
      threads_(options.threads),
      runner_(plan_->make_runner({variables_, threads_, options.limits})) {
  const graph::Subgraph& main = plan_->graph().main();
  for (size_t i = 0; i < main.inputs.size(); ++i) {
    const ops::Operand& input =
        inputs_.emplace_back(allocate(main.inputs[i], ops::Precision::kDeclared));
    std::memcpy(input.data(), inputs[i].data, input.type().bytes());
  }
  for (const graph::ValueId output : main.outputs) {
    outputs_.push_back(allocate(output, plan_->precision()));
  }
}

ops::Operand Executable::allocate(graph::ValueId value, ops::Precision precision) {
  // Not zeros, so that an output which a kernel leaves unwritten shows.
  constexpr int kFiller = 0x7A;
  const graph::TensorType& type = plan_->graph().values[value].type;
  const size_t bytes = ops::storage_bytes(type, precision);
  uint8_t* data = buffers_.emplace_back(hwy::AllocateAligned<uint8_t>(bytes)).get();
  if (data == nullptr) throw std::bad_alloc();
  std::memset(data, kFiller, bytes);
  return {type, data, precision};
}

std::vector<Tensor> Executable::outputs() const {
  std::vector<Tensor> tensors;
  tensors.reserve(outputs_.size());
  for (const ops::Operand& output : outputs_) {
    tensors.emplace_back(TensorView{output.storage(), output.shape(), output.data()});
  }
  return tensors;
}

std::string Executable::kernels() const {
  std::string names;
  for (const runtime::StepSummary& step : plan_->steps()) {
    names += (names.empty() ? "" : "+") + step.kernel;
  }
  return names;
}

}  // namespace assay::tools
