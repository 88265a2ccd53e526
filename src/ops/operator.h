// The operator table. Each family's file defines its rows beside their checks and loops.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ops/bounding.h"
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

/// What passes and tools may rely on.
enum Trait : unsigned {
  /// It touches state or the user's code, and so is never folded, dropped or reordered.
  kEffects = 1 << 0,
  /// An element of the output depends on no other position of the inputs.
  kElementwise = 1 << 1,
  /// The output has the bytes of the first input.
  kKeepsBytes = 1 << 2,
  /// Its inputs are those of CONV2D: images, weights, bias and two zero points.
  kConvolution = 1 << 3,
  /// The first input's first axis is the output's, and the other inputs serve all of it.
  kPerImage = 1 << 4,
  /// It mixes positions only along the attribute `axis`.
  kAlongAxis = 1 << 5,
  /// Its float16 and bfloat16 forms may be computed in float32, and rounded at the end.
  kWidensFloats = 1 << 6,
  /// It only moves or chooses values.
  kNeverRounds = 1 << 7,
  /// A float result is that of one IEEE operation.
  kCorrectlyRounded = 1 << 8,
  /// A float result comes from a math library, and may be a few units in the last place off.
  kTranscendental = 1 << 9,
  /// Of a kConvolution: each input adds a window to the output, instead of the other way round.
  kTransposed = 1 << 10,
};

/// The part of a row that is written with names, since most operators leave most of it out.
struct OperatorDetails {
  /// As in TypeRule. kExtra marks an operator that is not TOSA's.
  std::string_view needs;
  /// A checked node has them all, except that a flag may be absent. Those of an operator of TOSA
  /// are in the order of its schema.
  std::vector<graph::AttributeKey> attributes;
  unsigned traits = 0;
  /// Bounds the first output, and says whether a REQUIRE can fail. Without it, a strict run always
  /// takes the reference loop.
  Interval (*range)(Bounding&) = nullptr;
  /// Replaces the loop under Floats::kBounds, if the error of a float result depends on the inputs.
  void (*error_bound)(const Call&) = nullptr;
  /// The working memory of the loop, if it needs any.
  size_t (*scratch_bytes)(const Site&) = nullptr;
};

/// A row of the table. Its first line, "{Op::kName,", also defines that enumerator.
struct Operator : OperatorDetails {
  Operator(Op id, std::string_view signature, std::vector<TypeRule> types, void (*check)(Check&),
           void (*run)(const Call&), OperatorDetails details = {})
      : OperatorDetails(std::move(details)),
        id(id),
        signature(signature),
        types(std::move(types)),
        check(check),
        run(run) {}

  Op id;
  /// The operands: "input: In, const input_zp: In, attribute acc_type: Acc -> output: Out".
  ///
  /// A type is a DType's name, "any", or a capitalized variable. `In.element` is `In`, or float32
  /// if that is block-scaled. A `const` operand needs EXT-DYNAMIC unless it is a constant. A name
  /// that ends in "..." stands for any number of operands, and one in "?" for at most one.
  std::string_view signature;
  std::vector<TypeRule> types;
  /// Checks all that the signature cannot say, and infers the shape of every output.
  void (*check)(Check&);
  /// The reference loop.
  void (*run)(const Call&);
};

inline constexpr std::string_view kExtra = "ASSAY";

struct Family {
  std::string_view name;
  std::vector<Operator> operators;
};

std::span<const Family> operator_table();

const Operator& operator_of(Op op);

inline bool has_trait(Op op, Trait trait) { return (operator_of(op).traits & trait) != 0; }

/// Empty if the table has no such row.
std::optional<Op> op_named(std::string_view name);

}  // namespace assay::ops
