#include "kernels/lstm/lstm.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/interrupt.h"
#include "base/sizes.h"
#include "kernels/conv/matmul.h"
#include "kernels/lstm/gates.h"

// GCC 12 guesses that a product may be an LSTM too, and warns that it then lacks outputs.
#pragma GCC diagnostic ignored "-Warray-bounds"

namespace assay::kernels {
namespace {

constexpr int64_t kStepsBetweenPolls = 16;

Element sum_element(const Lstm& lstm) {
  return lstm.element == Element::kInt8 ? Element::kInt32 : Element::kInt64;
}

// The unscaled sums of all gates, for `rows` rows of `length`.
Convolution product_of(const Lstm& lstm, int64_t rows, int64_t length, const int8_t* weights,
                       int32_t zero_point) {
  const ConvGeometry geometry =
      matmul_geometry(1, rows, length, LstmGates::kCount * lstm.gates.cells);
  return {.geometry = geometry,
          .input = lstm.element,
          .output = sum_element(lstm),
          .weights = weights,
          .layout = WeightLayout::outputs_first(geometry),
          .input_zero_point = zero_point,
          .sum_bits = lstm.element == Element::kInt8 ? 32 : 48,
          .threads = lstm.threads,
          .other_weight_bytes = lstm.other_weight_bytes};
}

// One product weighs the inputs of all time steps. Each step is then another, and the gates.
class LstmKernel final : public Kernel {
 public:
  LstmKernel(const Lstm& lstm, std::unique_ptr<Kernel> weigh_inputs,
             std::unique_ptr<Kernel> weigh_hidden)
      : gates_(lstm.gates),
        steps_(lstm.steps),
        batch_(lstm.batch),
        time_major_(lstm.time_major),
        hidden_bytes_(gates_.cells * bytes_of(lstm.element)),
        sums_bytes_(LstmGates::kCount * gates_.cells * bytes_of(sum_element(lstm))),
        hidden_sums_at_(round_up(steps_ * batch_ * sums_bytes_, kAlignment)),
        rest_at_(hidden_sums_at_ + round_up(batch_ * sums_bytes_, kAlignment)),
        weigh_inputs_(std::move(weigh_inputs)),
        weigh_hidden_(std::move(weigh_hidden)),
        advance_(choose_gate_loop(lstm.element)) {}

  std::string name() const override { return "lstm"; }

  size_t scratch_bytes() const override {
    return rest_at_ + std::max({weigh_inputs_->scratch_bytes(), weigh_hidden_->scratch_bytes(),
                                LstmGates::kCount * gates_.cells * sizeof(int16_t)});
  }

  void run(const Arguments& arguments) const override {
    auto* output = static_cast<std::byte*>(arguments.outputs[0]);
    auto* hidden = static_cast<std::byte*>(arguments.outputs[1]);
    auto* cell = static_cast<int16_t*>(arguments.outputs[2]);
    if (arguments.inputs.size() > 1) {
      std::memcpy(hidden, arguments.inputs[1], batch_ * hidden_bytes_);
      std::memcpy(cell, arguments.inputs[2], batch_ * gates_.cells * sizeof(int16_t));
    }
    std::byte* input_sums = arguments.scratch;
    std::byte* hidden_sums = arguments.scratch + hidden_sums_at_;
    std::byte* rest = arguments.scratch + rest_at_;
    const auto multiply = [&](const Kernel& product, const void* rows, void* sums) {
      product.run({{&rows, 1}, {&sums, 1}, rest, arguments.workers});
    };
    multiply(*weigh_inputs_, arguments.inputs[0], input_sums);
    for (int64_t step = 0; step < steps_; ++step) {
      if (step % kStepsBetweenPolls == kStepsBetweenPolls - 1) poll_interrupt();
      multiply(*weigh_hidden_, hidden, hidden_sums);
      for (int64_t sequence = 0; sequence < batch_; ++sequence) {
        const int64_t row = time_major_ ? step * batch_ + sequence : sequence * steps_ + step;
        std::byte* state = hidden + sequence * hidden_bytes_;
        advance_(gates_, {input_sums + row * sums_bytes_, hidden_sums + sequence * sums_bytes_,
                          cell + sequence * gates_.cells, state, reinterpret_cast<int16_t*>(rest)});
        std::memcpy(output + row * hidden_bytes_, state, hidden_bytes_);
      }
    }
  }

 private:
  LstmGates gates_;
  int64_t steps_;
  int64_t batch_;
  bool time_major_;
  int64_t hidden_bytes_;  // Of one row.
  int64_t sums_bytes_;    // Likewise.
  int64_t hidden_sums_at_;
  int64_t rest_at_;
  std::unique_ptr<Kernel> weigh_inputs_;
  std::unique_ptr<Kernel> weigh_hidden_;
  GateLoop advance_;
};

}  // namespace

std::unique_ptr<Kernel> make_lstm(const Lstm& lstm) {
  Convolution of_inputs = product_of(lstm, lstm.steps * lstm.batch, lstm.inputs, lstm.input_weights,
                                     lstm.input_zero_point);
  of_inputs.bias = lstm.bias;
  of_inputs.shelf = lstm.input_shelf;
  Convolution of_hidden = product_of(lstm, lstm.batch, lstm.gates.cells, lstm.recurrent_weights,
                                     lstm.gates.hidden_zero_point);
  of_hidden.shelf = lstm.recurrent_shelf;
  std::unique_ptr<Kernel> weigh_inputs = make_convolution(std::move(of_inputs));
  std::unique_ptr<Kernel> weigh_hidden = make_convolution(std::move(of_hidden));
  if (!weigh_inputs || !weigh_hidden) return nullptr;
  return std::make_unique<LstmKernel>(lstm, std::move(weigh_inputs), std::move(weigh_hidden));
}

}  // namespace assay::kernels
