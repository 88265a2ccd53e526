// Without rounding and clamping, an element of a sum is an affine function of the inputs. It is
// largest where each input lies at the end of its range that the sign of its factor picks.
#include "tools/audit/extreme_inputs.h"

#include <algorithm>
#include <cmath>

#include "base/interrupt.h"
#include "graph/dataflow.h"
#include "graph/elements.h"
#include "graph/fit.h"
#include "ops/families/convolution.h"
#include "ops/families/rescale.h"
#include "ops/operator.h"
#include "ops/validate.h"

namespace assay::tools {
namespace {

using graph::Graph;
using graph::Node;
using graph::ValueId;

// They bound the time of a search to about a second.
constexpr int64_t kMostVisits = 50'000'000;
constexpr size_t kMostCandidates = 3;

struct Affine {
  struct Term {
    size_t input;
    int64_t element;
    double factor;
  };

  std::vector<Term> terms;
  double offset = 0;
};

// An index wraps around an axis, as broadcasting and tiling need.
int64_t ravel(const Shape& index, const Shape& shape) {
  int64_t element = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    element = element * shape[axis] + index[axis] % shape[axis];
  return element;
}

// What is not affine counts as 0.
class Expansion {
 public:
  explicit Expansion(const Graph& graph) : graph_(graph), dataflow_(graph.main()) {
    for (const Node& node : graph.main().nodes)
      operands_.push_back(ops::constant_operands(graph, node));
  }

  Affine of(ValueId value, int64_t element) {
    sum_ = {};
    add(value, element, 1);
    return std::move(sum_);
  }

  bool is_spent() const { return visits_ > kMostVisits; }

 private:
  const Shape& shape_of(ValueId value) const { return graph_.values[value].type.shape; }

  void add(ValueId id, int64_t element, double factor) {
    const graph::Value& value = graph_.values[id];
    if (++visits_ > 2 * kMostVisits || factor == 0) return;
    if (value.is_constant()) {
      sum_.offset += factor * graph::load_real(value.type.dtype, value.data.data(), element);
    } else if (const int node = dataflow_.producer(id); node != graph::kNone) {
      add_result({graph_, graph_.main().nodes[node], operands_[node]}, element, factor);
    } else {
      const std::vector<ValueId>& inputs = graph_.main().inputs;
      const auto input = static_cast<size_t>(std::ranges::find(inputs, id) - inputs.begin());
      sum_.terms.push_back({input, element, factor});
    }
  }

  void add_operand(const ops::Site& site, size_t input, const Shape& index, double factor) {
    const ValueId id = site.node().inputs[input];
    add(id, ravel(index, shape_of(id)), factor);
  }

  // (operand - its zero point) * (weight - its zero point), where the zero points follow each
  // other.
  void add_product(const ops::Site& site, size_t zero_points, int64_t element, int64_t weight,
                   double factor) {
    factor *=
        static_cast<double>(site.input(1).integer(weight) - site.input(zero_points + 1).integer(0));
    add(site.node().inputs[0], element, factor);
    add(site.node().inputs[zero_points], 0, -factor);
  }

  void add_convolution(const ops::Site& site, int64_t element, double factor) {
    using enum ops::ConvolutionInput::Index;
    if (!site.input(kWeight).known()) return;
    ops::for_each_term(site, element, [&](int64_t input, int64_t weight) {
      add_product(site, kInputZp, input, weight, factor);
    });
    add(site.node().inputs[kBias], element % site.input(kBias).size(), factor);
  }

  void add_matmul(const ops::Site& site, const Shape& index, double factor) {
    const ops::Operand &a = site.input(0), &b = site.input(1);
    if (!b.known() || a.rank() != 3 || b.rank() != 3) return;
    for (int64_t i = 0; i < a.dim(2); ++i) {
      add_product(site, 2, ravel({index[0], index[1], i}, a.shape()),
                  ravel({index[0], i, index[2]}, b.shape()), factor);
    }
  }

  void add_rescale(const ops::Site& site, int64_t element, double factor) {
    const std::optional<ops::RescaleSpec> spec = ops::constant_rescale(graph_, site.node());
    if (!spec) return;
    const Scale scale = spec->scales[element % std::ssize(spec->scales)];
    const double scaled = std::ldexp(factor * scale.multiplier, -scale.shift);
    add(site.node().inputs[0], element, scaled);
    sum_.offset += factor * static_cast<double>(spec->output_zp) -
                   scaled * static_cast<double>(spec->input_zp);
  }

  void add_result(const ops::Site& site, int64_t element, double factor) {
    const Node& node = site.node();
    if (node.op == Op::kReshape || node.op == Op::kIdentity || node.op == Op::kCast ||
        node.op == Op::kClamp)
      return add(node.inputs[0], element, factor);
    if (node.op == Op::kRescale) return add_rescale(site, element, factor);
    if (ops::has_trait(node.op, ops::kConvolution)) return add_convolution(site, element, factor);
    Shape index = graph::coordinates(site.output_type().shape, element);
    switch (node.op) {
      case Op::kMatmul:
        return add_matmul(site, index, factor);
      case Op::kAdd:
      case Op::kSub:
        add_operand(site, 0, index, factor);
        return add_operand(site, 1, index, node.op == Op::kAdd ? factor : -factor);
      case Op::kMul: {
        const size_t known = site.input(0).known() ? 0 : 1;
        const ops::Operand& other = site.input(known);
        if (!other.known()) return;
        const auto number = static_cast<double>(other.integer(ravel(index, other.shape())));
        return add_operand(site, 1 - known, index, factor * number);
      }
      case Op::kReduceSum: {
        const int64_t axis = node.attributes.get(attr::kAxis);
        for (; index[axis] < site.input(0).shape()[axis]; ++index[axis])
          add_operand(site, 0, index, factor);
        return;
      }
      default:
        return add_moved(site, std::move(index), factor);
    }
  }

