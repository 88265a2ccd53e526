#include "cases/generate/draft.h"

#include <algorithm>
#include <numeric>

#include "graph/elements.h"

namespace assay::cases {
namespace {

constexpr int64_t kMostProducts = 1'500'000;

}  // namespace

std::string dim_name(int64_t axis, int64_t rank) { return fmt::format("dim[{}]", axis - rank); }

Draft::Draft(Draws& draws, const Bounds& bounds, Format format)
    : specimen_{.format = format,
                .arithmetic = bounds.arithmetic,
                .steps = std::max<int64_t>(bounds.steps, 1),
                .shows_steps = bounds.steps > 0},
      bounds_(bounds),
      draws_(&draws) {}

void Draft::has_state() {
  if (specimen_.shows_steps || bounds_.steps_with_state == 0) return;
  specimen_.shows_steps = true;
  specimen_.steps = draws().number("runs", 1, bounds_.steps_with_state, Aspect::kSize,
                                   [&](Random&) { return bounds_.steps_with_state; });
}

Shape Draft::any_shape(int64_t lowest_rank, int64_t highest_rank, int long_rows_in_100) {
  const int64_t rank =
      draws().number("rank", lowest_rank, highest_rank, Aspect::kSize,
                     [&](Random& random) { return with_odds(random, {1, 4, 8, 6, 9, 1, 1}); });
  std::vector<std::string> names(rank);
  for (int64_t axis = 0; axis < rank; ++axis) names[axis] = dim_name(axis, rank);
  return draws().sizes(names, long_rows_in_100);
}

Shape Draft::image_shape(int axes) {
  std::vector<std::string> names = {"depth", "height", "width", "channels"};
  names.erase(names.begin(), names.end() - axes - 1);
  Shape shape = {draws().batch()};
  if (!is_graph) {
    std::ranges::copy(draws().sizes(names), std::back_inserter(shape));
    return shape;
  }
  for (const std::string& name : names)
    shape.push_back(draws().number(name, 1, 12, Aspect::kSize,
                                   [](Random& random) { return random.between(1, 12); }));
  return shape;
}

Shape Draft::broadcast_of(Shape shape, const std::string& operand) {
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    const std::string name = operand + " " + dim_name(axis, std::ssize(shape));
    if (shape[axis] > 1 && draws().flag(fmt::format("{0} whole|{0} broadcast", name), 3))
      shape[axis] = 1;
  }
  return shape;
}

std::array<Shape, 2> Draft::broadcasting_shapes(int64_t highest_rank) {
  const Shape whole = any_shape(specimen_.is_tosa() ? 0 : 1, highest_rank);
  std::array<Shape, 2> shapes = {whole, whole};
  const bool is_plain = draws().stream("same shapes").one_in(3);
  for (int64_t axis = 0; axis < std::ssize(whole); ++axis) {
    if (whole[axis] == 1) continue;
    const std::string labels =
        fmt::format("{0} in both inputs|{0} broadcast in input 1|{0} broadcast in input 0",
                    dim_name(axis, std::ssize(whole)));
    const int choice = draws().choose(labels, {2, is_plain ? 0 : 1, is_plain ? 0 : 1});
    if (choice > 0) shapes[2 - choice][axis] = 1;
  }
  return shapes;
}

Shape Draft::reshaped(const Shape& shape, int64_t highest_rank) {
  int64_t left = graph::element_count(shape);
  if (is_graph) return {shape[0], 1, 1, left / shape[0]};
  Shape result(draws().between("new rank", 1, highest_rank), 1);
  Random random = draws().stream("factors");
  for (int64_t factor = 2; left > 1; factor = factor < 64 ? factor + 1 : left) {
    for (; left % factor == 0; left /= factor)
      result[random.between(0, std::ssize(result) - 1)] *= factor;
  }
  return result;
}

Shape Draft::permutation(int64_t rank) {
  Shape order(rank);
  std::iota(order.begin(), order.end(), 0);
  // Each axis is moved to the left, so that all 0 is the identity.
  for (int64_t axis = 1; axis < rank; ++axis) {
    const int64_t places = draws().between(dim_name(axis, rank) + " moves left by", 0, axis);
    std::rotate(order.begin() + axis - places, order.begin() + axis, order.begin() + axis + 1);
  }
  return order;
}

