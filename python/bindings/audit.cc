#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "bindings.h"
#include "gil.h"
#include "options.h"
#include "tools/report/audit_reports.h"

namespace assay::python {
namespace {

// A name, and the contents unless that is a path.
using File = std::pair<nb::bytes, std::optional<nb::bytes>>;

Bytes contents_of(const File& file) {
  return file.second ? Bytes::owning(to_string(*file.second)).aligned(16) : Bytes();
}

tools::ModelFile open(const File& file, const Limits& limits) {
  const std::string name = to_string(file.first);
  return file.second ? tools::ModelFile{name, contents_of(file)}
                     : tools::open_model_file(name, limits);
}

// The report as JSON, text and HTML, and each finding's inputs.
nb::tuple audit(const File& model, const NamedOptions& options, const std::vector<File>& data,
                bool quantize, const std::optional<File>& original, const nb::bytes& folder) {
  tools::AuditRequest request{
      open(model, options.limits), options.with_signature(), {}, quantize, {}, to_string(folder)};
  for (const File& file : data) request.data.push_back({to_string(file.first), contents_of(file)});
  if (original) request.original = open(*original, options.limits);
  const tools::AuditResult result =
      without_gil([&] { return tools::audit(request, [](int64_t, int64_t) {}); });
  nb::list inputs;
  for (const tools::AuditFinding& finding : result.findings) inputs.append(to_list(finding.inputs));
  return nb::make_tuple(to_str(to_json(result)), to_str(to_text(result)), to_str(to_html(result)),
                        inputs);
}

}  // namespace

void bind_audit(nb::module_& module) {
  module.def("audit", audit, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg());
}

}  // namespace assay::python
