// What the fast engine knows of a kernel. Templates and instruction sets end here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "base/sizes.h"
#include "base/workers.h"
#include "kernels/prefetch.h"

namespace assay::kernels {

/// Each run of a network with more weights than this fetches them from main memory.
inline constexpr int64_t kMostCachedWeightBytes = 32 << 20;

/// The operands of one call, dense and in C order, aligned at least for their element type.
/// A kernel touches no byte outside them.
struct Arguments {
  std::span<const void* const> inputs;
  std::span<void* const> outputs;
  std::byte* scratch;  // Kernel::scratch_bytes() of it, with arbitrary contents.
  Workers& workers;
};

/// One layer, prepared for its shapes, constants, instruction set and thread count. It is
/// immutable, so sessions share it.
class Kernel {
 public:
  virtual ~Kernel() = default;

  /// The variant, as `assay bench` shows it.
  virtual std::string name() const = 0;

  virtual size_t scratch_bytes() const { return 0; }

  /// Adds what a run reads first of the kernel's own data. Weights that stream through the caches
  /// leave nothing of it there.
  virtual void list_parameters(CacheLines& lines) const { lines.add(this, 2 * kAlignment); }

  /// Never allocates.
  virtual void run(const Arguments& arguments) const = 0;
};

}  // namespace assay::kernels
