#include "formats/flat/fields.h"

#include "base/fail.h"

namespace assay::formats {

using graph::AttributeValue;

void Fields::set(std::string_view name, AttributeValue value) {
  for (Entry& entry : entries_) {
    if (entry.name == name) {
      entry.value = std::move(value);
      return;
    }
  }
  entries_.push_back({std::string(name), std::move(value)});
}

const AttributeValue* Fields::find(std::string_view name) const {
  for (const Entry& entry : entries_) {
    if (entry.name == name) return &entry.value;
  }
  return nullptr;
}

template <class T>
const T& Fields::get(std::string_view name) const {
  const T* value = std::get_if<T>(find(name));
  if (value == nullptr) fail<GraphError>("attribute {} is missing or invalid", name);
  return *value;
}

bool Fields::flag(std::string_view name) const {
  return find(name) != nullptr && integer(name) != 0;
}

int64_t Fields::integer(std::string_view name) const { return get<int64_t>(name); }

double Fields::real(std::string_view name) const {
  const int64_t* whole = std::get_if<int64_t>(find(name));
  return whole != nullptr ? static_cast<double>(*whole) : get<double>(name);
}

const std::string& Fields::text(std::string_view name) const { return get<std::string>(name); }

const std::vector<int64_t>& Fields::integers(std::string_view name) const {
  return get<std::vector<int64_t>>(name);
}

DType Fields::dtype(std::string_view name) const { return get<DType>(name); }

}  // namespace assay::formats
