#include "assay/model.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>
#include <set>

#include "api/model_state.h"
#include "api/ports.h"
#include "arrays.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/fork.h"
#include "base/text.h"
#include "bindings.h"
#include "gil.h"
#include "options.h"
#include "tools/inspect/inspect.h"

namespace assay::python {
namespace {

// A name may be empty or stand for several tensors, so a TensorInfo also asks for one.
using Wanted = std::variant<std::string, TensorInfo>;

// Python's threads may share one, since runs take turns.
class PythonSession {
 public:
  explicit PythonSession(const Model& model) : model_(model), session_(new_session()) {}

  const Model& model() const { return model_; }

  nb::str ports() const {
    return nb::str("inputs={}, outputs={}").format(model_.inputs(), model_.outputs());
  }

  nb::list run(const nb::args& arguments, const std::optional<std::vector<Wanted>>& wanted) {
    const std::vector<BorrowedArray> arrays = borrow(arguments);
    std::vector<TensorView> inputs;
    inputs.reserve(arrays.size());
    for (const BorrowedArray& array : arrays) {
      if (array.is_opaque() && inputs.size() < model_.inputs().size())
        api::expect_takes_bits(array.view().dtype, model_.inputs()[inputs.size()]);
      inputs.push_back(array.view());
    }
    std::vector<Tensor> outputs = in_turn([&](Session& session) {
      return wanted ? session.run(inputs, indices_of(*wanted)) : session.run(inputs);
    });
    nb::list results;
    for (Tensor& output : outputs) results.append(to_array(std::move(output)));
    return results;
  }

  void reset() {
    in_turn([](Session& session) { session.reset(); });
  }

 private:
  std::unique_ptr<Session> new_session() const {
    return std::make_unique<Session>(model_.session());
  }

  template <class Work>
  std::invoke_result_t<Work, Session&> in_turn(const Work& work) {
    return without_gil([&] { return session_.use(work, [&] { return new_session(); }); });
  }

  std::vector<BorrowedArray> borrow(const nb::args& arguments) const {
    std::vector<BorrowedArray> arrays;
    arrays.reserve(arguments.size());
    if (arguments.size() != 1 || !nb::isinstance<nb::dict>(arguments[0])) {
      for (const nb::handle argument : arguments) arrays.emplace_back(argument);
      return arrays;
    }
    const auto by_name = nb::borrow<nb::dict>(arguments[0]);
    nb::list names;
    for (const TensorInfo& input : model_.inputs()) {
      const bool by_signature =
          !input.signature_name.empty() && !by_name.contains(to_str(input.name));
      names.append(to_str(by_signature ? input.signature_name : input.name));
    }
    if (!nb::set(names).equal(nb::set(by_name.keys()))) {
      fail<InputError>("the inputs must be {}, but are {}", nb::repr(names).c_str(),
                       nb::repr(by_name.keys()).c_str());
    }
    for (const nb::handle name : names) arrays.emplace_back(by_name[name]);
    return arrays;
  }

  int index_of(const Wanted& wanted) const {
    if (const auto* tensor = std::get_if<TensorInfo>(&wanted)) return tensor->index;
    const std::string& name = std::get<std::string>(wanted);
    for (const auto field : {&TensorInfo::name, &TensorInfo::signature_name}) {
      std::set<int> indices;
      for (const std::vector<TensorInfo>* list : {&model_.outputs(), &model_.tensors()}) {
        for (const TensorInfo& tensor : *list) {
          if (tensor.*field == name && (field == &TensorInfo::name || !name.empty()))
            indices.insert(tensor.index);
        }
      }
      if (indices.size() == 1) return *indices.begin();
      if (indices.size() > 1)
        fail<InputError>("{} tensors are named {}; give one of model.tensors in place of the name",
                         indices.size(), quote(name));
    }
    fail<InputError>("no layer makes a tensor named {}", quote(name));
  }

  std::vector<int> indices_of(const std::vector<Wanted>& tensors) const {
    std::vector<int> indices;
    indices.reserve(tensors.size());
    for (const Wanted& tensor : tensors) indices.push_back(index_of(tensor));
    return indices;
  }