Part Draft::part_of(const Shape& shape) {
  Part part;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    const std::string name = dim_name(axis, std::ssize(shape));
    const int64_t start =
        part.start.emplace_back(draws().seldom("cut before " + name, 0, shape[axis] - 1, 2));
    part.size.push_back(shape[axis] - start -
                        draws().seldom("cut after " + name, 0, shape[axis] - start - 1, 2));
  }
  return part;
}

Shape Draft::multiples(int64_t rank) {
  Shape counts(rank);
  for (int64_t axis = 0; axis < rank; ++axis)
    counts[axis] = draws().skewed("copies of " + dim_name(axis, rank), 3, {3, 2, 1});
  return counts;
}

Shape Draft::padding(const Shape& shape, FunctionRef<int64_t(int64_t)> most) {
  Shape counts;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    const bool stays = is_graph && (axis == 0 || axis == 3);
    for (const char* side : {"before", "after"}) {
      const std::string name =
          fmt::format("padding {} {}", side, dim_name(axis, std::ssize(shape)));
      counts.push_back(stays ? 0
                             : draws().seldom(name, 0, std::min<int64_t>(most(shape[axis]), 3), 2));
    }
  }
  return counts;
}

int64_t Draft::channels(const std::string& name, int64_t others) {
  if (!is_graph) return draws().size(name, others);
  return draws().number(name, 1, 20, Aspect::kSize,
                        [](Random& random) { return random.between(1, 20); });
}

int64_t Draft::zero_point(const std::string& name, DType dtype) {
  if (dtype != DType::kInt8 && dtype != DType::kUint8) return 0;
  const int64_t lowest = graph::lowest_integer(dtype), highest = graph::highest_integer(dtype);
  return draws().number(
      name + " zero point", lowest, highest, Aspect::kScaling, [&](Random& random) {
        const int64_t choices[] = {lowest + 128, lowest, highest, random.between(lowest, highest)};
        return choices[with_odds(random, {3, 3, 1, 9})];
      });
}

Draft::Window Draft::window(std::string_view axis, int64_t most, bool dilates) {
  // Kernels for square filters and equal strides need the same draws on both axes.
  const bool is_square = draws().stream("square").one_in(3);
  const auto draw = [&](std::string_view name, int64_t highest, std::initializer_list<int> odds) {
    return draws().number(fmt::format("{}_{}", name, axis), 1, highest, Aspect::kAttribute,
                          [&](Random& random) {
                            Random shared = draws().stream(name);
                            return 1 + with_odds(is_square ? shared : random, odds);
                          });
  };
  Window window;
  window.filter = draw("filter", most, {28, 14, 32, 7, 8, 2, 4, 1, 2, 1, 1});
  if (!keeps_shape) window.stride = draw("stride", 8, {45, 27, 11, 11, 3, 1, 1, 1});
  if (dilates) {
    const int64_t widest = window.filter > 1 ? (most - 1) / (window.filter - 1) : 4;
    window.dilation = draw("dilation", std::min<int64_t>(widest, 4), {80, 12, 6, 2});
  }
  return window;
}

void Draft::charge_work(int64_t products) {
  expect_fit(products <= (is_float(type()) ? kMostProducts / 10 : kMostProducts), "it is too slow");
}

void Draft::charge_bytes(DType dtype, const Shape& shape) {
  bytes_ += static_cast<int64_t>(graph::byte_count(dtype, shape));
  expect_fit(bytes_ <= bounds_.most_bytes, "it needs more bytes than a case may have");
}

const Tensor& Draft::input_values(const std::string& name, DType dtype, const Shape& shape,
                                  const Domain& domain) {
  charge_bytes(dtype, shape);
  Shape all = shape;
  all.insert(all.begin(), specimen_.steps);
  return specimen_.inputs.emplace_back(draw_values(draws(), name, dtype, all, domain));
}

Tensor Draft::constant_values(const std::string& name, DType dtype, const Shape& shape,
                              const Domain& domain) {
  charge_bytes(dtype, shape);
  return draw_values(draws(), name, dtype, shape, domain);
}

Specimen Draft::finished() {
  compute_outputs(specimen_);
  expect_fit(specimen_.has_oracle, "the chosen arithmetic's build has no result for it");
  expect_fit(specimen_.bytes() <= bounds_.most_bytes, "it needs more bytes than a case may have");
  return std::move(specimen_);
}

}  // namespace assay::cases
