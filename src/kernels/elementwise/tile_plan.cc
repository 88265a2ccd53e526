#include "kernels/elementwise/tile_plan.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/sizes.h"

namespace assay::kernels {
namespace {

int64_t count_of(const std::vector<int64_t>& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

// Words for a tile of `length` and the vector after it.
int64_t words_for(int64_t length) {
  return round_up(length, Program::kMaxLanes) + Program::kMaxLanes;
}

Broadcast plan_broadcast(const Program& program, int32_t index) {
  const auto& [element, input] = program.inputs()[index];
  const std::vector<int64_t>& shape = program.shape();
  Broadcast broadcast{index, element};
  std::vector<BroadcastAxis>& axes = broadcast.axes;
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    const int64_t stride = input[axis] == 1 ? 0 : broadcast.count;
    if (!axes.empty() && (stride == 0) == (axes.back().stride == 0)) {
      axes.back().extent *= shape[axis];
    } else {
      axes.push_back({shape[axis], stride});
    }
    broadcast.count *= input[axis];
  }
  if (axes.size() == 1) axes.push_back({1, 0});
  if (axes.size() == 2 && axes[0].stride == 1) {
    broadcast.repeats = std::min(divide_up(Program::kMaxLanes, broadcast.count), axes[1].extent);
    axes[0].extent *= broadcast.repeats;
  }
  return broadcast;
}

class Planner {
 public:
  Planner(const Program& program, TilePlan& plan)
      : program_(program),
        plan_(plan),
        last_reader_(program.instructions().size()),
        output_of_(program.instructions().size(), -1) {
    for (Value value = 0; const Instruction& instruction : program.instructions()) {
      for (const Value operand : instruction.operands) {
        if (operand != kNoValue) last_reader_[operand] = value;
      }
      if (instruction.opcode == Opcode::kOutput)
        output_of_[instruction.operands[0]] = instruction.immediate;
      ++value;
    }
  }

  void add(const Instruction& instruction) {
    TileStep step{instruction.opcode, instruction.immediate};
    for (size_t k = 0; k < step.operands.size(); ++k) {
      const Value operand = instruction.operands[k];
      // An absent operand repeats the first, so that it is safe to read.
      step.operands[k] = operand == kNoValue ? step.operands[0] : homes_[operand];
      if (operand != kNoValue && last_reader_[operand] == next()) release(homes_[operand]);
    }
    homes_.push_back(place(step));
  }

 private:
  Value next() const { return static_cast<Value>(homes_.size()); }

  // Loops work on whole blocks, and must touch nothing beyond an operand.
  bool is_used_in_place(Element element) const {
    return bytes_of(element) == 4 && plan_.count % Program::kMaxLanes == 0;
  }

  Home place(TileStep step) {
    if (step.opcode == Opcode::kTable) return {Home::kTable, step.immediate};
    if (step.opcode == Opcode::kConstant) return add_uniform(step);
    if (step.opcode == Opcode::kInput) return place_input(step);
    if (step.opcode == Opcode::kOutput) return place_output(step);
    const int32_t output = output_of_[next()];
    const bool is_output = output >= 0 && is_used_in_place(program_.outputs()[output]);
    return add_step(step, is_output ? Home{Home::kOutput, output} : acquire());
  }

  Home place_input(TileStep step) {
    const int32_t index = step.immediate;
    step.element = program_.inputs()[index].element;
    const int64_t count = count_of(program_.inputs()[index].shape);
    if (count >= plan_.count)
      return is_used_in_place(step.element) ? Home{Home::kInput, index} : add_step(step, acquire());
    if (count == 1) return add_uniform(step);
    step.opcode = Opcode::kBroadcast;
    step.immediate = static_cast<int32_t>(plan_.broadcasts.size());
    plan_.broadcasts.push_back(plan_broadcast(program_, index));
    return add_step(step, acquire());
  }

  Home place_output(TileStep step) {
    step.element = program_.outputs()[step.immediate];
    Home& value = step.operands[0];
    if (value.space == Home::kUniform) {  // It is only one vector long. This makes a tile of it.
      value = add_step({.opcode = Opcode::kOr, .operands = step.operands}, acquire());
      release(value);
    }
    const Home own{Home::kOutput, step.immediate};
    return value == own ? own : add_step(step, own);
  }

  Home add_uniform(TileStep step) {
    step.result = {Home::kUniform,
                   static_cast<int32_t>(plan_.uniforms.size() * Program::kMaxLanes)};
    return plan_.uniforms.emplace_back(step).result;
  }

  Home add_step(TileStep step, Home result) {
    step.result = result;
    return plan_.steps.emplace_back(step).result;
  }

  // A tile is used again after its last reader.
  void release(Home home) {
    if (home.space == Home::kTile && std::ranges::count(free_, home) == 0) free_.push_back(home);
  }

  Home acquire() {
    if (free_.empty()) {
      free_.push_back({Home::kTile, static_cast<int32_t>(plan_.thread_words)});
      plan_.thread_words += words_for(std::min(plan_.count, kTileLength));
    }
    const Home home = free_.back();
    free_.pop_back();
    return home;
  }

  const Program& program_;
  TilePlan& plan_;
  std::vector<Value> last_reader_;
  std::vector<int32_t> output_of_;  // Or -1.
  std::vector<Home> homes_;
  std::vector<Home> free_;
};

}  // namespace

TilePlan::TilePlan(const Program& program) : count(count_of(program.shape())) {
  Planner planner(program, *this);
  for (const Instruction& instruction : program.instructions()) planner.add(instruction);
  shared_words = std::ssize(uniforms) * Program::kMaxLanes;
  for (Broadcast& broadcast : broadcasts) {
    broadcast.start = shared_words;
    shared_words += words_for(broadcast.count * broadcast.repeats);
  }
}

}  // namespace assay::kernels
