#include "formats/tosa/attributes.h"

#include "base/fail.h"
#include "graph/elements.h"
#include "ops/operator.h"

namespace assay::formats::tosa {

void take_attributes(const Fields& fields, graph::Node& node) {
  const std::vector<graph::AttributeKey>& keys = ops::operator_of(node.op).attributes;
  node.attributes.reserve(keys.size());
  for (const graph::AttributeKey& key : keys) {
    const graph::AttributeValue* value = fields.find(key.name);
    if (value != nullptr && node.attributes.find(key) == nullptr) node.attributes.set(key, *value);
  }
}

Fields fields_of(const graph::Attributes& attributes) {
  Fields fields;
  for (const auto& [name, value] : attributes.all()) fields.set(name, value);
  return fields;
}

void decode_bounds(DType dtype, Fields& fields) {
  for (const std::string_view name : {attr::kMinVal.name, attr::kMaxVal.name}) {
    const std::string& bytes = fields.text(name);
    if (bytes.size() < size_of(dtype)) {
      fail<GraphError>("{} must hold one {}, but has {} bytes", name, name_of(dtype), bytes.size());
    }
    if (is_float(dtype)) {
      fields.set(name, graph::load_real(dtype, bytes.data(), 0));
    } else {
      fields.set(name, graph::load_integer(dtype, bytes.data(), 0));
    }
  }
}

void encode_bounds(DType dtype, Fields& fields) {
  for (const std::string_view name : {attr::kMinVal.name, attr::kMaxVal.name}) {
    std::string bytes(8, '\0');
    if (is_float(dtype)) {
      graph::store_real(dtype, bytes.data(), 0, fields.real(name));
    } else {
      graph::store_integer(dtype, bytes.data(), 0, fields.integer(name));
    }
    fields.set(name, bytes);
  }
}

}  // namespace assay::formats::tosa
