#include "options.h"

#include <nanobind/stl/string.h>

#include "arrays.h"
#include "bindings.h"

namespace assay::python {
namespace {

using namespace nb::literals;

nb::tuple fields_of(const Limits& limits) {
  return nb::make_tuple(limits.file_bytes, limits.tensor_bytes, limits.nesting,
                        limits.loop_iterations, limits.run_bytes);
}

void bind_limits(nb::module_& module) {
  const Limits usual;
  nb::class_<Limits>(module, "Limits", "Work past these is refused with a LimitError.")
      .def(nb::init<int64_t, int64_t, int64_t, int64_t, int64_t>(),
           "file_bytes"_a = usual.file_bytes, "tensor_bytes"_a = usual.tensor_bytes,
           "nesting"_a = usual.nesting, "loop_iterations"_a = usual.loop_iterations,
           "run_bytes"_a = usual.run_bytes)
      .def_rw("file_bytes", &Limits::file_bytes)
      .def_rw("tensor_bytes", &Limits::tensor_bytes)
      .def_rw("nesting", &Limits::nesting)
      .def_rw("loop_iterations", &Limits::loop_iterations)
      .def_rw("run_bytes", &Limits::run_bytes)
      .def("__reduce__",
           [](const Limits& self) { return nb::make_tuple(nb::type<Limits>(), fields_of(self)); })
      .def("__repr__", [](const Limits& self) {
        return nb::str(
                   "Limits(file_bytes={}, tensor_bytes={}, nesting={}, loop_iterations={}, "
                   "run_bytes={})")
            .attr("format")(*fields_of(self));
      });
}

void construct(NamedOptions* self, const std::string& engine, int threads,
               const std::string& arithmetic, const std::string& level, const Limits& limits,
               Floats floats, bool strict, const std::string& signature) {
  const Options options{.engine = engine_named(engine),
                        .threads = threads,
                        .arithmetic = arithmetic_named(arithmetic),
                        .level = level_named(level),
                        .floats = floats,
                        .limits = limits,
                        .strict = strict};
  new (self) NamedOptions{options, engine, arithmetic, level, signature};
}

nb::tuple reduce(const NamedOptions& self) {
  return nb::make_tuple(
      nb::type<NamedOptions>(),
      nb::make_tuple(self.engine_name, self.threads, self.arithmetic_name, self.level_name,
                     self.limits, self.floats, self.strict, self.signature_name));
}

}  // namespace

void bind_options(nb::module_& module) {
  bind_limits(module);
  nb::enum_<Floats>(module, "Floats")
      .value("ROUNDED", Floats::kRounded)
      .value("PRECISE", Floats::kPrecise)
      .value("BOUNDS", Floats::kBounds);
  nb::class_<NamedOptions>(module, "Options")
      .def("__init__", construct, "engine"_a, "threads"_a, "arithmetic"_a, "level"_a,
           "limits"_a = Limits(), "floats"_a = Floats::kRounded, "strict"_a = false,
           "signature"_a = "")
      .def_rw("floats", &NamedOptions::floats)
      .def_rw("limits", &NamedOptions::limits)
      .def("__reduce__", reduce);
}

}  // namespace assay::python
