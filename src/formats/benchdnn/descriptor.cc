#include "formats/benchdnn/descriptor.h"

#include <algorithm>
#include <map>
#include <optional>

#include "base/fail.h"
#include "base/sizes.h"
#include "base/text.h"
#include "formats/benchdnn/values.h"
#include "graph/tensor_type.h"

namespace assay::formats::benchdnn {
namespace {

constexpr std::string_view kAxisLetters = "dhw";
constexpr std::string_view kKeys =
    "g mb ic oc id ih iw od oh ow kd kh kw sd sh sw pd ph pw dd dh dw";

// The numbers that a descriptor states, by their keys.
class Numbers {
 public:
  // Takes them off the front of `text`, up to the name.
  explicit Numbers(std::string_view& text) {
    static const std::vector<std::string_view> keys = split(kKeys, " ");
    while (!text.empty() && text.front() != 'n') {
      if (text.front() == '_') {
        text.remove_prefix(1);
        continue;
      }
      const auto key = std::find_if(keys.begin(), keys.end(), [&](std::string_view known) {
        return text.starts_with(known);
      });
      if (key == keys.end()) fail<InputError>("no setting starts {}", quote(text));
      text.remove_prefix(key->size());
      const std::string_view digits = text.substr(0, text.find_first_not_of("-0123456789"));
      if (digits.empty()) fail<InputError>("{} has no number", *key);
      const int64_t value = parse_integer(digits);
      if (value < 0 && key->front() != 'p') fail<InputError>("{} must not be negative", *key);
      numbers_[std::string(*key)] = value;
      text.remove_prefix(digits.size());
    }
  }

  std::optional<int64_t> find(const std::string& key) const {
    const auto found = numbers_.find(key);
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
  }

  int64_t positive(const std::string& key, int64_t fallback = 0) const {
    const int64_t value = find(key).value_or(fallback);
    if (value < 1) fail<InputError>("{} must be given, and at least 1", key);
    return value;
  }

