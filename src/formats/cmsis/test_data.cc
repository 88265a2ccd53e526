#include "formats/cmsis/test_data.h"

#include <algorithm>

#include "base/fail.h"
#include "base/sizes.h"
#include "base/text.h"
#include "formats/cmsis/expression.h"
#include "formats/tensors/packing.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::formats::cmsis {
namespace {

// Every folder has an expected output, so what comes before that name is the prefix.
std::string prefix_of(const Definitions& arrays, const std::string& path) {
  std::optional<std::string> prefix;
  for (const auto& [name, array] : arrays) {
    for (const std::string_view ending : split(kExpected, " ")) {
      if (name.ends_with(ending) && (!prefix || name.size() - ending.size() < prefix->size())) {
        prefix = name.substr(0, name.size() - ending.size());
      }
    }
  }
  if (!prefix) fail<FileError>("{}: it includes no array named ..._output_ref or ..._output", path);
  return *prefix;
}

std::string_view first_of(std::string_view names) { return names.substr(0, names.find(' ')); }

void expect_range(const Definition& owner, std::span<const int64_t> values, int64_t lowest,
                  int64_t highest) {
  for (const int64_t value : values) {
    if (value < lowest || value > highest) {
      fail<FileError>("{} must lie from {} to {}, but has {}", owner.where(), lowest, highest,
                      value);
    }
  }
}

}  // namespace

TestData::TestData(const std::string& path, const Limits& limits)
    : path_(path),
      headers_(read_headers(path, limits)),
      prefix_(prefix_of(headers_.arrays, path)) {}

const Definition* TestData::find(const Definitions& definitions, std::string_view names) const {
  for (const std::string_view name : split(names, " ")) {
    const auto found = definitions.find(prefix_ + lower_case(name));
    if (found != definitions.end()) return &found->second;
  }
  return nullptr;
}

const Definition& TestData::macro_named(std::string_view names) const {
  if (const Definition* macro = find(headers_.macros, names)) return *macro;
  const std::string name = macro_case(prefix_ + std::string(first_of(names)));
  const auto next = headers_.macros.lower_bound(prefix_);
  if (next == headers_.macros.end()) fail<FileError>("{}:1: the macro {} is missing", path_, name);
  fail<FileError>("{}:{}: the macro {} is missing from among these", next->second.path,
                  next->second.line, name);
}

bool TestData::has_macro(std::string_view names) const {
  return find(headers_.macros, names) != nullptr;
}

std::string TestData::word(std::string_view names) const {
  const Definition& macro = macro_named(names);
  if (macro.word().empty()) fail<FileError>("{} must be one word", macro.where());
  return macro.word();
}

std::vector<int64_t> TestData::list(std::string_view names, int64_t lowest, int64_t highest,
                                    int64_t fewest) const {
  const Definition& macro = macro_named(names);
  std::vector<int64_t> values = evaluate<int64_t>(macro.value, macro, headers_.macros);
  if (std::ssize(values) < fewest) {
    fail<FileError>("{} must have {} values, but has {}", macro.where(), fewest, values.size());
  }
  values.resize(fewest);
  expect_range(macro, values, lowest, highest);
  return values;
}

int64_t TestData::integer(std::string_view names, int64_t lowest, int64_t highest) const {
  return list(names, lowest, highest, 1).front();
}

double TestData::real(std::string_view names) const {
  const Definition& macro = macro_named(names);
  const std::vector<double> values = evaluate<double>(macro.value, macro, headers_.macros);
  if (values.size() != 1) fail<FileError>("{} must be one number", macro.where());
  return values[0];
}

Shape TestData::shape(std::initializer_list<std::string_view> names) const {
  Shape shape;
  for (const std::string_view name : names) shape.push_back(size(name));
  return shape;
}

const Definition* TestData::resolve(const Definition& pointer) const {
  const Definition* array = &pointer;
  for (size_t hops = 0; !array->word().empty(); ++hops) {
    const std::string target = array->word();
    if (target == "null" || target == "nullptr" || target == "0") return nullptr;
    const auto found = headers_.arrays.find(target);
    if (found == headers_.arrays.end() || hops == headers_.arrays.size()) {
      fail<FileError>("{} stands for {}, which is no array", array->where(), quote(target));
    }
    array = &found->second;
  }
  return array;
}

