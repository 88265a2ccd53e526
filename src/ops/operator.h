// The operator table. Each family's file defines its rows beside their checks and loops.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "ops/call.h"
#include "ops/check.h"

namespace assay::ops {

/// One allowed combination of types.
struct TypeRule {
  /// For each type variable of the signature, in order of first appearance, the types that it may
  /// be, joined by "|". Besides the names of DTypes there are the groups
  ///   float   float16, bfloat16 and float32
  ///   float8  the two with a sign
  ///   mx      the six element types of blocks
  ///   scaled  block-scaled tensors of those
  ///   none    for an optional operand that must be absent
  std::string_view types;
  /// The profile, extensions and version ("1.1") that it needs beyond what follows from the types.
  std::string_view needs;
};

struct Operator {
  std::string_view name;
  /// The operands: "input: In, const input_zp: In, attribute acc_type: Acc -> output: Out".
  ///
  /// A type is a DType's name, "any", or a capitalized variable. `In.element` is `In`, or float32
  /// if that is block-scaled. A `const` operand needs EXT-DYNAMIC unless it is a constant. A name
  /// that ends in "..." stands for any number of operands, and one in "?" for at most one.
  std::string_view signature;
  std::vector<TypeRule> types;
  /// Checks all that the signature cannot say, and infers the shape of every output.
  void (*check)(Check&) = nullptr;
  /// The reference loop.
  void (*run)(const Call&) = nullptr;
  /// As in TypeRule. kExtra marks an operator that is not TOSA's.
  std::string_view needs;
  /// Whether it touches state or the user's code, and so is never folded, dropped or reordered.
  bool has_effects = false;
  /// The working memory of `run`, if it needs any.
  size_t (*scratch_bytes)(const Site&) = nullptr;
  /// Whether an element of the output depends on no other position of the inputs.
  bool is_elementwise = false;
};

inline constexpr std::string_view kExtra = "ASSAY";

struct Family {
  std::string_view name;
  std::vector<Operator> operators;
};

std::span<const Family> operator_table();

/// Throws UnsupportedError if the table has no such row.
const Operator& operator_named(std::string_view name);

}  // namespace assay::ops
