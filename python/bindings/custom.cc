#include "assay/custom.h"

#include <nanobind/stl/string.h>

#include "arrays.h"
#include "bindings.h"

namespace assay::python {
namespace {

// The function stays in Python's keeping, since the registry outlives the interpreter.
void route_to_python(const std::string& name, const std::string& domain, bool enabled) {
  const auto call = [name, domain](std::span<const TensorView> inputs,
                                   std::string_view attributes) {
    const nb::gil_scoped_acquire locked;
    nb::list arrays;
    for (const TensorView& input : inputs) arrays.append(to_array(Tensor(input)));
    const nb::object results =
        nb::module_::import_("assay._custom")
            .attr("call")(name, domain, arrays, nb::bytes(attributes.data(), attributes.size()));
    std::vector<Tensor> outputs;
    for (const nb::handle result : results) outputs.emplace_back(BorrowedArray(result).view());
    return outputs;
  };
  register_custom_operator(name, enabled ? CustomOperator(call) : nullptr, domain);
}

}  // namespace

void bind_custom_operators(nb::module_& module) { module.def("route_to_python", route_to_python); }

}  // namespace assay::python
