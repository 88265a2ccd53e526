#include "cases/generate/values.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::cases {
namespace {

enum Pattern { kZeros, kOnes, kCounting, kSmall, kRandom, kEnds, kLowest, kHighest, kSpecials };
constexpr std::string_view kPatterns =
    "zeros|ones|counting|small|random|at both ends|all lowest|all highest|with NaNs and infinities";

Pattern draw_pattern(Draws& draws, const std::string& name, bool has_specials) {
  const bool is_extreme = draws.is_random() && draws.wants_extremes();
  const std::string outer = draws.scope();
  draws.set_scope(outer + name + " ");
  const int pattern = draws.choose(kPatterns, Aspect::kValues, [&](Random& random) {
    if (is_extreme) return kEnds + with_odds(random, {1, 2, 2});
    return with_odds(random, {0, 0, 0, 8, 80, 6, 1, 1, has_specials ? 20 : 0});
  });
  draws.set_scope(outer);
  draws.recipe().draws.back().is_told = pattern >= kEnds;
  return static_cast<Pattern>(pattern);
}

void store(Tensor& tensor, int64_t offset, double value) {
  if (is_float(tensor.dtype())) {
    graph::store_real(tensor.dtype(), tensor.bytes().data(), offset, value);
  } else {
    graph::store_integer(tensor.dtype(), tensor.bytes().data(), offset,
                         static_cast<int64_t>(value));
  }
}

// Integers that are equally likely.
struct Grid {
  int64_t first;
  int64_t count;
  int64_t step = 1;
};

Grid grid_of(Pattern pattern, const Domain& domain) {
  const auto lowest = static_cast<int64_t>(domain.lowest),
             highest = static_cast<int64_t>(domain.highest);
  const int64_t zero = std::clamp(static_cast<int64_t>(domain.zero), lowest, highest),
                first = std::max(zero - 3, lowest);
  switch (pattern) {
    case kSmall:
      return {first, std::min(zero + 3, highest) - first + 1};
    case kEnds:
      return {lowest, 2, highest - lowest};
    case kLowest:
      return {lowest, 1};
    case kHighest:
      return {highest, 1};
    default:
      return {lowest, highest - lowest + 1};
  }
}

// Most elements are of this kind.
template <class T>
void fill_evenly(Tensor& tensor, Random& random, Grid grid) {
  const std::span<T> values = tensor.values<T>();
  uint64_t bits = 0;
  for (size_t i = 0; i < values.size(); ++i, bits >>= 16) {
    if (i % 4 == 0) bits = random.bits();
    values[i] = static_cast<T>(
        grid.first + (static_cast<int64_t>(bits & 0xFFFF) * grid.count >> 16) * grid.step);
  }
}

double element(Pattern pattern, Random& random, const Domain& domain, bool is_real,
               int64_t offset) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  switch (pattern) {
    case kZeros:
      return domain.zero;
    case kOnes:
      return domain.zero + (domain.zero < domain.highest ? 1 : -1);
    case kCounting: {
      const auto steps = static_cast<double>(1 + offset % 100) * (is_real ? 0.03125 : 1);
      return domain.zero +
             (domain.highest - domain.zero >= domain.zero - domain.lowest - 1 ? steps : -steps);
    }
    case kSmall:  // Halves are the ties of a conversion.
      return domain.zero + static_cast<double>(random.between(-3, 3)) * (is_real ? 0.5 : 1);
    case kEnds:
      return random.one_in(2) ? domain.lowest : domain.highest;
    case kLowest:
      return domain.lowest;
    case kHighest:
      return domain.highest;
    case kSpecials:
      if (is_real && domain.has_specials && random.one_in(4))
        return random.pick({kInfinity, -kInfinity, std::numeric_limits<double>::quiet_NaN()});
      [[fallthrough]];
    default:
      return is_real ? random.real(domain.lowest, domain.highest)
                     : static_cast<double>(random.between(static_cast<int64_t>(domain.lowest),
                                                          static_cast<int64_t>(domain.highest)));
  }
}

}  // namespace