bool TestData::has_array(std::string_view names) const {
  const Definition* pointer = find(headers_.arrays, names);
  return pointer != nullptr && resolve(*pointer) != nullptr;
}

const Definition& TestData::array_named(std::string_view names) const {
  const Definition* pointer = find(headers_.arrays, names);
  if (pointer == nullptr) {
    fail<FileError>("{}:1: no header that it includes has the array {}{}", path_, prefix_,
                    first_of(names));
  }
  const Definition* array = resolve(*pointer);
  if (array == nullptr) fail<FileError>("{} must not be NULL", pointer->where());
  if (!array->dtype)
    fail<FileError>("{} must be int8_t, int16_t, int32_t, int64_t, float16_t or float32_t",
                    array->where());
  return *array;
}

template <class Number>
int64_t TestData::visit(const Definition& array, std::optional<int64_t> count,
                        FunctionRef<void(int64_t, Number)> take) const {
  int64_t found = 0;
  evaluate<Number>(array.value, array, headers_.macros, [&](Number value) {
    if (found < count) take(found, value);
    ++found;
  });
  double declared = 1;
  for (const Source& size : array.sizes)
    evaluate<int64_t>(size, array, headers_.macros,
                      [&](int64_t n) { declared *= static_cast<double>(n); });
  if (!array.sizes.empty() && declared != static_cast<double>(found))
    fail<FileError>("{} is declared with {:.0f} values, but has {}", array.where(), declared,
                    found);
  if (count && found != *count)
    fail<FileError>("{} has {} values, but the macros call for {}", array.where(), found, *count);
  return found;
}

std::optional<DType> TestData::declared_type(std::string_view names) const {
  const Definition* pointer = find(headers_.arrays, names);
  return pointer == nullptr ? std::nullopt : pointer->dtype;
}

DType TestData::dtype(std::string_view names) const { return *array_named(names).dtype; }

int64_t TestData::length(std::string_view names) const {
  return visit<int64_t>(array_named(names), std::nullopt, [](int64_t, int64_t) {});
}

std::vector<int64_t> TestData::elements(std::string_view names, int64_t count, int64_t lowest,
                                        int64_t highest) const {
  const Definition& array = array_named(names);
  std::vector<int64_t> values;
  visit<int64_t>(array, count, [&](int64_t, int64_t value) { values.push_back(value); });
  expect_range(array, values, lowest, highest);
  return values;
}

Tensor TestData::array(std::string_view names, const Shape& shape) const {
  const DType type = graph::as_signed(dtype(names));
  const Definition& definition = array_named(names);
  const int64_t count = graph::element_count(shape);
  // Too short a text is refused before the macros' size is allocated.
  if (count > std::ssize(definition.value.text))
    visit<double>(definition, count, [](int64_t, double) {});
  Tensor tensor(type, shape);
  std::byte* data = tensor.bytes().data();
  if (is_float(type)) {
    visit<double>(definition, count,
                  [&](int64_t i, double value) { graph::store_real(type, data, i, value); });
    return tensor;
  }
  // As in C, a value may be given by its bits: 0xFF is -1.
  const int64_t lowest = graph::lowest_integer(type);
  const int64_t highest = type == DType::kInt64 ? INT64_MAX : 2 * graph::highest_integer(type) + 1;
  visit<int64_t>(definition, count, [&](int64_t i, int64_t value) {
    expect_range(definition, {&value, 1}, lowest, highest);
    graph::store_integer(type, data, i, value);
  });
  return tensor;
}

Tensor TestData::weights(std::string_view names, const Shape& shape) const {
  const int64_t count = graph::element_count(shape), packed = divide_up(count, 2);
  const bool says_int4 = has_macro("W_TYPE") && word("W_TYPE") == "int4";
  if (size_of(dtype(names)) != 1 || (!says_int4 && (packed == count || length(names) != packed))) {
    return array(names, shape);
  }
  const Bytes elements =
      unpack(DType::kInt4, count, Bytes::copy_of(array(names, {packed}).bytes()));
  return Tensor({DType::kInt4, shape, elements.data()});
}

}  // namespace assay::formats::cmsis
