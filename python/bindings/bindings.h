#pragma once

#include <nanobind/nanobind.h>

namespace assay::python {

void bind_tensor_info(nanobind::module_& module);
void bind_options(nanobind::module_& module);
void bind_arrays(nanobind::module_& module);
void bind_model(nanobind::module_& module);
void bind_audit(nb::module_& module);
void bind_accuracy(nanobind::module_& module);
void bind_hunt(nanobind::module_& module);
void bind_custom_operators(nanobind::module_& module);

}  // namespace assay::python
