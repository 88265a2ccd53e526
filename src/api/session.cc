#include <algorithm>

#include "api/model_state.h"
#include "api/ports.h"
#include "base/fail.h"
#include "base/text.h"
#include "graph/fit.h"
#include "runtime/thread_pool.h"

namespace assay {
namespace api {

// A plan with its runner, and with the arrays through which the caller meets it.
struct Binding {
  std::shared_ptr<const runtime::Plan> plan;
  std::unique_ptr<runtime::Runner> runner;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
};

namespace {

// `next_port` gives the memory of each port of `values` in turn.
template <class NextPort>
void make_operands(const graph::Graph& graph, const std::vector<graph::ValueId>& values,
                   ops::Precision precision, const NextPort& next_port,
                   std::vector<ops::Operand>& operands) {
  operands.clear();
  for (const graph::ValueId id : values) {
    const graph::TensorType& type = graph.values[id].type;
    const ops::Operand elements(type, next_port(), precision);
    operands.push_back(type.block_scaled ? elements.scaled_by({type, next_port(), precision})
                                         : elements);
  }
}

// Any byte but 0 is true. Operators that copy keep it and those that compute make it 1, and the
// engines differ in which they use.
void settle_booleans(const ops::Operand& result) {
  if (result.dtype() != DType::kBool) return;
  for (std::byte& truth : result.as<std::byte>()) truth = std::min(truth, std::byte{1});
}

template <class View>
bool overlaps(const MutableTensorView& output, const View& other) {
  const auto start = [](const auto& view) { return reinterpret_cast<uintptr_t>(view.data); };
  const auto end = [&](const auto& view) {
    return start(view) + graph::byte_count(view.dtype, view.shape);
  };
  return start(output) <= start(other) ? start(other) < end(output) && start(other) < end(other)
                                       : start(output) < end(other) && start(output) < end(output);
}

void check_outputs(std::span<const TensorInfo> ports, std::span<const MutableTensorView> outputs,
                   std::span<const TensorView> inputs) {
  if (outputs.size() != ports.size()) {
    fail<InputError>("the number of outputs must be {}, but is {}", ports.size(), outputs.size());
  }
  for (size_t i = 0; i < ports.size(); ++i) {
    const MutableTensorView& output = outputs[i];
    if (output.dtype != ports[i].dtype || !std::ranges::equal(output.shape, ports[i].shape)) {
      fail<InputError>("output {} is {} {}, but its memory is {} {}", quote(ports[i].name),
                       name_of(ports[i].dtype), graph::to_string(ports[i].shape),
                       name_of(output.dtype), graph::to_string(output.shape));
    }
    if (output.data == nullptr && graph::element_count(output.shape) > 0) {
      fail<InputError>("output {} has no memory", quote(ports[i].name));
    }
    const auto meets = [&](const auto& other) { return overlaps(output, other); };
    if (std::ranges::any_of(inputs, meets) || std::ranges::any_of(outputs.first(i), meets)) {
      fail<InputError>("the memory of output {} overlaps that of another operand",
                       quote(ports[i].name));
    }
  }
}

std::vector<LayerInfo> layers_of(const graph::Graph& graph, const std::vector<int>& nodes) {
  std::vector<LayerInfo> layers;
  for (const int index : nodes) {
    const graph::Node& node = graph.main().nodes[index];
    LayerInfo info{.index = graph::kNone, .op = std::string(name_of(node.op))};
    if (node.layer != graph::kNone) info = info_of(graph.layers[node.layer]);
    const auto same = [&](const LayerInfo& other) { return other.index == info.index; };
    if (std::none_of(layers.begin(), layers.end(), same)) layers.push_back(std::move(info));
  }
  return layers;
}

}  // namespace

class SessionState {
 public:
  explicit SessionState(std::shared_ptr<const ModelState> model)
      : model_(std::move(model)), threads_(model_->options().threads) {}

  std::vector<Tensor> run(std::span<const TensorView> inputs,
                          std::optional<std::span<const int>> tensors) {
    return in_context(model_->name(), [&] { return execute(bind(inputs, tensors), inputs, {}); });
  }