  Model model_;
  InTurns<Session> session_;
};

nb::object to_layer(const tools::LayerDescription& layer) {
  const nb::dict attributes;
  for (const auto& [name, value] : layer.attributes) {
    const auto* text = std::get_if<std::string>(&value);
    attributes[to_str(name)] = text != nullptr ? to_str(*text) : nb::cast(value);
  }
  const auto infos = [](const std::vector<tools::LayerTensor>& tensors) {
    return std::vector<TensorInfo>(tensors.begin(), tensors.end());
  };
  return nb::module_::import_("assay._layer")
      .attr("Layer")(layer.index, to_str(layer.name), to_str(layer.op), layer.subgraph,
                     layer.location.empty() ? nb::none() : nb::object(to_str(layer.location)),
                     attributes, infos(layer.inputs), infos(layer.outputs));
}

// For convenience a model is also its own first session.
class PythonModel : public PythonSession {
 public:
  PythonModel(const std::string& name, const Bytes& file, const NamedOptions& options)
      : PythonSession(
            without_gil([&] { return api::model_of(name, file, options.with_signature()); })),
        name_(name),
        file_(file),
        options_(options) {}

  // A pickle holds the file itself, since whoever loads it may not see the same folders.
  nb::tuple reduce() const {
    return nb::make_tuple(nb::type<PythonModel>(),
                          nb::make_tuple(to_bytes(name_), to_bytes(file_.text()), options_));
  }

  nb::str represent() const {
    return nb::str("Model({!r}, engine={!r}, threads={}, arithmetic={!r}, {})")
        .format(to_str(name_), options_.engine_name, options_.threads, options_.arithmetic_name,
                ports());
  }

  nb::list layers() {
    if (!layers_) {
      layers_ = without_gil(
          [&] { return tools::inspect_model({name_, file_}, options_.with_signature()).layers; });
    }
    nb::list list;
    for (const tools::LayerDescription& layer : *layers_) list.append(to_layer(layer));
    return list;
  }

 private:
  std::optional<std::vector<tools::LayerDescription>> layers_;
  std::string name_;
  Bytes file_;
  NamedOptions options_;
};

Bytes copy_of(const nb::bytes& file) {
  return Bytes::copy_of({static_cast<const std::byte*>(file.data()), file.size()});
}

void construct(PythonModel* self, const nb::bytes& name, const nb::bytes& file,
               const NamedOptions& options) {
  new (self) PythonModel(to_string(name), copy_of(file), options);
}

PythonModel* load_file(const nb::bytes& path, const NamedOptions& options) {
  const std::string name = to_string(path);
  const Bytes file = without_gil([&] { return read_file(name, options.limits.file_bytes); });
  return new PythonModel(name, file, options);
}

PythonModel* load_bytes(const nb::bytes& file, const NamedOptions& options) {
  return new PythonModel("the model", copy_of(file), options);
}

}  // namespace

void bind_model(nb::module_& module) {
  nb::class_<PythonSession>(module, "Session", "The memory, threads and state for running a model.")
      .def("run", &PythonSession::run, nb::arg("inputs"), nb::arg("outputs") = nb::none(),
           "Takes arrays in the order of `inputs`, or one dict by name. Returns a list of arrays: "
           "the model's outputs, or the tensors named in `outputs`.")
      .def("reset", &PythonSession::reset,
           "Gives variables and recurrent state their first values.")
      .def("__repr__",
           [](const PythonSession& self) { return nb::str("Session({})").format(self.ports()); });
  nb::class_<PythonModel, PythonSession>(module, "Model", "A model that `assay.load` prepared.")
      .def("__init__", construct)
      .def_prop_ro("inputs",
                   [](const PythonModel& self) { return std::vector(self.model().inputs()); })
      .def_prop_ro("outputs",
                   [](const PythonModel& self) { return std::vector(self.model().outputs()); })
      .def_prop_ro("tensors",
                   [](const PythonModel& self) { return std::vector(self.model().tensors()); })
      .def_prop_ro("layers", &PythonModel::layers)
      .def(
          "session", [](const PythonModel& self) { return new PythonSession(self.model()); },
          "`run` and `reset` with state of their own, for another thread.")
      .def("__reduce__", &PythonModel::reduce)
      .def("__repr__", &PythonModel::represent);
  module.def("load_file", load_file);
  module.def("load_bytes", load_bytes);
}

}  // namespace assay::python
