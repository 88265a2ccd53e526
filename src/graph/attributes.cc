#include "graph/attributes.h"

#include "base/fail.h"

namespace assay::graph {

void Attributes::set(std::string_view name, AttributeValue value) {
  for (Attribute& attribute : attributes_) {
    if (attribute.name == name) {
      attribute.value = std::move(value);
      return;
    }
  }
  attributes_.push_back({std::string(name), std::move(value)});
}

const AttributeValue* Attributes::find(std::string_view name) const {
  for (const Attribute& attribute : attributes_) {
    if (attribute.name == name) return &attribute.value;
  }
  return nullptr;
}

template <class T>
const T& Attributes::get(std::string_view name) const {
  const T* value = std::get_if<T>(find(name));
  if (value == nullptr) fail<GraphError>("attribute {} is missing or invalid", name);
  return *value;
}

bool Attributes::flag(std::string_view name) const {
  return find(name) != nullptr && integer(name) != 0;
}

int64_t Attributes::integer(std::string_view name) const { return get<int64_t>(name); }

double Attributes::real(std::string_view name) const {
  const int64_t* whole = std::get_if<int64_t>(find(name));
  return whole != nullptr ? static_cast<double>(*whole) : get<double>(name);
}

const std::string& Attributes::text(std::string_view name) const { return get<std::string>(name); }

const std::vector<int64_t>& Attributes::integers(std::string_view name) const {
  return get<std::vector<int64_t>>(name);
}

DType Attributes::dtype(std::string_view name) const { return get<DType>(name); }

}  // namespace assay::graph