 private:
  std::map<std::string, int64_t> numbers_;
};

// Nothing if all of its numbers have their defaults. Divisions truncate, as benchdnn's do.
std::optional<Axis> deduce_axis(const Numbers& numbers, char letter, bool is_transposed) {
  const auto key = [&](char prefix) { return std::string{prefix, letter}; };
  const auto number = [&](char prefix) { return numbers.find(key(prefix)).value_or(0); };
  Axis axis{number('i'), number('o'), number('k'), numbers.positive(key('s'), 1),
            number('p'), number('d')};
  if (axis == Axis{}) return std::nullopt;
  numbers.positive(key('i'));
  numbers.positive(key('k'));
  if (is_transposed) std::swap(axis.input, axis.output);
  if (axis.input == 0) {
    axis.input = axis.padding_after() - axis.padding;
    if (axis.input < 1) {
      fail<InputError>("{} would be {}: the padding cuts off all of it", key('o'), axis.input);
    }
    if (axis.input > INT32_MAX)
      fail<InputError>("{} would be {}, which is too large", key('o'), axis.input);
  } else if (axis.output == 0) {
    axis.output = (axis.input - axis.extent() + 2 * axis.padding) / axis.stride + 1;
    if (axis.output < 1) {
      fail<InputError>("{} would be {}: the kernel spans {}, and the padded input only {}",
                       key('o'), axis.output, axis.extent(), axis.input + 2 * axis.padding);
    }
  } else if (!numbers.find(key('p'))) {
    axis.padding = axis.padding_after() / 2;
  }
  return axis;
}

std::vector<Axis> deduce_axes(const Numbers& numbers, bool is_transposed) {
  const std::optional<Axis> depth = deduce_axis(numbers, 'd', is_transposed);
  const std::optional<Axis> height = deduce_axis(numbers, 'h', is_transposed);
  const std::optional<Axis> width = deduce_axis(numbers, 'w', is_transposed);
  if (depth) {
    if (height.has_value() != width.has_value()) {
      fail<InputError>("with a depth, give both height and width, or neither");
    }
    return {*depth, height.value_or(*depth), width.value_or(*depth)};
  }
  if (height) return {*height, width.value_or(*height)};
  if (width) return {*width};
  fail<InputError>("it has no spatial size; give iw and kw, or ih and kh, or id and kd");
}

Descriptor parse(std::string_view text, bool is_transposed) {
  const Numbers numbers(text);
  Descriptor descriptor{.groups = numbers.positive("g", 1),
                        .has_groups = numbers.find("g").has_value(),
                        .batch = numbers.find("mb").value_or(Descriptor().batch),
                        .input_channels = numbers.positive("ic"),
                        .output_channels = numbers.positive("oc"),
                        .axes = deduce_axes(numbers, is_transposed),
                        .name = name_in(text),
                        .is_transposed = is_transposed};
  if (descriptor.input_channels % descriptor.groups != 0 ||
      descriptor.output_channels % descriptor.groups != 0) {
    fail<InputError>("g{} must divide both ic{} and oc{}", descriptor.groups,
                     descriptor.input_channels, descriptor.output_channels);
  }
  return descriptor;
}

int64_t Axis::* source_size(const Descriptor& descriptor) {
  return descriptor.is_transposed ? &Axis::output : &Axis::input;
}

int64_t Axis::* destination_size(const Descriptor& descriptor) {
  return descriptor.is_transposed ? &Axis::input : &Axis::output;
}

Shape shape_of(int64_t first, const std::vector<Axis>& axes, int64_t Axis::* size, int64_t last) {
  Shape shape = {first};
  for (const Axis& axis : axes) shape.push_back(axis.*size);
  shape.push_back(last);
  return shape;
}

std::string format(const Descriptor& descriptor, bool full) {
  const std::vector<Axis>& axes = descriptor.axes;
  const bool alike = std::equal(axes.begin() + 1, axes.end(), axes.begin());
  const auto spatial = [&](char prefix, int64_t Axis::* number, std::optional<int64_t> usual = {}) {
    const auto is_usual = [&](const Axis& axis) { return axis.*number == usual; };
    std::string text;
    if (!full && std::all_of(axes.begin(), axes.end(), is_usual)) return text;
    for (size_t i = 0; i < (alike && !full ? 1 : axes.size()); ++i) {
      text += fmt::format("{}{}{}", prefix, kAxisLetters[3 - axes.size() + i], axes[i].*number);
    }
    return text;
  };
  std::string text;
  if (full || descriptor.has_groups) text += fmt::format("g{}", descriptor.groups);
  if (full || descriptor.batch != Descriptor().batch) text += fmt::format("mb{}", descriptor.batch);
  text +=
      fmt::format("ic{}{}oc{}{}", descriptor.input_channels, spatial('i', source_size(descriptor)),
                  descriptor.output_channels, spatial('o', destination_size(descriptor)));
  return text + spatial('k', &Axis::kernel) + spatial('s', &Axis::stride, 1) +
         spatial('p', &Axis::padding) + spatial('d', &Axis::gap, 0);
}

}  // namespace

Shape Descriptor::source_shape() const {
  return shape_of(batch, axes, source_size(*this), input_channels);
}

Shape Descriptor::weight_shape() const {
  return shape_of(output_channels, axes, &Axis::kernel, input_channels / groups);
}

Shape Descriptor::destination_shape() const {
  return shape_of(batch, axes, destination_size(*this), output_channels);
}

int64_t Descriptor::products_per_output() const {
  return graph::element_count(weight_shape()) / output_channels;
}

double Descriptor::operations() const {
  const int64_t channel_pairs = output_channels * (input_channels / groups);
  double count = 2 * static_cast<double>(batch) * static_cast<double>(channel_pairs);
  for (const Axis& axis : axes) {
    int64_t products = 0;
    for (int64_t tap = 0; tap < axis.kernel; ++tap) {
      const int64_t start = tap * axis.dilation() - axis.padding;
      const auto outputs_below = [&](int64_t position) {
        return std::min(divide_up(std::max<int64_t>(position - start, 0), axis.stride),
                        axis.output);
      };
      products += outputs_below(axis.input) - outputs_below(0);
    }
    count *= static_cast<double>(products);
  }
  return count;
}

Descriptor parse_descriptor(std::string_view text, bool is_transposed) {
  return in_context("descriptor " + quote(text), [&] { return parse(text, is_transposed); });
}

std::string name_in(std::string_view text) {
  if (!text.empty()) text.remove_prefix(1);
  if (text.size() >= 2 && text.front() == '"' && text.back() == '"') {
    text = text.substr(1, text.size() - 2);
  }
  return std::string(text);
}

std::string full_form(const Descriptor& descriptor) { return format(descriptor, true); }

std::string short_form(const Descriptor& descriptor) {
  const std::string numbers = format(descriptor, false);
  return descriptor.name.empty() ? numbers : numbers + "n" + descriptor.name;
}

}  // namespace assay::formats::benchdnn
