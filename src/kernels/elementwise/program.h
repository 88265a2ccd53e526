// A straight-line program that is run for each element of a shape. Its values have 32 bits: an
// integer, a Boolean as 0 or 1, or a float32.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/fixed_point.h"
#include "kernels/element.h"

namespace assay::kernels {

/// Operations on a, b and c. Each is defined for all values: integers wrap, and shifts take b & 31.
enum class Opcode {
  kConstant,  // The immediate.
  // These move data. Their immediate is an index into the program's tables, inputs or outputs.
  kTable,
  kInput,
  kBroadcast,  // Only in a TilePlan, and an index into its broadcasts.
  kOutput,

  kAdd,
  kSubtract,
  kMultiply,
  kMultiplyAdd,  // a * b + c.
  kDivide,       // Towards zero; 0 if b is.
  kMinimum,
  kMaximum,
  kClamp,  // a, between b and c.
  kAbsolute,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,
  kShiftRightLogical,
  kShiftRightRounded,  // Ties go up.
  kCountLeadingZeros,
  kEqual,
  kGreater,
  kGreaterEqual,
  kSelect,            // a ? b : c, on any type.
  kScale,             // apply_scale(a, {b, immediate}) + c, for a shift from 1 to 63.
  kScaleDoubleRound,  // The same with Rounding::kDouble.
  kScaleEach,         // apply_scale(a, {b, c}, Rounding(immediate)), with c clamped to 1..62.
  kInterpolate,       // TOSA's 16-bit TABLE of a, where b is from Program::table.
  kLookUp,            // table[a + 32768], where the table is the kernel's input at the immediate.

  // Single IEEE operations, and others that are correctly rounded.
  kFloatAdd,
  kFloatSubtract,
  kFloatMultiply,
  kFloatDivide,
  kFloatMinimum,  // A NaN wins if the immediate is 0, and loses if it is 1.
  kFloatMaximum,
  kFloatEqual,
  kFloatGreater,
  kFloatGreaterEqual,
  kFloor,
  kCeiling,
  kRoundTiesAway,
  kRoundTiesEven,
  kSquareRoot,
  kReciprocalSquareRoot,
  kIntToFloat,
  kFloatToInt,  // Ties go to even. It saturates, and a NaN gives 0.
  kRoundToFloat16,
  kRoundToBfloat16,

  // Within TOSA's error bounds.
  kExp,
  kSigmoid,
  kTanh,
  kErf,
  kLog,
  kSin,
  kCos,
};

/// The index of the instruction that computes it.
using Value = int;
inline constexpr Value kNoValue = -1;

struct Instruction {
  Opcode opcode;
  std::array<Value, 3> operands = {kNoValue, kNoValue, kNoValue};
  int32_t immediate = 0;
};

class Program {
 public:
  struct Input {
    Element element;
    std::vector<int64_t> shape;  // The program's, or with 1 along the axes to broadcast.
  };

  explicit Program(std::vector<int64_t> shape);

  /// The kernel's next input, widened. It is not int64.
  Value input(Element element, std::vector<int64_t> shape);

  /// Looks an int16 up in the kernel's next input, which has 65,536 int16 entries.
  Value look_up(Value value);
  /// Makes `value` the kernel's next output. An integer saturates, and a float is rounded.
  void output(Value value, Element element);

  Value constant(int32_t value);
  Value float_constant(float value);

  /// For kInterpolate.
  Value table(std::span<const int16_t, 513> entries);

  /// Leaves out what changes nothing, such as adding 0.
  Value apply(Opcode opcode, Value a, Value b = kNoValue, Value c = kNoValue,
              int32_t immediate = 0);

  /// The low 32 bits of apply_scale(value - subtrahend) + addend, in the cheapest way.
  Value scale(Value value, int32_t subtrahend, Scale scale, Rounding rounding, int32_t addend);

  Value clamp(Value value, int32_t min, int32_t max);

  /// The low `bits` bits of `value`.
  Value sign_extend(Value value, int bits);
  Value zero_extend(Value value, int bits);

  const std::vector<int64_t>& shape() const { return shape_; }
  const std::vector<Instruction>& instructions() const { return instructions_; }
  const std::vector<Input>& inputs() const { return inputs_; }
  const std::vector<Element>& outputs() const { return outputs_; }
  const std::vector<int32_t>& tables() const { return tables_; }

  /// No instruction set has more 32-bit lanes, and no loop takes more at once.
  static constexpr int64_t kMaxLanes = 64;

 private:
  Value append(const Instruction& instruction);
  bool is_constant(Value value, int32_t number) const;

  std::vector<int64_t> shape_;
  std::vector<Instruction> instructions_;
  std::vector<Input> inputs_;
  std::vector<Element> outputs_;
  std::vector<int32_t> tables_;
};

}  // namespace assay::kernels
