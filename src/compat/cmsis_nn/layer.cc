#include "compat/cmsis_nn/layer.h"

#include <array>
#include <cstring>
#include <functional>
#include <optional>

#include "compat/cmsis_nn/arguments.h"
#include "compat/cmsis_nn/cache.h"

namespace assay::cmsis_nn {
namespace {

constexpr size_t kMostInputs = 2;

bool overlap(const TensorView& input, const MutableTensorView& output) {
  const auto precedes = [](const auto& a, const auto& b) {
    const void* end = static_cast<const std::byte*>(a.data) + graph::byte_count(a.dtype, a.shape);
    return std::less_equal<const void*>()(end, b.data);
  };
  return !precedes(input, output) && !precedes(output, input);
}

}  // namespace

void run(const Layer& layer, const Memory& memory) {
  thread_local Cache cache;
  auto& [model, session] = cache.get(layer);

  const TensorInfo& result = model.outputs()[0];
  const MutableTensorView output{result.dtype, result.shape, given(memory.output, "the output")};
  std::array<TensorView, kMostInputs> inputs;
  std::array<std::optional<Tensor>, kMostInputs> copies;
  for (size_t i = 0; i < memory.inputs.size(); ++i) {
    const TensorInfo& port = model.inputs()[i];
    inputs[i] = {port.dtype, port.shape, given(memory.inputs.begin()[i], "an input")};
    if (overlap(inputs[i], output)) inputs[i] = copies[i].emplace(inputs[i]);
  }
  for (const TensorInfo& port : model.variables()) {
    void* state = given(memory.states.begin()[port.index], "the state");
    session.set_variable(port.name, {port.dtype, port.shape, state});
  }
  session.run_into(std::span(inputs).first(memory.inputs.size()), {&output, 1});
  for (const TensorInfo& port : model.variables()) {
    const Tensor state = session.variable(port.name);
    std::memcpy(memory.states.begin()[port.index], state.bytes().data(), state.bytes().size());
  }
}

}  // namespace assay::cmsis_nn
