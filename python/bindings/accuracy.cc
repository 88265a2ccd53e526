// What `assay.evaluate` shares with `assay eval`.
#include "tools/eval/accuracy.h"

#include <nanobind/stl/vector.h>

#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include "arrays.h"
#include "bindings.h"
#include "tools/eval/labels.h"

namespace assay::python {

void bind_accuracy(nb::module_& module) {
  nb::class_<tools::Hits>(module, "Hits")
      .def(nb::init<>())
      .def_ro("top1", &tools::Hits::top1)
      .def_ro("top5", &tools::Hits::top5)
      .def_ro("verdicts", &tools::Hits::verdicts)
      .def("add", [](tools::Hits& self, nb::handle scores, const TensorInfo& output,
                     int64_t label) { self.add(BorrowedArray(scores).view(), output, label); });
  module.def("labels_of",
             [](nb::handle array) { return tools::labels_of(BorrowedArray(array).view()); });
  module.def("read_labels", [](const nb::bytes& path, const tools::ClassNames& names) {
    return tools::read_labels(to_string(path), names).classes;
  });
  module.def("read_class_names",
             [](const nb::bytes& path) { return tools::read_class_names(to_string(path)); });
}

}  // namespace assay::python
