#include "cases/random.h"

#include <random>

#include "graph/elements.h"

namespace assay::cases {

struct RandomTensors::Engine {
  std::mt19937_64 generator;
};

RandomTensors::RandomTensors(uint64_t seed) : engine_(std::make_unique<Engine>()) {
  engine_->generator.seed(seed);
}

RandomTensors::~RandomTensors() = default;

// The standard distributions are not the same on every platform.
Tensor RandomTensors::next(DType dtype, const Shape& shape) {
  Tensor tensor(dtype, shape);
  // The type is settled outside the loop, since a tensor may have billions of elements.
  const auto fill = [&, data = tensor.bytes().data()](const auto& store) {
    for (int64_t i = 0, size = tensor.size(); i < size; ++i) store(data, i, engine_->generator());
  };
  const auto real = [](uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-52 - 1; };
  if (dtype == DType::kFloat32) {
    fill([&](void* data, int64_t i, uint64_t bits) {
      graph::store(data, i, static_cast<float>(real(bits)));
    });
  } else if (is_float(dtype)) {
    fill([&](void* data, int64_t i, uint64_t bits) {
      graph::store_real(dtype, data, i, dtype == DType::kFloat8E8M0 ? 1 : real(bits));
    });
  } else {
    const bool is_wide = bits_of(dtype) > 16;
    const int shift = 64 - (is_wide ? 4 : bits_of(dtype));
    const int64_t lowest = is_wide ? 0 : graph::lowest_integer(dtype);
    const auto integer = [&](uint64_t bits) {
      return static_cast<int64_t>(bits >> shift) + lowest;
    };
    if (size_of(dtype) == 1) {
      fill([&](void* data, int64_t i, uint64_t bits) {
        graph::store(data, i, static_cast<uint8_t>(integer(bits)));
      });
    } else {
      fill([&](void* data, int64_t i, uint64_t bits) {
        graph::store_integer(dtype, data, i, integer(bits));
      });
    }
  }
  return tensor;
}

}  // namespace assay::cases
