#include "kernels/elementwise/program.h"

#include <bit>
#include <optional>
#include <utility>

namespace assay::kernels {
namespace {

// The b for which the result is a.
std::optional<int32_t> identity_of(Opcode opcode) {
  switch (opcode) {
    case Opcode::kAdd:
    case Opcode::kSubtract:
    case Opcode::kShiftLeft:
    case Opcode::kShiftRight:
    case Opcode::kShiftRightRounded:
      return 0;
    case Opcode::kMultiply:
      return 1;
    case Opcode::kAnd:
      return -1;
    default:
      return std::nullopt;
  }
}

}  // namespace

Program::Program(std::vector<int64_t> shape) : shape_(std::move(shape)) {}

Value Program::input(Element element, std::vector<int64_t> shape) {
  inputs_.push_back({element, std::move(shape)});
  return append({.opcode = Opcode::kInput, .immediate = static_cast<int32_t>(inputs_.size() - 1)});
}

Value Program::look_up(Value value) {
  // With the program's shape, it is not taken for an input to broadcast.
  inputs_.push_back({Element::kInt16, shape_});
  return append(
      {Opcode::kLookUp, {value, kNoValue, kNoValue}, static_cast<int32_t>(inputs_.size() - 1)});
}

void Program::output(Value value, Element element) {
  append({Opcode::kOutput, {value, kNoValue, kNoValue}, static_cast<int32_t>(outputs_.size())});
  outputs_.push_back(element);
}

Value Program::constant(int32_t value) {
  return append({.opcode = Opcode::kConstant, .immediate = value});
}

Value Program::float_constant(float value) { return constant(std::bit_cast<int32_t>(value)); }

// An entry and the next share a word, so that one gather fetches both.
Value Program::table(std::span<const int16_t, 513> entries) {
  const auto start = static_cast<int32_t>(tables_.size());
  for (size_t i = 0; i + 1 < entries.size(); ++i) {
    tables_.push_back(entries[i + 1] * 65536 + static_cast<uint16_t>(entries[i]));
  }
  return append({.opcode = Opcode::kTable, .immediate = start});
}

Value Program::apply(Opcode opcode, Value a, Value b, Value c, int32_t immediate) {
  const std::optional<int32_t> identity = identity_of(opcode);
  if (identity && is_constant(b, *identity)) return a;
  return append({opcode, {a, b, c}, immediate});
}

Value Program::scale(Value value, int32_t subtrahend, Scale scale, Rounding rounding,
                     int32_t addend) {
  if (scale.shift <= 30 && scale.multiplier % (1 << scale.shift) == 0) {
    const int32_t factor = scale.multiplier >> scale.shift;
    const Value offset = constant(static_cast<int32_t>(addend - int64_t{subtrahend} * factor));
    return factor == 1 ? apply(Opcode::kAdd, value, offset)
                       : apply(Opcode::kMultiplyAdd, value, constant(factor), offset);
  }
  value = apply(Opcode::kSubtract, value, constant(subtrahend));
  const Value multiplier = constant(scale.multiplier);
  const Opcode opcode = rounding == Rounding::kDouble ? Opcode::kScaleDoubleRound : Opcode::kScale;
  return apply(opcode, value, multiplier, constant(addend), scale.shift);
}

Value Program::clamp(Value value, int32_t min, int32_t max) {
  if (min == INT32_MIN && max == INT32_MAX) return value;
  const Value low = constant(min);
  return apply(Opcode::kClamp, value, low, constant(max));
}

Value Program::sign_extend(Value value, int bits) {
  const Value unused = constant(32 - bits);
  return apply(Opcode::kShiftRight, apply(Opcode::kShiftLeft, value, unused), unused);
}

Value Program::zero_extend(Value value, int bits) {
  return apply(Opcode::kAnd, value, constant(static_cast<int32_t>(assay::zero_extend(-1, bits))));
}

Value Program::append(const Instruction& instruction) {
  instructions_.push_back(instruction);
  return static_cast<Value>(instructions_.size() - 1);
}

bool Program::is_constant(Value value, int32_t number) const {
  const Instruction& instruction = instructions_[value];
  return instruction.opcode == Opcode::kConstant && instruction.immediate == number;
}

}  // namespace assay::kernels
