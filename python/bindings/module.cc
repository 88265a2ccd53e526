#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "assay/error.h"
#include "assay/version.h"
#include "bindings.h"
#include "cli/cli.h"

namespace assay::python {
namespace {

template <auto kEntry>
auto call_with(const std::vector<nb::bytes>& arguments) {
  std::vector<const char*> argv;
  argv.reserve(arguments.size());
  for (const nb::bytes& argument : arguments) argv.push_back(argument.c_str());
  const nb::gil_scoped_release unlocked;
  return kEntry(static_cast<int>(argv.size()), argv.data());
}

nb::tuple run_command(const std::vector<nb::bytes>& arguments) {
  const cli::Exit exit = call_with<cli::run>(arguments);
  return nb::make_tuple(exit.status, to_str(exit.complaint));
}

template <class Exception>
void bind_error(nb::module_& module, const char* name) {
  const nb::object type = nb::module_::import_("assay._errors").attr(name);
  module.attr(name) = type;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Exception& error) {
          PyErr_SetObject(static_cast<PyObject*>(type), to_str(error.what()).ptr());
        }
      },
      type.ptr());
}

// Later translators are tried first.
void bind_errors(nb::module_& module) {
  bind_error<Error>(module, "Error");
  bind_error<GraphError>(module, "GraphError");
  bind_error<UnpredictableError>(module, "UnpredictableError");
  bind_error<UnsupportedError>(module, "UnsupportedError");
  bind_error<FileError>(module, "FileError");
  bind_error<InputError>(module, "InputError");
  bind_error<LimitError>(module, "LimitError");
}

}  // namespace
}  // namespace assay::python

NB_MODULE(_assay, module) {
  using namespace assay::python;
  // A model in a global variable outlives the module, and is no leak.
  nb::set_leak_warnings(false);
  bind_errors(module);
  bind_tensor_info(module);
  bind_options(module);
  bind_arrays(module);
  bind_model(module);
  bind_accuracy(module);
  bind_audit(module);
  bind_hunt(module);
  bind_custom_operators(module);
  module.def("version", assay::version);
  module.def("target", assay::target, "The instruction set that kernels use here.");
  module.def("run_program", call_with<assay::cli::main>);
  module.def("run_command", run_command);
}
