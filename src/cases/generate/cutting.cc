#include "cases/generate/cutting.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "cases/generate/generator.h"
#include "graph/elements.h"
#include "graph/fit.h"

namespace assay::cases {
namespace {

// In more layers than this, too many sizes would have to change together.
constexpr int64_t kMostCroppedLayers = 4;

Tensor cropped(const TensorView& tensor, const Part& part) {
  Tensor result(tensor.dtype, part.size);
  const auto element = static_cast<int64_t>(size_of(tensor.dtype));
  const int64_t row = part.size.empty() ? 1 : part.size.back();
  for (int64_t i = 0; i < result.size(); i += row) {
    const Shape place = graph::coordinates(part.size, i);
    int64_t source = 0;
    for (size_t axis = 0; axis < place.size(); ++axis)
      source = source * tensor.shape[axis] + part.start[axis] + place[axis];
    std::copy_n(static_cast<const std::byte*>(tensor.data) + source * element, row * element,
                result.bytes().data() + i * element);
  }
  return result;
}

// What is not quantized may be an index or a divisor, and so stays within what was seen.
Domain domain_like(const Tensor& seen, bool is_quantized, double zero) {
  if (is_quantized || seen.dtype() == DType::kBool)
    return Domain::of(seen.dtype(), static_cast<int64_t>(zero));
  Domain domain{INFINITY, -INFINITY};
  for (int64_t i = 0; i < seen.size(); ++i) {
    const double value = graph::load_real(seen.dtype(), seen.bytes().data(), i);
    if (std::isfinite(value))
      domain = {std::min(domain.lowest, value), std::max(domain.highest, value)};
  }
  return domain.lowest <= domain.highest ? domain : Domain();
}

}  // namespace

Cutting::Cutting(const Original& original, int64_t first, int64_t count, Draws& draws,
                 const std::optional<Bounds>& fresh)
    : original_(original), draws_(draws), fresh_(fresh) {
  const Specimen& whole = original.whole();
  first_ = first + draws.kept("layers left out in front", 0, count - 1, Aspect::kLayers, false);
  end_ = first_ + draws.kept("layers", first + count - first_, 1, Aspect::kLayers, false);
  crops_ = end_ - first_ <= kMostCroppedLayers;
  result_ = {.format = whole.format,
             .arithmetic = whole.arithmetic,
             .shows_steps = whole.shows_steps,
             .seed = whole.seed,
             .index = whole.index};
  result_.steps = draws.kept("runs", whole.steps, 1, Aspect::kSize);
  if (!fresh) return;
  result_.steps = std::max<int64_t>(fresh->steps, 1);
  result_.shows_steps = fresh->steps > 0;
}

Specimen Cutting::finish(decltype(Specimen::model) model) {
  result_.model = std::move(model);
  compute_outputs(result_, false);
  expect_fit(result_.has_oracle || !original_.whole().has_oracle,
             "the arithmetic's build has no result for it");
  result_.op = operators_of(result_);
  result_.type = name_of(original_.dtype_of(original_.layers()[first_]));
  result_.layers = 1 + std::ranges::count(result_.op, '+');
  return std::move(result_);
}

std::vector<int> Cutting::outputs() const {
  const std::vector<Original::Layer>& layers = original_.layers();
  std::set<int> wanted(original_.outputs().begin(), original_.outputs().end());
  for (size_t later = end_; later < layers.size(); ++later)
    wanted.insert(layers[later].inputs.begin(), layers[later].inputs.end());
  if (first_ == 0 && end_ == std::ssize(layers)) return original_.outputs();
  std::vector<int> found;
  for (int64_t i = first_; i < end_; ++i) {
    for (const int output : layers[i].outputs) {
      if (original_.values().contains(output) && (i == end_ - 1 || wanted.contains(output)))
        found.push_back(output);
    }
  }
  expect_fit(!found.empty(), "it has no result");
  return found;
}

std::string Cutting::role(int64_t layer, size_t operand) const {
  return fmt::format("{}operand {}",
                     end_ - first_ > 1 ? fmt::format("layer {} ", layer - first_) : "", operand);
}

Part Cutting::part_of(const std::string& name, const Shape& shape, bool is_image) {
  constexpr const char* kAxes[] = {"batch", "height", "width", "channels"};
  Part part{Shape(shape.size()), shape};
  for (int64_t axis = 0; crops_ && axis < std::ssize(shape); ++axis) {
    if (shape[axis] < 2) continue;
    const std::string dim = is_image && shape.size() == 4
                                ? kAxes[axis]
                                : name + " " + dim_name(axis, std::ssize(shape));
    const int64_t end = draws_.kept(dim, shape[axis], 1, Aspect::kSize);
    part.start[axis] = draws_.kept(dim + " start", 0, end - 1, Aspect::kSize, false);
    part.size[axis] = end - part.start[axis];
  }
  return part;
}

Shape Cutting::add_input(int tensor, const std::string& name, bool is_quantized, double zero) {
  const Tensor& seen = original_.values().at(tensor);
  Part part = part_of(name, {seen.shape().begin() + 1, seen.shape().end()}, result_.inputs.empty());
  Shape shape = part.size;
  part.start.insert(part.start.begin(), 0);
  part.size.insert(part.size.begin(), result_.steps);
  if (fresh_) {
    result_.inputs.push_back(
        draw_values(draws_, name, seen.dtype(), part.size, domain_like(seen, is_quantized, zero)));
  } else {
    blank_ends(draws_, name, result_.inputs.emplace_back(cropped(seen, part)), zero);
  }
  return shape;
}

Tensor Cutting::constant(const std::string& name, const TensorView& values, const Part& part,
                         bool is_sizes) {
  Tensor tensor = cropped(values, part);
  if (!crops_) return tensor;
  if (!is_sizes) blank_ends(draws_, name, tensor, 0);
  for (int64_t i = 0; is_sizes && i < tensor.size(); ++i) {
    const int64_t value = graph::load_integer(tensor.dtype(), tensor.bytes().data(), i);
    graph::store_integer(tensor.dtype(), tensor.bytes().data(), i,
                         draws_.kept(fmt::format("{}[{}]", name, i), value,
                                     std::min<int64_t>(value, 1), Aspect::kSize, false));
  }
  return tensor;
}

}  // namespace assay::cases
