#include "graph/attributes.h"

#include <fmt/ranges.h>

#include "base/fail.h"
#include "base/text.h"

namespace assay::graph {

void Attributes::set(Attribute attribute) {
  const auto found = std::ranges::find(attributes_, attribute.name, &Attribute::name);
  if (found == attributes_.end()) return attributes_.push_back(std::move(attribute));
  *found = std::move(attribute);
}

const AttributeValue* Attributes::find(const AttributeKey& key) const {
  for (const Attribute& attribute : attributes_) {
    // The name is nearly always the key's own, which spares comparing its letters.
    if (attribute.name.size() == key.name.size() &&
        (attribute.name.data() == key.name.data() || attribute.name == key.name))
      return &attribute.value;
  }
  return nullptr;
}

void Attributes::expect_valid(const AttributeKey& key) const {
  using enum AttributeKey::Kind;
  if (key.kind == kInteger || (key.kind == kFlag && find(key) != nullptr)) stored<int64_t>(key);
  if (key.kind == kNumber) number(key);
  if (key.kind == kText) stored<std::string>(key);
  if (key.kind == kIntegers) stored<std::vector<int64_t>>(key);
  if (key.kind == kType) stored<DType>(key);
  if (key.kind == kChoice) choice(key);
}

double Attributes::number(const AttributeKey& key) const {
  const int64_t* whole = std::get_if<int64_t>(find(key));
  return whole != nullptr ? static_cast<double>(*whole) : stored<double>(key);
}

size_t Attributes::choice(const AttributeKey& key) const {
  const auto& name = stored<std::string>(key);
  const auto found = std::ranges::find(key.choices, name);
  if (found != key.choices.end()) return found - key.choices.begin();
  fail<GraphError>("ERROR_IF: {} must be {}, but is {}", key.name, fmt::join(key.choices, " or "),
                   quote(name));
}

void Attributes::throw_invalid(const AttributeKey& key) {
  fail<GraphError>("attribute {} is missing or invalid", key.name);
}

}  // namespace assay::graph
