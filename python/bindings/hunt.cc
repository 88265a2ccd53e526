// What `assay.generate` and `assay.hunt` share with the commands.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "bindings.h"
#include "cases/generate/case_files.h"
#include "tools/report/hunt_reports.h"

namespace assay::python {
namespace {

using cases::Specimen;

nb::dict to_dict(const Files& files) {
  nb::dict dict;
  for (const auto& [name, contents] : files) dict[to_str(name)] = to_bytes(contents);
  return dict;
}

// The fields of assay.Case.
nb::tuple fields_of(const Specimen& specimen) {
  return nb::make_tuple(to_bytes(specimen.file()), to_list(specimen.shown(specimen.inputs)),
                        to_list(specimen.shown(specimen.outputs)), name_of(specimen.format),
                        to_str(specimen.op), specimen.type, specimen.seed, specimen.index,
                        to_str(specimen.broken_rule),
                        to_dict(case_files(specimen, "case_" + case_name(specimen))));
}

template <class Work>
auto unless_interrupted(const Work& work) {
  try {
    return work();
  } catch (const nb::python_error& error) {
    if (error.matches(PyExc_KeyboardInterrupt)) throw cases::Interrupted();
    throw;
  }
}

// `run` takes a list of (model, inputs) and the seconds for each, and gives assay._trials.Outcomes.
class Function : public tools::Target {
 public:
  Function(nb::callable run, std::string name) : run_(std::move(run)), name_(std::move(name)) {}

  std::vector<cases::Response> run(std::span<const Specimen> specimens, double seconds) override {
    return unless_interrupted([&] {
      nb::list jobs;
      for (const Specimen& each : specimens)
        jobs.append(nb::make_tuple(to_bytes(each.file()), to_list(each.shown(each.inputs))));
      std::vector<cases::Response> responses;
      for (const nb::handle outcome : run_(jobs, seconds))
        responses.push_back(response_of(outcome));
      return responses;
    });
  }

  std::string replay(const std::string& folder, int64_t tolerance) const override {
    const auto path = nb::cast<std::string>(nb::repr(to_str(folder)));
    return fmt::format("assay.hunt({}, replay={}{})", name_, path,
                       tolerance > 0 ? fmt::format(", tolerance={}", tolerance) : "");
  }

 private:
  static cases::Response response_of(nb::handle outcome) {
    const auto text = [&](const char* field) {
      return to_string(nb::cast<nb::bytes>(outcome.attr(field).attr("encode")("utf-8", "replace")));
    };
    cases::Response response{cases::fault_named(text("kind")), text("symptom"), text("detail")};
    response.seconds = nb::cast<double>(outcome.attr("seconds"));
    if (response.fault == cases::Fault::kRefused)
      response.symptom += " (" + cases::symptom_of(text("message")) + ")";
    try {
      for (const nb::handle output : outcome.attr("outputs"))
        response.outputs.emplace_back(BorrowedArray(output).view());
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_ValueError)) throw;
      response = {cases::Fault::kWrong, "an output that is no array of numbers"};
    }
    return response;
  }

  nb::callable run_;
  std::string name_;
};

void construct(tools::CaseOptions* self, const std::optional<std::string>& format,
               std::vector<std::string> operators, std::vector<std::string> types, int64_t layers,
               const nb::bytes& like, const std::optional<nb::bytes>& like_bytes, uint64_t seed,
               int64_t steps, std::optional<int64_t> most_bytes, bool is_invalid,
               const std::string& arithmetic) {
  new (self) tools::CaseOptions{format ? std::optional(cases::format_named(*format)) : std::nullopt,
                                std::move(operators),
                                std::move(types),
                                layers,
                                to_string(like),
                                like_bytes ? Bytes::owning(to_string(*like_bytes)) : Bytes(),
                                seed,
                                steps,
                                most_bytes,
                                is_invalid,
                                arithmetic_named(arithmetic)};
}

// The report as JSON, and each finding's case and outputs.
nb::tuple hunt(const nb::callable& run, const std::string& name, const tools::CaseOptions& cases,
               std::optional<int64_t> count, std::optional<double> seconds, int64_t tolerance,
               std::optional<double> timeout, const nb::bytes& folder, const nb::bytes& replayed,
               const nb::callable& progress) {
  Function target(run, name);
  const tools::TrialOptions options{tolerance, timeout, to_string(folder)};
  const auto show = [&](int64_t done, int64_t total) {
    unless_interrupted([&] { return progress(done, total); });
  };
  const tools::HuntResult result =
      replayed.size() > 0 ? replay(to_string(replayed), target, options)
                          : tools::hunt({cases, count, seconds}, target, options, show);
  nb::list findings;
  for (const tools::Finding& finding : result.findings)
    findings.append(nb::make_tuple(fields_of(finding.failure.specimen),
                                   to_list(finding.failure.response.outputs)));
  return nb::make_tuple(to_str(to_json(result)), findings);
}

}  // namespace

void bind_hunt(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<tools::CaseOptions>(module, "CaseOptions")
      .def("__init__", construct, "format"_a.none(), "operators"_a, "types"_a, "layers"_a, "like"_a,
           "like_bytes"_a.none(), "seed"_a, "steps"_a, "most_bytes"_a.none(), "invalid"_a,
           "arithmetic"_a);
  nb::class_<cases::Generator>(module, "Generator")
      .def("__init__",
           [](cases::Generator* self, const tools::CaseOptions& options) {
             new (self) cases::Generator(make_generator(options));
           })
      .def("at",
           [](const cases::Generator& self, int64_t index) { return fields_of(self.at(index)); });
  module.def("hunt", hunt, "run"_a, "name"_a, "cases"_a, "count"_a.none(), "seconds"_a.none(),
             "tolerance"_a, "timeout"_a.none(), "folder"_a, "replay"_a, "progress"_a);
  module.def("write_folder", [](const nb::bytes& path, const nb::dict& contents) {
    Files files;
    for (const auto [name, bytes] : contents)
      files.emplace_back(nb::cast<std::string>(name), to_string(nb::cast<nb::bytes>(bytes)));
    write_folder(to_string(path), files);
  });
}

}  // namespace assay::python
