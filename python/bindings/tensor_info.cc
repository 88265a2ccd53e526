#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "bindings.h"

namespace assay::python {
namespace {

nb::object shape_of(const TensorInfo& tensor) {
  if (!tensor.ranked) return nb::none();
  return nb::tuple(nb::cast(tensor.shape));
}

nb::object quantization_of(const TensorInfo& tensor) {
  const Quantization& quantization = tensor.quantization;
  if (quantization.scales.empty()) return nb::none();
  return nb::module_::import_("assay._quantization")
      .attr("Quantization")
      .attr("of")(quantization.scales, quantization.zero_points, quantization.axis);
}

nb::str represent(const TensorInfo& tensor) {
  return nb::str("TensorInfo(name={!r}, shape={}, dtype={}, quantization={})")
      .format(to_str(tensor.name), shape_of(tensor), to_str(name_of(tensor.dtype)),
              quantization_of(tensor));
}

}  // namespace

void bind_tensor_info(nb::module_& module) {
  nb::class_<TensorInfo>(module, "TensorInfo", "A tensor as the model's file declares it.")
      .def_prop_ro("name", [](const TensorInfo& tensor) { return to_str(tensor.name); })
      .def_ro("index", &TensorInfo::index)
      .def_prop_ro("shape", shape_of)
      .def_prop_ro("dtype", [](const TensorInfo& tensor) { return to_numpy_dtype(tensor.dtype); })
      .def_prop_ro("quantization", quantization_of)
      .def("__repr__", represent);
}

}  // namespace assay::python
