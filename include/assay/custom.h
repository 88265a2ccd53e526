// The user's implementations of TOSA's CUSTOM operator.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "assay/tensor.h"

#pragma GCC visibility push(default)
namespace assay {

/// Takes a node's inputs and the bytes of its `implementation_attrs`, and returns its outputs with
/// the types and shapes that the graph declares. Several threads may call it at once.
using CustomOperator = std::function<std::vector<Tensor>(std::span<const TensorView> inputs,
                                                         std::string_view attributes)>;

/// Serves the nodes with this `operator_name` and `domain_name`, in every model of the process. An
/// empty `domain` serves every domain that has no function of its own. An empty `function` removes
/// the registration.
void register_custom_operator(const std::string& name, CustomOperator function,
                              const std::string& domain = "");

}  // namespace assay
#pragma GCC visibility pop