Domain Domain::of(DType dtype, int64_t zero) {
  if (is_float(dtype)) return within(4);
  if (dtype == DType::kInt4) return within(7);  // As TOSA and the converters have it.
  constexpr int64_t kExact = int64_t{1} << 52;
  return {static_cast<double>(std::max(graph::lowest_integer(dtype), -kExact)),
          static_cast<double>(std::min(graph::highest_integer(dtype), kExact)),
          static_cast<double>(zero)};
}

Tensor draw_values(Draws& draws, const std::string& name, DType dtype, const Shape& shape,
                   const Domain& domain) {
  Tensor tensor(dtype, shape);
  const bool is_real = is_float(dtype);
  const Pattern pattern = draw_pattern(draws, name, is_real && domain.has_specials);
  Random random = draws.data(name);
  const bool is_even = pattern >= kSmall && !is_real && domain.gap == 0;
  if (is_even && size_of(dtype) == 1) {
    fill_evenly<uint8_t>(tensor, random, grid_of(pattern, domain));
  } else if (is_even && size_of(dtype) == 2) {
    fill_evenly<uint16_t>(tensor, random, grid_of(pattern, domain));
  } else {
    for (int64_t i = 0, size = tensor.size(); i < size; ++i) {
      double value = element(pattern, random, domain, is_real, i);
      if (std::abs(value - domain.zero) < domain.gap) {
        const bool goes_up = value >= domain.zero ? domain.zero + domain.gap <= domain.highest
                                                  : domain.zero - domain.gap < domain.lowest;
        value = domain.zero + (goes_up ? domain.gap : -domain.gap);
      }
      store(tensor, i,
            std::isfinite(value) ? std::clamp(value, domain.lowest, domain.highest) : value);
    }
  }
  if (pattern != kZeros && domain.gap == 0)
    blank_ends(draws, name, tensor, std::clamp(domain.zero, domain.lowest, domain.highest));
  return tensor;
}

void blank_ends(Draws& draws, const std::string& name, Tensor& tensor, double zero) {
  const int64_t size = tensor.size();
  if (size < 2 || draws.is_random()) return;
  const int64_t tail = draws.kept(name + " blank tail", 0, size - 1, Aspect::kValues, false);
  const int64_t head = draws.kept(name + " blank head", 0, size - tail - 1, Aspect::kValues, false);
  for (int64_t i = 0; i < head; ++i) store(tensor, i, zero);
  for (int64_t i = size - tail; i < size; ++i) store(tensor, i, zero);
}

Spread spread_of(const TensorView& tensor, double zero) {
  const int64_t size = graph::element_count(tensor.shape);
  double sum = 0, squares = 0, largest = 0;
  const auto add_integers = [&]<class T>(T) {
    const auto offset = static_cast<int64_t>(zero);
    int64_t whole_sum = 0, whole_squares = 0, most = 0;
    for (int64_t i = 0; i < size; ++i) {
      const int64_t value = graph::load<T>(tensor.data, i) - offset;
      whole_sum += value;
      whole_squares += value * value;
      most = std::max(most, value * value);
    }
    sum = static_cast<double>(whole_sum), squares = static_cast<double>(whole_squares);
    largest = std::sqrt(static_cast<double>(most));
  };
  if (tensor.dtype == DType::kInt8 || tensor.dtype == DType::kInt4) {
    add_integers(int8_t{});
  } else if (tensor.dtype == DType::kInt16) {
    add_integers(int16_t{});
  } else {
    for (int64_t i = 0; i < size; ++i) {
      const double value = graph::load_real(tensor.dtype, tensor.data, i) - zero;
      if (!std::isfinite(value)) continue;
      sum += value, squares += value * value, largest = std::max(largest, std::abs(value));
    }
  }
  const auto count = static_cast<double>(std::max<int64_t>(size, 1));
  const double mean = sum / count;
  return {mean, std::sqrt(std::max(squares / count - mean * mean, 0.0)), largest};
}

double typical_sum(const Spread& a, const Spread& b, int64_t terms) {
  const auto square = [](const Spread& x) { return x.mean * x.mean + x.deviation * x.deviation; };
  const double mean = a.mean * b.mean, count = static_cast<double>(terms);
  const double variance = std::max(square(a) * square(b) - mean * mean, 0.0);
  const double usual = std::abs(mean) * count + 2.5 * std::sqrt(variance * count);
  return std::max(std::min(usual, a.largest * b.largest * count), 1.0);
}

}  // namespace assay::cases
