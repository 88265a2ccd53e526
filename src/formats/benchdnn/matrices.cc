#include "formats/benchdnn/matrices.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "formats/benchdnn/descriptor.h"
#include "formats/benchdnn/values.h"

namespace assay::formats::benchdnn {
namespace {

constexpr size_t kMostAxes = 12;

Shape parse_shape(std::string_view text) {
  Shape shape;
  for (const std::string_view size : fields(text, 'x')) {
    if (shape.emplace_back(parse_integer(size)) < 0) fail<InputError>("{} is negative", size);
  }
  if (shape.size() < 2 || shape.size() > kMostAxes) {
    fail<InputError>("a tensor must have 2 to {} axes, but {} has {}", kMostAxes, text,
                     shape.size());
  }
  return shape;
}

std::string text_of(const Shape& shape) { return fmt::to_string(fmt::join(shape, "x")); }

void expect_product(const Shape& source, const Shape& weights) {
  if (source.back() != weights.end()[-2]) {
    fail<InputError>("the source has {} columns, but the weights have {} rows", source.back(),
                     weights.end()[-2]);
  }
  // Only a grouped product has weights of a higher rank, and that is skipped.
  if (source.size() < weights.size()) return;
  if (source.size() > weights.size()) {
    fail<InputError>("the source has {} axes, but the weights have {}", source.size(),
                     weights.size());
  }
  for (size_t axis = 0; axis + 2 < source.size(); ++axis) {
    if (source[axis] != weights[axis] && source[axis] != 1 && weights[axis] != 1) {
      fail<InputError>("batch axis {} has the sizes {} and {}, of which neither is 1", axis,
                       source[axis], weights[axis]);
    }
  }
}

Matrices parse(std::string_view text) {
  std::string_view sizes = text.substr(0, text.find('n'));
  std::string name = name_in(text.substr(sizes.size()));
  if (sizes.ends_with('_')) sizes.remove_suffix(1);
  const std::vector<std::string_view> tensors = fields(sizes, ':');
  if (tensors.size() < 2 || tensors.size() > 3) fail<InputError>("the form is MxK:KxN[:MxN]");
  Matrices matrices{parse_shape(tensors[0]), parse_shape(tensors[1]), std::move(name)};
  expect_product(matrices.source, matrices.weights);
  if (tensors.size() == 3 && parse_shape(tensors[2]) != matrices.destination_shape()) {
    fail<InputError>("the product is {}, not {}", text_of(matrices.destination_shape()),
                     tensors[2]);
  }
  return matrices;
}

}  // namespace

Shape Matrices::destination_shape() const {
  Shape shape = source;
  for (size_t axis = 0; axis + 2 < shape.size(); ++axis) {
    if (shape[axis] == 1) shape[axis] = weights[axis];
  }
  shape.back() = weights.back();
  return shape;
}

double Matrices::operations() const {
  double count = 2 * static_cast<double>(products_per_output());
  for (const int64_t size : destination_shape()) count *= static_cast<double>(size);
  return count;
}

Matrices parse_matrices(std::string_view text) {
  return in_context("descriptor " + quote(text), [&] { return parse(text); });
}

std::string full_form(const Matrices& matrices) {
  return fmt::format("{}:{}:{}", text_of(matrices.source), text_of(matrices.weights),
                     text_of(matrices.destination_shape()));
}

std::string short_form(const Matrices& matrices) {
  return fmt::format("{}:{}{}{}", text_of(matrices.source), text_of(matrices.weights),
                     matrices.name.empty() ? "" : "_n", matrices.name);
}

}  // namespace assay::formats::benchdnn
