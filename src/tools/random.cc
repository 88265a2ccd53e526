#include "tools/random.h"

#include <random>

#include "graph/elements.h"

namespace assay::tools {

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
  const bool is_wide = bits_of(dtype) > 16;
  for (int64_t i = 0, size = tensor.size(); i < size; ++i) {
    const uint64_t bits = engine_->generator();
    if (dtype == DType::kFloat8E8M0) {
      graph::store_real(dtype, tensor.bytes().data(), i, 1);
    } else if (is_float(dtype)) {
      graph::store_real(dtype, tensor.bytes().data(), i,
                        static_cast<double>(bits >> 11) * 0x1p-52 - 1);
    } else {
      const auto field = static_cast<int64_t>(bits >> (64 - (is_wide ? 4 : bits_of(dtype))));
      graph::store_integer(dtype, tensor.bytes().data(), i,
                           is_wide ? field : field + graph::lowest_integer(dtype));
    }
  }
  return tensor;
}

}  // namespace assay::tools
