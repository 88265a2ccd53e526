#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ops/operator.h"

namespace assay::ops {

/// An operator's signature and type rules, parsed.
class Signature {
 public:
  explicit Signature(const Operator& op);

  /// Checks the number and the types of a node's operands and its attributes, and records what they
  /// need.
  void check(Check& check) const;

  /// The types that TOSA 1.0 allows for the variables, in order of first appearance. The operator's
  /// own check may refuse some.
  std::vector<std::vector<DType>> types_of_1_0() const;

  /// A set of element types, each either plain or block-scaled.
  using TypeSet = uint64_t;

  struct Parameter {
    std::string_view name;
    size_t fewest = 1;
    size_t most = 1;
    bool is_const = false;
    bool is_element = false;
    /// An index into variables_, or else the types that it may have.
    int variable = graph::kNone;
    TypeSet types = ~TypeSet{0};
  };

  /// The one that takes input `index` of `count`.
  const Parameter& input(size_t index, size_t count) const;

 private:
  struct Rule {
    std::vector<TypeSet> types;
    std::vector<std::string_view> needs;
  };

  void parse(std::string_view text, std::vector<Parameter>& parameters);

  std::span<const graph::AttributeKey> keys_;
  std::vector<Parameter> inputs_;
  std::vector<Parameter> attributes_;
  std::vector<Parameter> outputs_;
  std::vector<std::string_view> variables_;
  std::vector<Rule> rules_;
};

const Signature& signature_of(Op op);

/// The extension or profile that a tensor of this type needs, if any.
std::string_view needs_of(DType dtype, bool block_scaled);

}  // namespace assay::ops
