// Where each value of a program lives while a tile is computed.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/elementwise/program.h"
#include "kernels/elementwise/tile_loops.h"

namespace assay::kernels {

inline constexpr int64_t kTileLength = 512;

struct Home {
  enum Space : int32_t {
    kTile,     // In the thread's own scratch.
    kUniform,  // One value for all elements, repeated in the scratch that threads share.
    kTable,
    kInput,  // A 32-bit operand is used where it lies.
    kOutput,
  };

  Space space = kTile;
  int32_t start = 0;  // In words, or the index of the operand.

  bool operator==(const Home&) const = default;
};

struct TileStep {
  Opcode opcode;
  int32_t immediate;
  Element element;  // Of an input or output.
  std::array<Home, 3> operands;
  Home result;
};

/// An input that is smaller than the program's shape. It is widened whole before the first tile.
struct Broadcast {
  int32_t input;
  Element element;
  std::vector<BroadcastAxis> axes;
  int64_t count = 1;
  int64_t repeats = 1;  // A short period is repeated, so that it is copied in long runs.
  int64_t start = 0;    // In words of the shared scratch.
};

struct TilePlan {
  explicit TilePlan(const Program& program);

  int64_t count;
  std::vector<TileStep> uniforms;  // Constants, and inputs of one element.
  std::vector<Broadcast> broadcasts;
  std::vector<TileStep> steps;
  int64_t shared_words = 0;
  int64_t thread_words = 0;
};

}  // namespace assay::kernels
