#include "tools/problems/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cases/dot_product.h"
#include "graph/dataflow.h"
#include "ops/operator.h"

namespace assay::tools {
namespace {

using graph::ValueId;

constexpr cases::Tolerance kTranscendentalTolerance = {.relative = 1e-5, .absolute = 1e-6};

bool is_transcendental(const graph::Node& node) {
  return ops::has_trait(node.op, ops::kTranscendental);
}

// The terms that each output adds up; 0 if the node is no sum.
int64_t terms_of(const graph::Graph& graph, const graph::Node& node) {
  const auto input = [&](size_t index) -> const graph::TensorType& {
    return graph.values[node.inputs[index]].type;
  };
  if (ops::has_trait(node.op, ops::kConvolution))
    return input(1).size() / input(1).shape.front() + 1;
  if (node.op == Op::kMatmul) return input(0).shape.back();
  if (node.op == Op::kConvInputGradient) {
    return input(1).size() / input(1).shape.back() / node.attributes.get(attr::kGroups);
  }
  if (node.op == Op::kConvWeightGradient || node.op == Op::kReduceSum) {
    return input(0).size() / input(0).shape.back();
  }
  return 0;
}

// Some consecutive nodes as a graph, whose outputs are what the others or the caller read.
graph::Graph part_of(const graph::Graph& whole, int first, int end) {
  const graph::Dataflow dataflow(whole.main());
  graph::Graph part = whole;
  graph::Subgraph& main = part.main() = {};
  main.nodes.assign(whole.main().nodes.begin() + first, whole.main().nodes.begin() + end);
  for (const graph::Node& node : main.nodes) {
    for (const ValueId input : node.inputs) {
      if (!whole.values[input].is_constant() && dataflow.producer(input) < first &&
          std::ranges::count(main.inputs, input) == 0) {
        main.inputs.push_back(input);
      }
    }
    const std::span<const int> readers = dataflow.readers(node.outputs[0]);
    if (dataflow.is_output(node.outputs[0]) || (!readers.empty() && readers.back() >= end)) {
      main.outputs.push_back(node.outputs[0]);
    }
  }
  for (const std::vector<ValueId>* ends : {&main.inputs, &main.outputs}) {
    for (const ValueId id : *ends) {
      graph::Value& value = part.values[id];
      if (!value.origin)
        value.origin =
            std::make_shared<TensorInfo>(TensorInfo{"", id, value.type.dtype, value.type.shape});
    }
  }
  return part;
}

class Checker {
 public:
  Checker(const Workload& workload, const Options& options, Judged& judged)
      : graph_(workload.graph), shapes_(workload.shapes), options_(options), judged_(judged) {
    for (size_t i = 0; i < workload.inputs.size(); ++i) {
      known_.emplace(graph_.main().inputs[i], workload.inputs[i]);
    }
  }

  cases::Mismatch check() {
    const std::vector<graph::Node>& nodes = graph_.main().nodes;
    const int count = static_cast<int>(nodes.size());
    int done = 0;
    for (int index = 0; index < count; ++index) {
      if (terms_of(graph_, nodes[index]) == 0 && !is_transcendental(nodes[index])) continue;
      follow_reference(done, index);
      if (cases::Mismatch mismatch = judge_alone(index)) return mismatch;
      done = index + 1;
    }
    follow_reference(done, count);
    return count == 1 ? std::nullopt : judge_whole();
  }

 private:
  std::vector<TensorView> inputs_of(const graph::Graph& graph) const {
    std::vector<TensorView> inputs;
    for (const ValueId input : graph.main().inputs) inputs.push_back(known_.at(input));
    return inputs;
  }

  std::vector<Tensor> reference(const graph::Graph& graph, Floats floats = Floats::kRounded) const {
    Trial plain(graph, inputs_of(graph),
                {.engine = Engine::kReference, .floats = floats, .limits = options_.limits});
    plain.run();
    return plain.outputs();
  }

  void follow_reference(int first, int end) {
    if (first == end) return;
    const graph::Graph part = part_of(graph_, first, end);
    std::vector<Tensor> outputs = reference(part);
    for (size_t i = 0; i < outputs.size(); ++i)
      known_.emplace(part.main().outputs[i], std::move(outputs[i]));
  }

  size_t hash_of(const graph::Node& node) const {
    std::string digests = fmt::format("{} {}", shapes_, node.op);
    for (const std::vector<ValueId>* values : {&node.inputs, &node.outputs}) {
      for (const ValueId id : *values) {
        const graph::Value& value = graph_.values[id];
        const std::span<const std::byte> bytes =
            value.is_constant() ? value.data.span() : known_.at(id).bytes();
        const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
        digests +=
            fmt::format(" {} {}", name_of(value.type.dtype), std::hash<std::string_view>()(text));
      }
    }
    return std::hash<std::string>()(digests);
  }

  cases::Mismatch judge_alone(int index) {
    const graph::Node& node = graph_.main().nodes[index];
    const graph::Graph part = part_of(graph_, index, index + 1);
    Trial alone(part, inputs_of(part), options_);
    alone.run();
    const Tensor& result = known_.emplace(node.outputs[0], alone.outputs()[0]).first->second;
    const size_t hash = hash_of(node);
    if (judged_.contains(hash)) return std::nullopt;
    const cases::Mismatch mismatch =
        is_float(result.dtype()) && !is_transcendental(node)
            ? cases::check_dot_product(
                  result, reference(part, Floats::kPrecise)[0], reference(part, Floats::kBounds)[0],
                  cases::DotProductLimits::for_terms(static_cast<double>(terms_of(graph_, node))))
            : cases::compare(result, reference(part)[0], kTranscendentalTolerance);
    if (mismatch) return fmt::format("{} on {}: {}", node.op, alone.kernels(), *mismatch);
    judged_.insert(hash);
    return std::nullopt;
  }

  cases::Mismatch judge_whole() const {
    Trial whole(graph_, inputs_of(graph_), options_);
    whole.run();
    const std::vector<Tensor> results = whole.outputs();
    for (size_t i = 0; i < results.size(); ++i) {
      const ValueId output = graph_.main().outputs[i];
      if (const cases::Mismatch mismatch = cases::compare(results[i], known_.at(output))) {
        return fmt::format("{} on {}: {}", graph_.values[output].origin->name, whole.kernels(),
                           *mismatch);
      }
    }
    return std::nullopt;
  }

  const graph::Graph& graph_;
  const std::string& shapes_;
  const Options& options_;
  Judged& judged_;
  std::map<ValueId, Tensor> known_;
};

}  // namespace

cases::Mismatch check_workload(const Workload& workload, const Options& options, Judged& judged) {
  return Checker(workload, options, judged).check();
}

}  // namespace assay::tools
