#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "assay/dtype.h"

namespace assay::graph {

/// Booleans are integers, and an enumerator is its name in TOSA's schema ("DOUBLE_ROUND").
using AttributeValue = std::variant<int64_t, double, std::string, std::vector<int64_t>, DType>;

struct Attribute {
  std::string name;
  AttributeValue value;
};

/// A node's attributes, by the specification's names. The getters throw GraphError on one that is
/// missing or of another kind.
class Attributes {
 public:
  Attributes() = default;
  Attributes(std::initializer_list<Attribute> attributes) : attributes_(attributes) {}

  void set(std::string_view name, AttributeValue value);

  /// Null if it is absent.
  const AttributeValue* find(std::string_view name) const;

  /// False if it is absent.
  bool flag(std::string_view name) const;
  int64_t integer(std::string_view name) const;
  /// Takes an integer too.
  double real(std::string_view name) const;
  const std::string& text(std::string_view name) const;
  const std::vector<int64_t>& integers(std::string_view name) const;
  DType dtype(std::string_view name) const;

 private:
  template <class T>
  const T& get(std::string_view name) const;

  std::vector<Attribute> attributes_;
};

}  // namespace assay::graph