  void add_moved(const ops::Site& site, Shape index, double factor) {
    const Node& node = site.node();
    size_t input = 0;
    if (node.op == Op::kSlice) {
      for (int64_t axis = 0; axis < std::ssize(index); ++axis)
        index[axis] += site.input(1).integer(axis);
    } else if (node.op == Op::kTranspose) {
      const Shape moved = index;
      for (size_t axis = 0; axis < index.size(); ++axis)
        index[node.attributes.get(attr::kPerms)[axis]] = moved[axis];
    } else if (node.op == Op::kConcat) {
      const int64_t axis = node.attributes.get(attr::kAxis);
      while (index[axis] >= site.input(input).shape()[axis])
        index[axis] -= site.input(input++).shape()[axis];
    } else if (node.op != Op::kTile) {
      return;
    }
    add_operand(site, input, index, factor);
  }

  const Graph& graph_;
  graph::Dataflow dataflow_;
  std::vector<std::vector<ops::Operand>> operands_;
  Affine sum_;
  int64_t visits_ = 0;
};

// Every channel, at the middle and the two ends of the other axes. Padding shortens some windows.
std::vector<int64_t> sampled_elements(const Shape& shape) {
  if (graph::element_count(shape) == 0) return {};
  std::vector<int64_t> elements = {0};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t size = shape[axis];
    std::vector<int64_t> places = {size / 2};
    if (axis + 1 == shape.size()) {
      places.resize(size);
      for (int64_t i = 0; i < size; ++i) places[i] = i;
    } else if (axis > 0 && size > 1 && elements.size() < 27) {
      places.insert(places.end(), {0, size - 1});
    }
    std::vector<int64_t> next;
    for (const int64_t outer : elements) {
      for (const int64_t place : places) next.push_back(outer * size + place);
    }
    elements = std::move(next);
  }
  return elements;
}

class Inputs {
 public:
  Inputs(const Graph& graph, std::span<const ops::Interval> bounds) : graph_(graph) {
    for (size_t i = 0; i < bounds.size(); ++i) {
      const DType dtype = port(i).dtype;
      bounds_.push_back(graph::is_unsigned(dtype) ? ops::Interval::of(dtype) : bounds[i]);
    }
  }

  int64_t end(size_t input, bool is_upper) const {
    return static_cast<int64_t>(is_upper ? bounds_[input].highest : bounds_[input].lowest);
  }

  /// How far `sum` gets in a direction of 1 or -1.
  double reach(const Affine& sum, double direction) const {
    double total = sum.offset;
    for (const Affine::Term& term : sum.terms)
      total += term.factor * static_cast<double>(end(term.input, term.factor * direction > 0));
    return total * direction;
  }

  /// The first input and the others each lie all at one end.
  std::vector<Tensor> corner(bool first_is_upper, bool others_are_upper) const {
    std::vector<Tensor> tensors;
    for (size_t i = 0; i < bounds_.size(); ++i) {
      Tensor& tensor = tensors.emplace_back(port(i).dtype, port(i).shape);
      for (int64_t element = 0; element < tensor.size(); ++element)
        set(tensor, element, end(i, i == 0 ? first_is_upper : others_are_upper));
    }
    return tensors;
  }

  std::vector<Tensor> driving(const Affine& sum, double direction) const {
    std::vector<Tensor> tensors = corner(true, true);
    for (const Affine::Term& term : sum.terms)
      set(tensors[term.input], term.element, end(term.input, term.factor * direction > 0));
    return tensors;
  }

 private:
  const TensorInfo& port(size_t input) const {
    return *graph_.values[graph_.main().inputs[input]].origin;
  }

  static void set(Tensor& tensor, int64_t element, int64_t value) {
    if (!is_float(tensor.dtype()))
      graph::store_integer(tensor.dtype(), tensor.bytes().data(), element, value);
  }

  const Graph& graph_;
  std::vector<ops::Interval> bounds_;
};

}  // namespace

std::vector<std::vector<Tensor>> extreme_inputs(const Graph& graph,
                                                std::span<const ops::Interval> bounds,
                                                ValueId target) {
  struct Candidate {
    double reach;
    int64_t element;
    double direction;
  };
  const Inputs inputs(graph, bounds);
  Expansion expansion(graph);
  std::vector<Candidate> candidates;
  for (const int64_t element : sampled_elements(graph.values[target].type.shape)) {
    if (expansion.is_spent()) break;
    poll_interrupt();
    const Affine sum = expansion.of(target, element);
    for (const double direction : {1, -1})
      candidates.push_back({inputs.reach(sum, direction), element, direction});
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::reach);
  candidates.resize(std::min(candidates.size(), kMostCandidates));

  std::vector<std::vector<Tensor>> sets;
  sets.reserve(candidates.size() + 4);
  for (const Candidate& candidate : candidates)
    sets.push_back(inputs.driving(expansion.of(target, candidate.element), candidate.direction));
  for (const bool first : {true, false}) {
    for (const bool others : {first, !first}) sets.push_back(inputs.corner(first, others));
  }
  return sets;
}

}  // namespace assay::tools
