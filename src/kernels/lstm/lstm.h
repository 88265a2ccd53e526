// An integer LSTM over a whole sequence. Each gate of each cell is
//   table[int16(int16(scaled sum of the input) + scaled sum of the hidden state)],
// and with the gates i, f, g and o, in that order,
//   cell = clip(int16(int16(scaled f * cell) + int16(scaled i * g)))
//   hidden = scaled o * cell_tanh[cell] + hidden_zero_point.
// Scaled values wrap at 32 bits, and narrowing saturates.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/fixed_point.h"
#include "base/shelf.h"
#include "kernels/element.h"
#include "kernels/kernel.h"

namespace assay::kernels {

/// All of a step but its matrix products.
struct LstmGates {
  static constexpr int kCount = 4;

  int64_t cells = 1;
  /// For int16 their multipliers have 16 bits, and they round once.
  std::array<Scale, kCount> from_input;
  std::array<Scale, kCount> from_hidden;
  Scale kept;
  Scale added;
  Scale shown;
  Rounding rounding = Rounding::kSingle;
  Rounding cell_rounding = Rounding::kSingle;  // Of `kept` and `added`.
  /// Whether the hidden state's part of a gate is narrowed to int16 too.
  bool saturates_parts = true;
  int32_t cell_clip = 32768;
  int32_t hidden_zero_point = 0;
  /// Of 65,536 entries, which must outlive the kernel. That of 0 is in the middle.
  const int16_t* logistic = nullptr;
  const int16_t* gate_tanh = nullptr;
  const int16_t* cell_tanh = nullptr;
};

struct Lstm {
  /// Of the input and the hidden state: int8 with sums of 32 bits, or int16 with 48.
  Element element = Element::kInt8;
  int64_t steps = 1;
  int64_t batch = 1;
  int64_t inputs = 1;
  /// The input is [steps, batch, inputs] if so, and else [batch, steps, inputs].
  bool time_major = false;
  int32_t input_zero_point = 0;
  /// [4 * cells, inputs] and [4 * cells, cells]. They are read only while the kernel is made.
  const int8_t* input_weights = nullptr;
  const int8_t* recurrent_weights = nullptr;
  std::vector<double> bias;
  LstmGates gates;

  int threads = 1;
  /// As in Convolution.
  int64_t other_weight_bytes = 0;
  Shelf* input_shelf = nullptr;
  Shelf* recurrent_shelf = nullptr;
};

/// Outputs: the sequence, the hidden state and the cell state. Inputs: the sequence, and the two
/// states unless the outputs hold them already. Null where make_convolution is.
std::unique_ptr<Kernel> make_lstm(const Lstm& lstm);

}  // namespace assay::kernels
