#include "assay/model.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <mutex>

#include "arrays.h"
#include "base/fail.h"
#include "base/text.h"
#include "bindings.h"

namespace assay::python {
namespace {

using Names = std::optional<std::vector<std::string>>;

// Python's threads may share one, since runs take turns.
class PythonSession {
 public:
  explicit PythonSession(const Model& model) : model_(model), session_(model.session()) {}

  const Model& model() const { return model_; }

  nb::list run(const nb::args& arguments, const Names& wanted) {
    const std::vector<BorrowedArray> arrays = borrow(arguments);
    std::vector<TensorView> inputs;
    inputs.reserve(arrays.size());
    for (const BorrowedArray& array : arrays) inputs.push_back(array.view());
    std::vector<Tensor> outputs;
    {
      const nb::gil_scoped_release unlocked;
      const std::scoped_lock lock(mutex_);
      outputs = wanted ? session_.run(inputs, indices_of(*wanted)) : session_.run(inputs);
    }
    nb::list results;
    for (Tensor& output : outputs) results.append(to_array(std::move(output)));
    return results;
  }

  void reset() {
    const nb::gil_scoped_release unlocked;
    const std::scoped_lock lock(mutex_);
    session_.reset();
  }

 private:
  std::vector<BorrowedArray> borrow(const nb::args& arguments) const {
    std::vector<BorrowedArray> arrays;
    arrays.reserve(arguments.size());
    if (arguments.size() != 1 || !nb::isinstance<nb::dict>(arguments[0])) {
      for (const nb::handle argument : arguments) arrays.emplace_back(argument);
      return arrays;
    }
    const auto by_name = nb::borrow<nb::dict>(arguments[0]);
    nb::list names;
    for (const TensorInfo& input : model_.inputs()) names.append(to_str(input.name));
    if (!nb::set(names).equal(nb::set(by_name.keys()))) {
      fail<InputError>("the inputs must be {}, but are {}", nb::repr(names).c_str(),
                       nb::repr(by_name.keys()).c_str());
    }
    for (const nb::handle name : names) arrays.emplace_back(by_name[name]);
    return arrays;
  }

  int index_of(const std::string& name) const {
    for (const std::vector<TensorInfo>* list : {&model_.outputs(), &model_.tensors()}) {
      const auto found = std::find_if(list->begin(), list->end(), [&](const TensorInfo& tensor) {
        return tensor.name == name;
      });
      if (found != list->end()) return found->index;
    }
    fail<InputError>("no layer makes a tensor named {}", quote(name));
  }

  std::vector<int> indices_of(const std::vector<std::string>& names) const {
    std::vector<int> indices;
    indices.reserve(names.size());
    for (const std::string& name : names) indices.push_back(index_of(name));
    return indices;
  }

  Model model_;
  std::mutex mutex_;
  Session session_;
};

// For convenience a model is also its own first session.
class PythonModel : public PythonSession {
 public:
  using PythonSession::PythonSession;
};

Options make_options(const std::string& engine, int threads, const std::string& arithmetic,
                     const std::string& level) {
  return {.engine = engine_named(engine),
          .threads = threads,
          .arithmetic = arithmetic_named(arithmetic),
          .level = level_named(level)};
}

PythonModel* load_file(const nb::bytes& path, const Options& options) {
  const std::string name(path.c_str(), path.size());
  const nb::gil_scoped_release unlocked;
  return new PythonModel(Model::load(name, options));
}

PythonModel* load_bytes(const nb::bytes& file, const Options& options) {
  const std::span bytes(static_cast<const std::byte*>(file.data()), file.size());
  const nb::gil_scoped_release unlocked;
  return new PythonModel(Model::from_bytes(bytes, options));
}

void bind_options(nb::module_& module) {
  nb::class_<Limits>(module, "Limits", "Work past these is refused with a LimitError.")
      .def(nb::init<>())
      .def_rw("file_bytes", &Limits::file_bytes)
      .def_rw("tensor_bytes", &Limits::tensor_bytes)
      .def_rw("nesting", &Limits::nesting)
      .def_rw("loop_iterations", &Limits::loop_iterations);
  nb::enum_<Floats>(module, "Floats")
      .value("ROUNDED", Floats::kRounded)
      .value("PRECISE", Floats::kPrecise)
      .value("BOUNDS", Floats::kBounds);
  nb::class_<Options>(module, "Options")
      .def(nb::new_(&make_options))
      .def_rw("floats", &Options::floats)
      .def_rw("limits", &Options::limits);
}

}  // namespace

void bind_model(nb::module_& module) {
  bind_options(module);
  nb::class_<PythonSession>(module, "Session", "The memory, threads and state for running a model.")
      .def("run", &PythonSession::run, nb::arg("inputs"), nb::arg("outputs") = nb::none(),
           "Takes arrays in the order of `inputs`, or one dict by name. Returns a list of arrays: "
           "the model's outputs, or the tensors named in `outputs`.")
      .def("reset", &PythonSession::reset,
           "Gives variables and recurrent state their first values.");
  nb::class_<PythonModel, PythonSession>(module, "Model", "A model that `assay.load` prepared.")
      .def_prop_ro("inputs",
                   [](const PythonModel& self) { return std::vector(self.model().inputs()); })
      .def_prop_ro("outputs",
                   [](const PythonModel& self) { return std::vector(self.model().outputs()); })
      .def_prop_ro("tensors",
                   [](const PythonModel& self) { return std::vector(self.model().tensors()); })
      .def(
          "session", [](const PythonModel& self) { return new PythonSession(self.model()); },
          "`run` and `reset` with state of their own, for another thread.")
      .def("__repr__", [](nb::handle self) {
        return nb::str("Model(inputs={}, outputs={})")
            .format(self.attr("inputs"), self.attr("outputs"));
      });
  module.def("load_file", load_file);
  module.def("load_bytes", load_bytes);
}

}  // namespace assay::python
