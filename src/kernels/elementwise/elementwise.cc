#include "kernels/elementwise/elementwise.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "base/sizes.h"
#include "kernels/elementwise/tile_loops.h"
#include "kernels/prefetch.h"
#include "kernels/ranges.h"

namespace assay::kernels {
namespace {

constexpr int64_t kTileLength = 512;

int64_t count_of(const std::vector<int64_t>& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

// Words for a tile of `length` and the vector after it.
int64_t words_for(int64_t length) {
  return round_up(length, Program::kMaxLanes) + Program::kMaxLanes;
}

// An input that is smaller than the program's shape. It is widened whole before the first tile.
struct Broadcast {
  std::vector<BroadcastAxis> axes;  // Empty for any other input.
  int64_t count = 0;
  int64_t repeats = 1;  // A short period is repeated, so that it is copied in long runs.
  int64_t start = 0;    // In words of scratch.
};

Broadcast plan_broadcast(const std::vector<int64_t>& input, const std::vector<int64_t>& shape) {
  Broadcast broadcast{.count = 1};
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

// Where a value lives: in the program's constants, or in a tile of the thread's scratch.
struct Home {
  bool constant = true;
  int64_t start = 0;
};

struct Step {
  Opcode opcode;
  int32_t immediate;
  std::array<Home, 3> operands;
  int64_t result;
};

// Gives each value a tile, which is used again after its last reader.
class TileAllocation {
 public:
  TileAllocation(const std::vector<Instruction>& instructions, int64_t tile_words) {
    std::vector<size_t> last_reader(instructions.size());
    for (size_t i = 0; i < instructions.size(); ++i) {
      for (const Value operand : instructions[i].operands) {
        if (operand != kNoValue) last_reader[operand] = i;
      }
    }
    std::vector<Home> homes(instructions.size());
    for (size_t i = 0; i < instructions.size(); ++i) {
      const Instruction& instruction = instructions[i];
      if (instruction.opcode == Opcode::kConstant) {
        homes[i] = {true, instruction.immediate};
        continue;
      }
      Step step{instruction.opcode, instruction.immediate};
      for (size_t k = 0; k < step.operands.size(); ++k) {
        const Value operand = instruction.operands[k];
        // An absent operand repeats the first, so that it is safe to read.
        step.operands[k] = operand == kNoValue ? step.operands[0] : homes[operand];
        if (operand != kNoValue && last_reader[operand] == i) release(homes[operand]);
      }
      if (instruction.opcode != Opcode::kOutput) step.result = acquire(tile_words);
      homes[i] = {false, step.result};
      steps.push_back(step);
    }
  }

  std::vector<Step> steps;
  int64_t words = 0;

 private:
  void release(Home home) {
    if (!home.constant && std::ranges::count(free_, home.start) == 0) free_.push_back(home.start);
  }

  int64_t acquire(int64_t tile_words) {
    if (free_.empty()) return std::exchange(words, words + tile_words);
    const int64_t start = free_.back();
    free_.pop_back();
    return start;
  }

  std::vector<int64_t> free_;
};

// A gather would be no faster than these loads.
void look_up(const int16_t* table, TileOperand indices, int32_t* result, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    result[i] = table[static_cast<uint16_t>(*indices.at(i) + 32768)];
}

class ElementwiseKernel final : public Kernel {
 public:
  ElementwiseKernel(const Program& program, int threads)
      : program_(program),
        count_(count_of(program.shape())),
        tiles_(program.instructions(), words_for(std::min(count_, kTileLength))),
        words_(tiles_.words * threads) {
    for (const Program::Input& input : program.inputs()) {
      Broadcast& broadcast = broadcasts_.emplace_back();
      if (count_of(input.shape) >= count_) continue;
      broadcast = plan_broadcast(input.shape, program.shape());
      broadcast.start =
          std::exchange(words_, words_ + words_for(broadcast.count * broadcast.repeats));
    }
  }

  std::string name() const override { return "elementwise"; }

  size_t scratch_bytes() const override { return words_ * sizeof(int32_t); }

  void prefetch() const override {
    prefetch_arrays(broadcasts_, tiles_.steps, program_.inputs(), program_.outputs(),
                    program_.constants());
  }

  void run(const Arguments& arguments) const override {
    auto* scratch = reinterpret_cast<int32_t*>(arguments.scratch);
    for (size_t i = 0; i < broadcasts_.size(); ++i) {
      const Broadcast& broadcast = broadcasts_[i];
      for (int64_t repeat = 0; repeat < broadcast.repeats && broadcast.count > 0; ++repeat) {
        transfers_.load(program_.inputs()[i].element, arguments.inputs[i],
                        scratch + broadcast.start + repeat * broadcast.count, broadcast.count);
      }
    }
    const auto run_tiles = [&](int64_t begin, int64_t end, int thread) {
      for (int64_t tile = begin; tile < end; ++tile) {
        run_tile(arguments, tile * kTileLength, scratch + thread * tiles_.words);
      }
    };
    for_each_range(arguments.workers, divide_up(count_, kTileLength),
                   kTileLength * std::ssize(tiles_.steps), run_tiles);
  }

 private:
  void run_tile(const Arguments& arguments, int64_t start, int32_t* tiles) const {
    const int64_t count = std::min(kTileLength, count_ - start);
    const auto locate = [&](Home home) {
      return home.constant ? TileOperand{program_.constants().data() + home.start, 0}
                           : TileOperand{tiles + home.start, -1};
    };
    for (const Step& step : tiles_.steps) {
      if (step.opcode == Opcode::kInput) {
        load(arguments, step.immediate, start, tiles + step.result, count);
      } else if (step.opcode == Opcode::kOutput) {
        const Element element = program_.outputs()[step.immediate];
        auto* output = static_cast<std::byte*>(arguments.outputs[step.immediate]);
        transfers_.store(element, tiles + step.operands[0].start,
                         output + start * bytes_of(element), count);
      } else if (step.opcode == Opcode::kLookUp) {
        look_up(static_cast<const int16_t*>(arguments.inputs[step.immediate]),
                locate(step.operands[0]), tiles + step.result, count);
      } else {
        const auto& [a, b, c] = step.operands;
        compute_({step.opcode,
                  step.immediate,
                  {locate(a), locate(b), locate(c)},
                  tiles + step.result,
                  count});
      }
    }
  }

  void load(const Arguments& arguments, int index, int64_t start, int32_t* tile,
            int64_t count) const {
    const Broadcast& broadcast = broadcasts_[index];
    if (broadcast.axes.empty()) {
      const Element element = program_.inputs()[index].element;
      const auto* input = static_cast<const std::byte*>(arguments.inputs[index]);
      transfers_.load(element, input + start * bytes_of(element), tile, count);
    } else {
      const int32_t* widened = reinterpret_cast<int32_t*>(arguments.scratch) + broadcast.start;
      transfers_.broadcast(broadcast.axes, widened, start, tile, count);
    }
  }

  Program program_;
  int64_t count_;
  TileAllocation tiles_;
  int64_t words_;  // Of scratch: each thread's tiles, and then the widened inputs.
  std::vector<Broadcast> broadcasts_;
  ComputeTile compute_ = choose_compute_tile();
  TileTransfers transfers_ = choose_tile_transfers();
};

}  // namespace

std::unique_ptr<Kernel> make_elementwise(const Program& program, int threads) {
  return std::make_unique<ElementwiseKernel>(program, threads);
}

}  // namespace assay::kernels
