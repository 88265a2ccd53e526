#include "gil.h"

#include <unistd.h>

namespace assay::python {
namespace {

namespace nb = nanobind;

bool on_main_thread() {
  static unsigned long main_thread = 0;  // The GIL guards it.
  if (main_thread == 0) {
    main_thread = nb::cast<unsigned long>(
        nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  }
  return PyThread_get_thread_ident() == main_thread;
}

void check_signals() {
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace

ReleasedGil::ReleasedGil() {
  if (on_main_thread()) signals_.emplace(check_signals);
  state_ = PyEval_SaveThread();
}

ReleasedGil::~ReleasedGil() {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // An exiting Python ends a daemon thread here by unwinding it, which would abort the process.
    while (true) pause();
  }
}

}  // namespace assay::python
