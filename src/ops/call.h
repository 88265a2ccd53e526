#pragma once

#include <fmt/format.h>

#include <span>

#include "graph/graph.h"
#include "ops/attributes.h"
#include "ops/context.h"
#include "ops/operand.h"

namespace assay::ops {

/// A node with its inputs, of which at least the constants are known. Checks and reference loops
/// both see one, so a rule about a value is written once and holds whenever that value is known.
///
/// A message states the rule and the offending values; the caller adds the node.
class Site {
 public:
  Site(const graph::Graph& graph, const graph::Node& node, std::span<const Operand> inputs)
      : graph_(graph), node_(node), inputs_(inputs) {}

  const graph::Graph& graph() const { return graph_; }
  const graph::Node& node() const { return node_; }
  const graph::Attributes& attributes() const { return node_.attributes; }
  std::span<const Operand> inputs() const { return inputs_; }
  const Operand& input(size_t index) const { return inputs_[index]; }
  const graph::TensorType& output_type(size_t index = 0) const {
    return graph_.values[node_.outputs[index]].type;
  }

  /// The specification's ERROR_IF: throws GraphError.
  template <class... Args>
  void error_if(bool condition, fmt::format_string<Args...> rule, Args&&... values) const {
    if (condition) [[unlikely]] {
      throw_error(fmt::format(rule, std::forward<Args>(values)...));
    }
  }

  /// The specification's REQUIRE: throws UnpredictableError.
  template <class... Args>
  void require(bool condition, fmt::format_string<Args...> rule, Args&&... values) const {
    if (!condition) [[unlikely]] {
      throw_unpredictable(fmt::format(rule, std::forward<Args>(values)...));
    }
  }

  /// `value` as a signed integer of `bits` bits. If it does not fit, it fails a REQUIRE where the
  /// graph reports overflow, and else wraps.
  int64_t fit(int64_t value, int bits) const {
    const int64_t top = value >> (bits - 1);
    return top == 0 || top == -1 ? value : overflow(value, bits);
  }

  /// apply_add_s and apply_sub_s, with overflow as in fit().
  int64_t add(int64_t a, int64_t b, int bits) const {
    int64_t sum = 0;
    return __builtin_add_overflow(a, b, &sum) ? overflow(a, '+', b, sum) : fit(sum, bits);
  }
  int64_t subtract(int64_t a, int64_t b, int bits) const {
    int64_t difference = 0;
    return __builtin_sub_overflow(a, b, &difference) ? overflow(a, '-', b, difference)
                                                     : fit(difference, bits);
  }
  static double add(double a, double b, int /*bits*/) { return a + b; }
  static double subtract(double a, double b, int /*bits*/) { return a - b; }

 private:
  [[noreturn]] static void throw_error(const std::string& rule);
  [[noreturn]] static void throw_unpredictable(const std::string& rule);
  int64_t overflow(int64_t value, int bits) const;
  int64_t overflow(int64_t a, char operation, int64_t b, int64_t wrapped) const;

  const graph::Graph& graph_;
  const graph::Node& node_;
  std::span<const Operand> inputs_;
};

/// One execution of a checked node by its reference loop. The loop writes all of every output, and
/// does not allocate, since the fast engine runs it too.
class Call : public Site {
 public:
  /// `context` may be null for an operator that has neither subgraphs nor effects.
  Call(const graph::Graph& graph, const graph::Node& node, std::span<const Operand> inputs,
       std::span<const Operand> outputs, Context* context, std::byte* scratch)
      : Site(graph, node, inputs), outputs_(outputs), context_(context), scratch_(scratch) {}

  std::span<const Operand> outputs() const { return outputs_; }
  const Operand& output(size_t index = 0) const { return outputs_[index]; }
  Context& context() const { return *context_; }

  /// Operator::scratch_bytes of memory with arbitrary contents, aligned for any scalar.
  std::byte* scratch() const { return scratch_; }

 private:
  std::span<const Operand> outputs_;
  Context* context_;
  std::byte* scratch_;
};

}  // namespace assay::ops
