#include "formats/cmsis/read.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "base/text.h"
#include "formats/cmsis/operators.h"

namespace assay::formats::cmsis {
namespace {

// "max_pool", "MaxPool" and "maxpooling" are the same.
std::string normalized(std::string_view name) {
  std::string text = lower_case(name);
  std::erase_if(text, [](char letter) { return letter == '_' || letter == '-'; });
  for (const std::string_view ending : {"2d", "ing"}) {
    if (text.ends_with(ending)) text.erase(text.size() - ending.size());
  }
  return text;
}

template <class Kind>
const Kind* find_named(std::span<const Kind> kinds, std::string_view name) {
  const auto found = std::ranges::find_if(kinds, [&](const Kind& kind) {
    return normalized(name) == normalized(kind.name) ||
           (!kind.tflite_name.empty() && normalized(name) == normalized(kind.tflite_name));
  });
  return found == kinds.end() ? nullptr : &*found;
}

template <class Kind>
const Kind& operator_named(std::span<const Kind> kinds, std::string_view name) {
  if (const Kind* kind = find_named(kinds, name)) return *kind;
  std::vector<std::string_view> names;
  for (const Kind& kind : kinds) names.push_back(kind.name);
  fail<InputError>("there is no operator {}; there are {}", quote(name), fmt::join(names, ", "));
}

// What says most about the operator comes first.
std::vector<std::string> names_of(const TestData& data) {
  std::vector<std::string> names;
  if (data.has_macro("LAYER_TYPE")) names.push_back(data.word("LAYER_TYPE"));
  names.push_back(data.prefix());
  names.push_back(
      lower_case(std::filesystem::canonical(data.path()).parent_path().filename().string()));
  return names;
}

template <class Kind>
const Kind& recognize(std::span<const Kind> all, const TestData& data) {
  const auto first = std::find_if(all.begin(), all.end(),
                                  [&](const Kind& op) { return data.has_macro(op.macros); });
  if (first == all.end()) {
    fail<FileError>("{}: its macros are those of no operator that Assay knows", data.path());
  }
  if (first->keywords.empty()) return *first;
  for (const std::string& name : names_of(data)) {
    const auto is_named = [&](const Kind& op) {
      return std::ranges::any_of(split(op.keywords, " "), [&](std::string_view keyword) {
        return name.find(keyword) != std::string::npos;
      });
    };
    if (is_named(first[0]) != is_named(first[1])) return is_named(first[0]) ? first[0] : first[1];
  }
  fail<FileError>("{}: neither its macros nor its name say whether it is {} or {}; use --operator",
                  data.path(), first[0].name, first[1].name);
}

// The vectors state their multipliers, so only the rounding is a choice.
Options with_arithmetic_of(const TestData& data, Options options) {
  if (options.arithmetic != Arithmetic::kSingleRounding) options.arithmetic = Arithmetic::kTflm;
  if (data.has_macro("SINGLE_ROUNDING") && data.integer("SINGLE_ROUNDING", 0, 1) == 1) {
    options.arithmetic = Arithmetic::kSingleRounding;
  }
  return options;
}

template <class Builder>
Vectors restate(std::span<const VectorKind<Builder>> kinds, const TestData& data,
                std::string_view operator_name, const Options& options) {
  const auto& kind =
      operator_name.empty() ? recognize(kinds, data) : operator_named(kinds, operator_name);
  Builder folder(data, std::string(kind.tflite_name));
  kind.describe(folder);
  graph::Graph graph = in_context(
      data.path(), [&] { return folder.model.lower(with_arithmetic_of(data, options)); });
  if (folder.initial_state) graph.variables.at(0).initial = folder.initial_state;
  const bool is_half = data.dtype(kExpected) == DType::kFloat16;
  return {std::move(graph), std::move(folder.runs), std::move(folder.expected),
          is_half ? kind.float16_ceiling : kind.float32_ceiling};
}

}  // namespace

Vectors read_vectors(const std::string& path, std::string_view operator_name,
                     const Options& options) {
  const TestData data(path, options.limits);
  if (is_float(data.dtype(kExpected)))
    return restate(float_operators(), data, operator_name, options);
  return restate(integer_operators(), data, operator_name, options);
}

// Every integer operator has a float one of the same name.
void check_operator_name(std::string_view name) { operator_named(float_operators(), name); }

}  // namespace assay::formats::cmsis
