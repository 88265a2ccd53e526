#include "kernels/elementwise/elementwise.h"

#include <algorithm>

#include "base/sizes.h"
#include "kernels/elementwise/tile_loops.h"
#include "kernels/elementwise/tile_plan.h"
#include "kernels/ranges.h"

namespace assay::kernels {
namespace {

// A gather would be no faster than these loads.
void look_up(const int16_t* table, TileOperand indices, int32_t* result, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    result[i] = table[static_cast<uint16_t>(*indices.at(i) + 32768)];
}

class ElementwiseKernel final : public Kernel {
 public:
  ElementwiseKernel(const Program& program, int threads)
      : plan_(program), tables_(program.tables()), threads_(threads) {}

  std::string name() const override { return "elementwise"; }

  size_t scratch_bytes() const override {
    return (plan_.shared_words + threads_ * plan_.thread_words) * sizeof(int32_t);
  }

  void list_parameters(CacheLines& lines) const override {
    lines.add(this, sizeof(*this));
    lines.add_arrays(plan_.uniforms, plan_.broadcasts, plan_.steps);
    for (const Broadcast& broadcast : plan_.broadcasts) lines.add_arrays(broadcast.axes);
  }

  void run(const Arguments& arguments) const override {
    auto* shared = reinterpret_cast<int32_t*>(arguments.scratch);
    for (const TileStep& uniform : plan_.uniforms) {
      const bool is_constant = uniform.opcode == Opcode::kConstant;
      transfers_.repeat(is_constant ? Element::kInt32 : uniform.element,
                        is_constant ? &uniform.immediate : arguments.inputs[uniform.immediate],
                        shared + uniform.result.start);
    }
    for (const Broadcast& broadcast : plan_.broadcasts) {
      for (int64_t repeat = 0; repeat < broadcast.repeats && broadcast.count > 0; ++repeat) {
        transfers_.load(broadcast.element, arguments.inputs[broadcast.input],
                        shared + broadcast.start + repeat * broadcast.count, broadcast.count);
      }
    }
    const auto run_tiles = [&](int64_t begin, int64_t end, int thread) {
      int32_t* tiles = shared + plan_.shared_words + thread * plan_.thread_words;
      for (int64_t tile = begin; tile < end; ++tile) run_tile(arguments, tile * kTileLength, tiles);
    };
    // Moving the operands costs about two steps, even where none is spent on it.
    for_each_range(arguments.workers, divide_up(plan_.count, kTileLength),
                   kTileLength * (std::ssize(plan_.steps) + 2), run_tiles);
  }

 private:
  void run_tile(const Arguments& arguments, int64_t start, int32_t* tiles) const {
    const int64_t count = std::min(kTileLength, plan_.count - start);
    const auto* shared = reinterpret_cast<const int32_t*>(arguments.scratch);
    const auto writable = [&](Home home) {
      return home.space == Home::kTile
                 ? tiles + home.start
                 : static_cast<int32_t*>(arguments.outputs[home.start]) + start;
    };
    const auto locate = [&](Home home) -> TileOperand {
      if (home.space == Home::kUniform) return {shared + home.start, 0};
      if (home.space == Home::kTable) return {tables_.data() + home.start, 0};
      if (home.space != Home::kInput) return {writable(home), -1};
      return {static_cast<const int32_t*>(arguments.inputs[home.start]) + start, -1};
    };
    for (const TileStep& step : plan_.steps) {
      const auto& [a, b, c] = step.operands;
      if (step.opcode == Opcode::kInput) {
        const auto* input = static_cast<const std::byte*>(arguments.inputs[step.immediate]);
        transfers_.load(step.element, input + start * bytes_of(step.element), writable(step.result),
                        count);
      } else if (step.opcode == Opcode::kBroadcast) {
        const Broadcast& broadcast = plan_.broadcasts[step.immediate];
        transfers_.broadcast(broadcast.axes, shared + broadcast.start, start, writable(step.result),
                             count);
      } else if (step.opcode == Opcode::kOutput) {
        auto* output = static_cast<std::byte*>(arguments.outputs[step.immediate]);
        transfers_.store(step.element, locate(a).data, output + start * bytes_of(step.element),
                         count);
      } else if (step.opcode == Opcode::kLookUp) {
        look_up(static_cast<const int16_t*>(arguments.inputs[step.immediate]), locate(a),
                writable(step.result), count);
      } else {
        compute_({step.opcode,
                  step.immediate,
                  {locate(a), locate(b), locate(c)},
                  writable(step.result),
                  count});
      }
    }
  }

  TilePlan plan_;
  std::vector<int32_t> tables_;
  int threads_;
  ComputeTile compute_ = choose_compute_tile();
  TileTransfers transfers_ = choose_tile_transfers();
};

}  // namespace

std::unique_ptr<Kernel> make_elementwise(const Program& program, int threads) {
  return std::make_unique<ElementwiseKernel>(program, threads);
}

}  // namespace assay::kernels