  void run_into(std::span<const TensorView> inputs, std::span<const MutableTensorView> outputs) {
    in_context(model_->name(), [&] {
      const Binding& binding = bind(inputs, std::nullopt);
      check_outputs(binding.outputs, outputs, inputs);
      size_t next = 0;
      execute(binding, inputs, [&] { return outputs[next++].data; }, {});
    });
  }

  Profile profile(std::span<const TensorView> inputs) {
    return in_context(model_->name(), [&] {
      const Binding& binding = bind(inputs, std::nullopt);
      const std::vector<runtime::StepSummary> steps = binding.plan->steps();
      std::vector<double> seconds(steps.size());
      execute(binding, inputs, seconds);
      Profile profile{.arena_bytes = binding.plan->arena_bytes(),
                      .scratch_bytes = binding.plan->scratch_bytes()};
      for (size_t i = 0; i < steps.size(); ++i) {
        profile.steps.push_back(
            {layers_of(binding.plan->graph(), steps[i].nodes), steps[i].kernel, seconds[i]});
      }
      return profile;
    });
  }

  std::vector<std::string> answers(std::span<const TensorView> inputs) {
    in_context(model_->name(), [&] { bind(inputs, std::nullopt); });
    return key_.answers;
  }

  void reset() { variables_.reset(); }

  Tensor variable(const std::string& name) {
    const TensorInfo& port = find_variable(name);
    const graph::TensorType type{port.dtype, port.shape};
    Tensor value(port.dtype, port.shape);
    if (!variables_.read(port.index, {type, value.bytes().data()})) {
      fail<InputError>("{}: variable {} has no value yet", model_->name(), quote(name));
    }
    settle_booleans({type, value.bytes().data()});
    return value;
  }

  void set_variable(const std::string& name, const TensorView& value) {
    const TensorInfo& port = find_variable(name);
    const graph::TensorType type{port.dtype, port.shape};
    const Tensor fitted =
        in_context("variable " + quote(name), [&] { return graph::fit(value, port); });
    variables_.write(port.index, {type, fitted.bytes().data()});
  }

 private:
  // Also makes room for it, since that otherwise waits for the first run.
  const TensorInfo& find_variable(const std::string& name) {
    const std::vector<TensorInfo>& ports = model_->variables();
    const auto found = std::find_if(ports.begin(), ports.end(),
                                    [&](const TensorInfo& port) { return port.name == name; });
    if (found == ports.end()) {
      fail<InputError>("{}: there is no variable {}", model_->name(), quote(name));
    }
    if (model_->declared_variables()[found->index].type.block_scaled) {
      fail<UnsupportedError>("variable {} is block-scaled, and so not one array", quote(name));
    }
    variables_.declare(model_->declared_variables(),
                       runtime::precision_of(model_->options().floats));
    return *found;
  }

  template <class Work>
  auto for_input(size_t index, const Work& work) const {
    return in_context("input " + quote(model_->inputs()[index].name), work);
  }

  const Binding& bind(std::span<const TensorView> inputs,
                      std::optional<std::span<const int>> tensors) {
    if (inputs.size() != model_->inputs().size()) {
      fail<InputError>("the number of inputs must be {}, but is {}", model_->inputs().size(),
                       inputs.size());
    }
    if (model_->is_dynamic()) take_shapes(inputs);
    if (!tensors) {
      key_.tensors.reset();
    } else {
      if (!key_.tensors) key_.tensors.emplace();
      key_.tensors->assign(tensors->begin(), tensors->end());
    }
    for (key_.answers.clear();;) {
      const Binding& binding = bindings_.get(key_, [&] { return make_binding(); });
      variables_.declare(binding.plan->graph().variables, binding.plan->precision());
      if (!binding.plan->graph().is_question) return binding;
      key_.answers.push_back(answer(binding, inputs));
    }
  }

  // The layers before the question run again afterwards, and must then find the same state.
  std::string answer(const Binding& question, std::span<const TensorView> inputs) {
    const runtime::Variables before = variables_;
    const Tensor values = std::move(execute(question, inputs, {})[0]);
    variables_ = before;
    return {reinterpret_cast<const char*>(values.bytes().data()), values.bytes().size()};
  }

