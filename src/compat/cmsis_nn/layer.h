// Every function describes its call as a layer, which is lowered and prepared only if this thread
// has not met it lately.
#pragma once

#include <initializer_list>
#include <span>
#include <type_traits>

#include "assay/options.h"
#include "graph/graph.h"

namespace assay::cmsis_nn {

/// The caller's weights, biases or multipliers. An absent one is empty.
using Constant = std::span<const std::byte>;
using Constants = std::span<const Constant>;

/// Where a convolution or a dense layer has each of its constants.
enum FilterSlot { kFilter, kBias, kMultipliers, kShifts };

/// All that a graph depends on. `lower` is given nothing else, so equal layers have equal graphs.
struct Layer {
  graph::Graph (*lower)(Constant numbers, Constants constants);
  Constant numbers;
  Constants constants;
};

/// The caller's memory, for the graph's inputs, its output and its variables, in their order.
struct Memory {
  std::initializer_list<const void*> inputs;
  void* output;
  std::initializer_list<void*> states = {};
};

/// An input may overlap the output.
void run(const Layer& layer, const Memory& memory);

/// `kLower` takes `numbers`, which is a struct of integers, and the constants.
template <auto kLower, class Numbers>
void run(const Numbers& numbers, Constants constants, const Memory& memory) {
  static_assert(std::has_unique_object_representations_v<Numbers>, "it is compared as bytes");
  const auto lower = [](Constant bytes, Constants all) {
    return kLower(*reinterpret_cast<const Numbers*>(bytes.data()), all);
  };
  run({lower, std::as_bytes(std::span(&numbers, 1)), constants}, memory);
}

/// Those of this build of the library.
Options options();

}  // namespace assay::cmsis_nn
