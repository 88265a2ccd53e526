#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assay/tensor.h"
#include "base/function_ref.h"
#include "formats/cmsis/headers.h"

namespace assay::formats::cmsis {

/// The macros and arrays of one folder, by their names without the prefix that all share.
///
/// CMSIS-NN's generators differ in their names, so `names` may list several with spaces between,
/// and the first that exists counts. What is missing or out of range is a FileError that names it.
class TestData {
 public:
  TestData(const std::string& path, const Limits& limits);

  const std::string& path() const { return path_; }
  /// In lower case, such as "conv_2_".
  const std::string& prefix() const { return prefix_; }

  bool has_macro(std::string_view names) const;
  std::string word(std::string_view names) const;
  std::vector<int64_t> list(std::string_view names, int64_t lowest, int64_t highest,
                            int64_t fewest) const;
  int64_t integer(std::string_view names, int64_t lowest, int64_t highest) const;
  /// A positive one.
  int64_t size(std::string_view names) const { return integer(names, 1, INT32_MAX); }
  int64_t natural(std::string_view names) const { return integer(names, 0, INT32_MAX); }
  double real(std::string_view names) const;
  /// Several sizes.
  Shape shape(std::initializer_list<std::string_view> names) const;

  /// False also if it is NULL.
  bool has_array(std::string_view names) const;
  /// Also of a pointer that is NULL.
  std::optional<DType> declared_type(std::string_view names) const;
  DType dtype(std::string_view names) const;
  int64_t length(std::string_view names) const;
  Tensor array(std::string_view names, const Shape& shape) const;
  /// The same, where an array of half the length is packed int4.
  Tensor weights(std::string_view names, const Shape& shape) const;
  std::vector<int64_t> elements(std::string_view names, int64_t count, int64_t lowest,
                                int64_t highest) const;

  /// "path:line: name" of an array.
  std::string where(std::string_view names) const { return array_named(names).where(); }

 private:
  const Definition* find(const Definitions& definitions, std::string_view names) const;
  const Definition& macro_named(std::string_view names) const;
  /// Past any aliases. Null if it is NULL.
  const Definition* resolve(const Definition& pointer) const;
  const Definition& array_named(std::string_view names) const;
  /// Checks their number against the declared one, and against `count` if there is one.
  template <class Number>
  int64_t visit(const Definition& array, std::optional<int64_t> count,
                FunctionRef<void(int64_t index, Number)> take) const;

  std::string path_;
  Headers headers_;
  std::string prefix_;
};

/// The names of the expected output. A folder of activation functions has one for each.
inline constexpr std::string_view kExpected =
    "output_ref output output_ref_data output_ref_sigmoid output_ref_tanh output_ref_hardswish "
    "output_ref_leaky_relu";

}  // namespace assay::formats::cmsis
