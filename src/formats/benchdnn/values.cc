#include "formats/benchdnn/values.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"

namespace assay::formats::benchdnn {
namespace {

template <class Number>
Number parse_number(std::string_view text, std::string_view kind) {
  const std::optional<Number> value = number_in<Number>(text);
  if (!value || !(std::abs(static_cast<double>(*value)) <= std::numeric_limits<float>::max())) {
    fail<InputError>("{} is not {} of 32 bits", quote(text), kind);
  }
  return *value;
}

}  // namespace

int64_t parse_integer(std::string_view text) { return parse_number<int32_t>(text, "an integer"); }

double parse_real(std::string_view text) {
  // C's suffix, as in "1.f", is common in oneDNN's own files.
  if (text.ends_with('f')) text.remove_suffix(1);
  return static_cast<float>(parse_number<double>(text, "a finite number"));
}

DType parse_type(std::string_view text) {
  constexpr DType kTypes[] = {DType::kFloat32, DType::kFloat16, DType::kBFloat16,
                              DType::kInt8,    DType::kUint8,   DType::kInt32};
  if (is_one_of(text, "f64 s64 s4 u4 u2 f8_e5m2 f8_e4m3 f4_e2m1 f4_e3m0 e8m0")) {
    fail<UnsupportedError>("type {} is not supported", text);
  }
  return kTypes[parse_choice(text, "f32 f16 bf16 s8 u8 s32")];
}

bool is_one_of(std::string_view word, std::string_view choices) {
  return lists(choices, lower_case(word));
}

int parse_choice(std::string_view word, std::string_view choices) {
  const std::vector<std::string_view> known = split(choices, " ");
  const auto found = std::find(known.begin(), known.end(), lower_case(word));
  if (found == known.end()) {
    fail<InputError>("{} is not one of {}", quote(word), fmt::join(known, ", "));
  }
  return static_cast<int>(found - known.begin());
}

std::vector<std::string_view> fields(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

}  // namespace assay::formats::benchdnn
