#include "runtime/variables.h"

namespace assay::runtime {

void Variables::declare(std::span<const graph::Variable> declared, ops::Precision precision) {
  precision_ = precision;
  for (int i = 0; i < std::ssize(declared); ++i) {
    if (i == std::ssize(states_)) {
      states_.emplace_back();
    } else if (states_[i].declaration.type == declared[i].type) {
      continue;
    }
    const int64_t bytes = ops::storage_bytes(declared[i].type, precision);
    states_[i] = {declared[i], std::vector<Line>(divide_up(bytes, kAlignment))};
    reset(i);
  }
}

void Variables::reset() {
  for (int i = 0; i < std::ssize(states_); ++i) reset(i);
}

void Variables::reset(int variable) {
  const graph::Variable& declaration = states_[variable].declaration;
  states_[variable].has_value = false;
  if (declaration.initial) write(variable, {declaration.type, declaration.initial.data()});
}

bool Variables::read(int variable, const ops::Operand& destination) const {
  const State& state = states_[variable];
  if (state.has_value)
    destination.assign({state.declaration.type, state.memory.data(), precision_});
  return state.has_value;
}

void Variables::write(int variable, const ops::Operand& source) {
  State& state = states_[variable];
  ops::Operand(state.declaration.type, state.bytes(), precision_).assign(source);
  state.has_value = true;
}

}  // namespace assay::runtime
