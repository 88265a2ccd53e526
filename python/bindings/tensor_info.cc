#include <nanobind/stl/vector.h>

#include "api/ports.h"
#include "arrays.h"
#include "assay/quantize.h"
#include "bindings.h"
#include "gil.h"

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

void construct(TensorInfo* self, const nb::bytes& name, int index, int dtype, const Shape& shape,
               bool ranked, const std::vector<float>& scales,
               const std::vector<int64_t>& zero_points, int axis, const nb::bytes& signature_name) {
  if (dtype < 0 || dtype > static_cast<int>(DType::kShape)) throw nb::value_error("no such type");
  new (self) TensorInfo{to_string(name),
                        index,
                        static_cast<DType>(dtype),
                        shape,
                        ranked,
                        {scales, zero_points, axis},
                        to_string(signature_name)};
}

nb::tuple reduce(const TensorInfo& tensor) {
  const Quantization& quantization = tensor.quantization;
  return nb::make_tuple(
      nb::type<TensorInfo>(),
      nb::make_tuple(to_bytes(tensor.name), tensor.index, static_cast<int>(tensor.dtype),
                     tensor.shape, tensor.ranked, quantization.scales, quantization.zero_points,
                     quantization.axis, to_bytes(tensor.signature_name)));
}

// Python's own bound methods pickle, unlike nanobind's, so these can be sent to a worker.
void add_conversion(nb::handle type, const char* name,
                    Tensor (*convert)(const TensorView&, const TensorInfo&), const char* help) {
  const auto method = [convert](const TensorInfo& self, nb::handle values) {
    const BorrowedArray array(values);
    if (array.is_opaque()) api::expect_takes_bits(array.view().dtype, self);
    return to_array(without_gil([&] { return convert(array.view(), self); }));
  };
  const nb::object function = nb::cpp_function(method, nb::name(name), help);
  type.attr(name) = nb::steal(PyInstanceMethod_New(function.ptr()));
}

}  // namespace

void bind_tensor_info(nb::module_& module) {
  nb::class_<TensorInfo> type(module, "TensorInfo", "A tensor as the model's file declares it.");
  using namespace nb::literals;
  type.def("__init__", construct, "name"_a, "index"_a, "dtype"_a, "shape"_a, "ranked"_a, "scales"_a,
           "zero_points"_a, "axis"_a, "signature_name"_a = nb::bytes(""))
      .def_prop_ro("name", [](const TensorInfo& tensor) { return to_str(tensor.name); })
      .def_prop_ro("signature_name",
                   [](const TensorInfo& tensor) {
                     return tensor.signature_name.empty()
                                ? nb::none()
                                : nb::object(to_str(tensor.signature_name));
                   })
      .def_ro("index", &TensorInfo::index)
      .def_prop_ro("shape", shape_of)
      .def_prop_ro("dtype", [](const TensorInfo& tensor) { return to_numpy_dtype(tensor.dtype); })
      .def_prop_ro("quantization", quantization_of)
      .def("__reduce__", reduce)
      .def("__repr__", represent);
  add_conversion(type, "quantize", quantize,
                 "Real numbers as this tensor's integers, rounded as by TFLite's QUANTIZE.");
  add_conversion(type, "dequantize", dequantize, "This tensor's integers as float32.");
}

}  // namespace assay::python
