#pragma once

#include <cstdint>
#include <string_view>

#pragma GCC visibility push(default)
namespace assay {

enum class Engine {
  kFast,
  kReference,  ///< Plain loops that follow the specification and detect every REQUIRE.
};

/// Whose integers a .tflite model gives.
enum class Arithmetic {
  kTflm,
  kLitert,
  kSingleRounding,
  kCmsisNn,     ///< TFLite Micro with CMSIS-NN's kernels.
  kTflm202602,  ///< TFLite Micro of February 2026.
};

/// The TOSA level, beyond whose limits a graph is unpredictable.
enum class Level { k8K, kNone };

/// What a run gives for a float tensor. All but the first use the reference engine.
enum class Floats {
  kRounded,  ///< The declared type.
  kPrecise,  ///< float64, with no rounding between operators.
  kBounds,   ///< float64: what TOSA's accuracy rules derive the error bounds of those from.
};

/// Work past these is refused with a LimitError.
struct Limits {
  int64_t file_bytes = int64_t{16} << 30;
  int64_t tensor_bytes = int64_t{4} << 30;
  int64_t nesting = 256;                 ///< Of subgraphs.
  int64_t loop_iterations = 10'000'000;  ///< Of all loops in one run.
  /// Of the tensors that a run holds at once. 0 stands for the memory that is available.
  int64_t run_bytes = 0;
};

struct Options {
  Engine engine = Engine::kFast;
  int threads = 1;
  Arithmetic arithmetic = Arithmetic::kTflm;
  Level level = Level::k8K;
  Floats floats = Floats::kRounded;
  Limits limits;
  /// The fast engine then reports every failed REQUIRE, as the reference engine does, and both
  /// report a sum of a .tflite model that overflows.
  bool strict = false;
  /// Which signature of a .tflite model runs, or which function of an MLIR file; by default the
  /// first subgraph, or `main`. Loading copies it.
  std::string_view signature;
};

/// From the names of the command line, in any letter case. They throw InputError on any other.
Engine engine_named(std::string_view name);
Arithmetic arithmetic_named(std::string_view name);
Level level_named(std::string_view name);

}  // namespace assay
#pragma GCC visibility pop
