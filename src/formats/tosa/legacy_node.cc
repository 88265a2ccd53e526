#include "formats/tosa/legacy_node.h"

#include "graph/elements.h"

namespace assay::formats::tosa {
namespace {

void expect_fits(std::string_view name, int64_t value, DType dtype) {
  LegacyNode::error_if(!is_float(dtype) && (value < graph::lowest_integer(dtype) ||
                                            value > graph::highest_integer(dtype)),
                       "{} must fit {}, but is {}", name, name_of(dtype), value);
}

}  // namespace

void LegacyNode::append_list(std::string_view name, DType dtype) {
  for (const int64_t value : list(name)) expect_fits(name, value, dtype);
  node.inputs.push_back(builder.integers(dtype, list(name)));
}

void LegacyNode::append_integer(std::string_view name, DType dtype) {
  expect_fits(name, integer(name), dtype);
  node.inputs.push_back(builder.integer(graph::as_signed(dtype), integer(name)));
}

}  // namespace assay::formats::tosa
