#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "assay/dtype.h"

namespace assay::graph {

/// Booleans are integers, and an enumerator is its name in TOSA's schema ("DOUBLE_ROUND").
using AttributeValue = std::variant<int64_t, double, std::string, std::vector<int64_t>, DType>;

/// What an attribute is called and what it holds. ops/attributes.h has them all.
struct AttributeKey {
  enum class Kind { kFlag, kInteger, kNumber, kText, kIntegers, kType, kChoice };

  std::string_view name;
  Kind kind;
  /// The names of a choice's enumerators, in their order.
  std::span<const std::string_view> choices;
};

/// A key whose attribute reads as a `T`.
template <class T>
struct Key : AttributeKey {
  constexpr explicit Key(std::string_view name, std::span<const std::string_view> choices = {})
      : AttributeKey{name, kind_of(), choices} {}

  static constexpr Kind kind_of() {
    if (std::is_same_v<T, bool>) return Kind::kFlag;
    if (std::is_same_v<T, int64_t>) return Kind::kInteger;
    if (std::is_same_v<T, double>) return Kind::kNumber;
    if (std::is_same_v<T, std::string>) return Kind::kText;
    if (std::is_same_v<T, DType>) return Kind::kType;
    return std::is_enum_v<T> ? Kind::kChoice : Kind::kIntegers;
  }
};

template <class T>
concept Choice = Key<T>::kind_of() == AttributeKey::Kind::kChoice;

struct Attribute {
  Attribute(const AttributeKey& key, AttributeValue value)
      : name(key.name), value(std::move(value)) {}
  template <Choice T>
  Attribute(const Key<T>& key, T choice)
      : Attribute(key, std::string(key.choices[static_cast<size_t>(choice)])) {}

  std::string_view name;
  AttributeValue value;
};

/// A node's attributes. The getters throw GraphError on one that is missing or of another kind,
/// which no checked node has among those that its operator declares.
class Attributes {
 public:
  Attributes() = default;
  Attributes(std::initializer_list<Attribute> attributes) : attributes_(attributes) {}

  void set(const AttributeKey& key, AttributeValue value) { set({key, std::move(value)}); }
  template <Choice T>
  void set(const Key<T>& key, T choice) {
    set({key, choice});
  }

  void reserve(size_t count) { attributes_.reserve(count); }

  std::span<const Attribute> all() const { return attributes_; }

  /// Null if it is absent.
  const AttributeValue* find(const AttributeKey& key) const;

  /// Throws unless `get` would succeed.
  void expect_valid(const AttributeKey& key) const;

  /// False if it is absent.
  bool get(const Key<bool>& key) const { return find(key) != nullptr && stored<int64_t>(key) != 0; }
  /// Takes an integer too.
  double get(const Key<double>& key) const { return number(key); }
  template <Choice T>
  T get(const Key<T>& key) const {
    return static_cast<T>(choice(key));
  }
  template <class T>
    requires(!Choice<T>)
  const T& get(const Key<T>& key) const {
    return stored<T>(key);
  }

 private:
  void set(Attribute attribute);
  double number(const AttributeKey& key) const;
  size_t choice(const AttributeKey& key) const;
  [[noreturn]] static void throw_invalid(const AttributeKey& key);

  template <class T>
  const T& stored(const AttributeKey& key) const {
    const T* value = std::get_if<T>(find(key));
    if (value == nullptr) throw_invalid(key);
    return *value;
  }

  std::vector<Attribute> attributes_;
};

}  // namespace assay::graph
