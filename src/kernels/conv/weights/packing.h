// Puts weights in the order that they are multiplied in.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/conv/convolution.h"
#include "kernels/conv/loops/multiply.h"
#include "kernels/conv/weights/memory.h"
#include "kernels/conv/weights/panel.h"

namespace assay::kernels::conv {

/// Begins the recipe of something that is made from a problem's constant weights: it says which
/// weights those are, and how they are read.
Recipe recipe_of(std::string_view product, const Convolution& problem);

/// For each value of each word of a window, where its weight is among those of an output channel.
class WeightOrder {
 public:
  static constexpr int64_t kNone = INT64_MIN;  // The weight is zero.

  explicit WeightOrder(const WeightLayout& layout) : layout_(layout) {}

  /// Appends the first `inputs` channels of a tap.
  void add_tap(const std::array<int64_t, 3>& tap, int64_t inputs);
  void add_zeros(int64_t count) { places_.resize(size() + count, kNone); }
  /// Appends zero weights until the size is a multiple of `values`.
  void align(int64_t values);

  int64_t size() const { return std::ssize(places_); }
  std::span<const int64_t> places() const { return places_; }

  /// Adds it to a recipe, in few bytes.
  void describe(Recipe& recipe) const;

 private:
  WeightLayout layout_;
  std::vector<int64_t> places_;
};

/// Writes the weights of a panel word by word and lane by lane. Their zero point is taken off,
/// except from quads, where the difference would not fit.
class Packer {
 public:
  Packer(const Convolution& problem, Form form, WeightOrder order);

  int64_t words() const { return order_.size() / values_per_word(form_); }
  /// Those of a light form come out as int16, for `lighten`.
  void pack(const void* weights, const Panel& panel, std::byte* to) const;
  /// The same for one channel alone.
  void pack_channel(const void* weights, int64_t channel, void* to) const {
    pack(weights, {.channel = channel, .count = 1, .lanes = 1}, static_cast<std::byte*>(to));
  }

 private:
  template <class From, class To, int kValues>
  void pack_as(const void* weights, const Panel& panel, std::byte* bytes) const;

  Form form_;
  Element element_;
  WeightLayout layout_;
  WeightOrder order_;
  int64_t group_outputs_;
  int32_t zero_point_;
  int32_t idle_;  // What is packed for a weight that adds nothing.
};

/// The recipe of `panels` that are packed in that order, with their biases.
Recipe recipe_of(std::string_view product, const Convolution& problem, Form form,
                 const WeightOrder& order, std::span<const Panel> panels);

/// Writes a word for each lane of `panel`: its bias, or else zero.
void pack_bias(const Convolution& problem, const Panel& panel, std::byte* to);

/// The same from a bias that comes at run time.
void pack_bias(Convolution::RunTimeBias kind, const void* bias, const Panel& panel, std::byte* to);

/// Where each tap is among the weights of an output channel.
std::vector<int64_t> tap_places(const Convolution& problem);

/// From the first constant weight in memory to the last.
std::span<const std::byte> weight_memory(const Convolution& problem);

/// The greatest magnitude that a sum of integer products can have.
int64_t largest_sum(const Convolution& problem);

/// For each input channel of the first group, the greatest magnitude that one of its int8 weights
/// can have. The zero point is not taken off.
std::vector<uint8_t> largest_weights(const Convolution& problem);

/// Whether 32-bit lanes give the sums, bias included.
bool sums_fit_32_bits(const Convolution& problem);

}  // namespace assay::kernels::conv
