#include "assay/dtype.h"

#include <array>

namespace assay {
namespace {

struct Traits {
  std::string_view name;
  int bits;
  size_t size;
};

// In the order of DType.
constexpr auto kTraits = std::to_array<Traits>({
    {"bool", 1, 1},          {"int4", 4, 1},          {"int8", 8, 1},
    {"int16", 16, 2},        {"int32", 32, 4},        {"int48", 48, 8},
    {"int64", 64, 8},        {"uint8", 8, 1},         {"uint16", 16, 2},
    {"uint32", 32, 4},       {"uint64", 64, 8},       {"float16", 16, 2},
    {"bfloat16", 16, 2},     {"float32", 32, 4},      {"float64", 64, 8},
    {"float8_e4m3fn", 8, 1}, {"float8_e5m2", 8, 1},   {"float8_e8m0fnu", 8, 1},
    {"float6_e2m3fn", 6, 1}, {"float6_e3m2fn", 6, 1}, {"float4_e2m1fn", 4, 1},
    {"mxint8", 8, 1},        {"shape", 64, 8},
});
static_assert(kTraits.size() == static_cast<size_t>(DType::kShape) + 1);

const Traits& traits(DType dtype) { return kTraits[static_cast<size_t>(dtype)]; }

}  // namespace

std::string_view name_of(DType dtype) { return traits(dtype).name; }

std::optional<DType> dtype_named(std::string_view name) {
  for (size_t i = 0; i < kTraits.size(); ++i) {
    if (kTraits[i].name == name) return static_cast<DType>(i);
  }
  return std::nullopt;
}

size_t size_of(DType dtype) { return traits(dtype).size; }

int bits_of(DType dtype) { return traits(dtype).bits; }

bool is_float(DType dtype) { return dtype >= DType::kFloat16 && dtype <= DType::kMxInt8; }

}  // namespace assay
