#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "graph/attributes.h"

namespace assay::formats {

/// An operator's parameters by the names that a file gives them. The getters throw GraphError on
/// one that is missing or of another kind.
class Fields {
 public:
  struct Entry {
    std::string name;
    graph::AttributeValue value;
  };

  Fields() = default;
  Fields(std::initializer_list<Entry> entries) : entries_(entries) {}

  void reserve(size_t count) { entries_.reserve(count); }
  void set(std::string_view name, graph::AttributeValue value);

  const std::vector<Entry>& all() const { return entries_; }

  /// Null if it is absent.
  const graph::AttributeValue* find(std::string_view name) const;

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

  std::vector<Entry> entries_;
};

}  // namespace assay::formats