  void take_shapes(std::span<const TensorView> inputs) {
    size_t count = 0;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (is_scale(model_->inputs(), i)) continue;
      if (count == key_.input_shapes.size()) key_.input_shapes.emplace_back();
      Shape& shape = key_.input_shapes[count++];
      const TensorInfo& port = model_->inputs()[i];
      shape.assign(inputs[i].shape.begin(), inputs[i].shape.end());
      if (!graph::matches(port.shape, shape)) {
        shape = for_input(i, [&] { return graph::fit_shape(shape, port); });
      }
    }
  }

  Binding make_binding() {
    Binding binding{model_->plan(key_)};
    const graph::Graph& graph = binding.plan->graph();
    binding.runner = binding.plan->make_runner({variables_, threads_, model_->options().limits});
    binding.inputs = ports_of(graph, graph.main().inputs, Shapes::kChecked);
    binding.outputs = ports_of(graph, graph.main().outputs, Shapes::kChecked);
    for (TensorInfo& output : binding.outputs) {
      if (binding.plan->precision() == ops::Precision::kFloat64 && is_float(output.dtype)) {
        output.dtype = DType::kFloat64;
      }
    }
    return binding;
  }

  std::vector<Tensor> execute(const Binding& binding, std::span<const TensorView> inputs,
                              std::span<double> seconds) {
    std::vector<Tensor> outputs;
    outputs.reserve(binding.outputs.size());
    const auto next_output = [&] {
      const TensorInfo& port = binding.outputs[outputs.size()];
      return outputs.emplace_back(port.dtype, port.shape).bytes().data();
    };
    execute(binding, inputs, next_output, seconds);
    return outputs;
  }

  template <class NextOutput>
  void execute(const Binding& binding, std::span<const TensorView> inputs,
               const NextOutput& next_output, std::span<double> seconds) {
    const graph::Graph& graph = binding.plan->graph();
    std::vector<Tensor> converted;
    size_t input = 0;
    const auto next_input = [&]() -> const void* {
      const size_t i = input++;
      const TensorInfo& port = binding.inputs[i];
      if (inputs[i].dtype == port.dtype && graph::matches(port.shape, inputs[i].shape)) {
        return inputs[i].data;
      }
      converted.push_back(for_input(i, [&] { return graph::fit(inputs[i], port); }));
      return converted.back().bytes().data();
    };
    make_operands(graph, graph.main().inputs, ops::Precision::kDeclared, next_input, inputs_);
    make_operands(graph, graph.main().outputs, binding.plan->precision(), next_output, outputs_);
    binding.runner->run(inputs_, outputs_, seconds);
    std::ranges::for_each(outputs_, settle_booleans);
  }

  std::shared_ptr<const ModelState> model_;
  runtime::ThreadPool threads_;
  runtime::Variables variables_;
  Recent<PlanKey, Binding, 4> bindings_;
  // Kept from run to run only for their memory.
  PlanKey key_;
  std::vector<ops::Operand> inputs_;
  std::vector<ops::Operand> outputs_;
};

std::vector<std::string> answers_for(const std::string& name, const Bytes& file,
                                     const Options& options, std::span<const TensorView> inputs) {
  return SessionState(state_of(name, file, options)).answers(inputs);
}

}  // namespace api

Session::Session(std::shared_ptr<const api::ModelState> model)
    : state_(std::make_unique<api::SessionState>(std::move(model))) {}

Session::Session(Session&&) noexcept = default;

Session& Session::operator=(Session&&) noexcept = default;

Session::~Session() = default;

std::vector<Tensor> Session::run(std::span<const TensorView> inputs) {
  return state_->run(inputs, std::nullopt);
}

std::vector<Tensor> Session::run(std::span<const TensorView> inputs, std::span<const int> tensors) {
  return state_->run(inputs, tensors);
}

void Session::run_into(std::span<const TensorView> inputs,
                       std::span<const MutableTensorView> outputs) {
  state_->run_into(inputs, outputs);
}

Profile Session::profile(std::span<const TensorView> inputs) { return state_->profile(inputs); }

void Session::reset() { state_->reset(); }

Tensor Session::variable(const std::string& name) { return state_->variable(name); }

void Session::set_variable(const std::string& name, const TensorView& value) {
  state_->set_variable(name, value);
}

}  // namespace assay
