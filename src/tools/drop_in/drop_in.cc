#include "tools/drop_in/drop_in.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "api/ports.h"
#include "assay/io.h"
#include "assay/model.h"
#include "base/fail.h"
#include "base/text.h"
#include "cases/description.h"
#include "cases/inputs.h"
#include "formats/tensors/tensor_file.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::tools {
namespace {

namespace fs = std::filesystem;

// `locate` turns a file's name on the command line into a path.
template <class Locate>
void override_list(std::vector<cases::NamedFile>& list, const ListOverride& given,
                   std::string_view flag, const Locate& locate) {
  const size_t names = given.names ? given.names->size() : list.size();
  const size_t files = given.files ? given.files->size() : list.size();
  if (names != files) {
    fail<InputError>("{0}_name has {1} entries, but {0}_file has {2}", flag, names, files);
  }
  list.resize(names);
  for (size_t i = 0; i < names; ++i) {
    if (given.names) list[i].name = (*given.names)[i];
    if (given.files) list[i].path = locate((*given.files)[i]);
  }
}

// Where a path leads, through any links.
fs::path real_path(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::weakly_canonical("." / path, error);
  if (error) fail<FileError>("{}: {}", path.string(), error.message());
  return real;
}

bool stays_inside(const fs::path& folder, const std::string& name) {
  if (name.find('\0') != std::string::npos) return false;
  const fs::path way = real_path(folder / name).lexically_relative(real_path(folder));
  return !way.empty() && way != "." && *way.begin() != "..";
}

// A desc.json may come from anywhere, so only the command line can lead a file out of its folder.
void place_written(std::vector<cases::NamedFile>& list, const ListOverride& given,
                   std::string_view flag, const fs::path& folder) {
  for (cases::NamedFile& file : list) {
    const fs::path name = fs::path(file.path).lexically_normal();
    if (!given.files && !stays_inside(folder, name)) {
      fail<FileError>("{}_file must stay inside its folder, but holds {}", flag, quote(file.path));
    }
    file.path = folder / name;
  }
  override_list(list, given, flag, [&](const std::string& file) { return folder / file; });
}

// The case after the overrides, with a full path for every file.
cases::Description resolve(const DropInRequest& request) {
  if (request.test_desc.empty() && request.tosa_file.empty()) {
    fail<InputError>("--test_desc or --tosa_file is required");
  }
  const fs::path beside = fs::path(request.test_desc).parent_path();
  const fs::path source =
      request.flatbuffer_dir.empty() ? beside : fs::path(request.flatbuffer_dir);
  cases::Description description;
  if (!request.test_desc.empty()) {
    description = cases::read_description(request.test_desc, request.options.limits, source);
  }
  if (!request.tosa_file.empty()) description.graph_path = source / request.tosa_file;
  override_list(description.inputs, request.ifm, "ifm",
                [&](const std::string& file) { return cases::tensor_path(source / file); });
  place_written(description.outputs, request.ofm, "ofm",
                request.output_dir.empty() ? beside : fs::path(request.output_dir));
  place_written(description.variables, request.variable, "variable", source);
  return description;
}

const TensorInfo& find_named(const std::vector<TensorInfo>& ports, const std::string& name,
                             std::string_view what) {
  const auto found = std::find_if(ports.begin(), ports.end(),
                                  [&](const TensorInfo& port) { return port.name == name; });
  if (found == ports.end()) fail<InputError>("the graph has no {} {}", what, quote(name));
  return *found;
}

std::string tensor_line(const std::string& name, const Tensor& tensor, const std::string& format) {
  std::string line = fmt::format("{} {} {}:", printable(name), name_of(tensor.dtype()),
                                 graph::to_string(tensor.shape()));
  const void* elements = tensor.bytes().data();
  for (int64_t i = 0, size = tensor.size(); i < size; ++i) {
    line += is_float(tensor.dtype())
                ? fmt::format(fmt::runtime(format), graph::load_real(tensor.dtype(), elements, i))
                : fmt::format(" {}", graph::load_integer(tensor.dtype(), elements, i));
  }
  return line + "\n";
}

// One evaluation of the graph.
class Pass {
 public:
  Pass(const DropInRequest& request, const cases::Description& description, Floats floats)
      : request_(request), description_(description), model_(load(floats)) {
    if (request.validate_only) return;
    for (const cases::NamedFile& file : description.inputs)
      find_named(model_.inputs(), file.name, "input");
    for (const cases::NamedFile& file : description.outputs) {
      find_named(model_.outputs(), file.name, "output");
    }
    inputs_ = cases::gather_inputs(model_, {}, description.inputs);
  }

  // Adds the files to write, by path.
  void run(std::vector<std::pair<std::string, Tensor>>& files) const {
    const bool is_bounds = model_.options().floats == Floats::kBounds;
    Session session = start();
    std::vector<Tensor> outputs = session.run(cases::views_of(inputs_));
    for (size_t i = 0; i < outputs.size(); ++i) {
      const std::string path = cases::listed_path(description_.outputs, model_.outputs()[i].name);
      if (path.empty()) continue;
      files.emplace_back(is_bounds ? cases::bounds_path(path) : path, std::move(outputs[i]));
    }
    if (is_bounds) return;
    for (const cases::NamedFile& file : description_.variables) {
      files.emplace_back(file.path, session.variable(file.name));
    }
  }

  std::string dump_intermediates() const {
    const std::string& format = request_.fp_format;
    if (format.find_first_not_of("0123456789.") != std::string::npos || format.size() > 5 ||
        format.find('.') != format.rfind('.') || format.ends_with('.')) {
      fail<InputError>("--fp_format must be like 0.5, but is {}", quote(format));
    }
    const std::vector<Tensor> tensors =
        start().run(cases::views_of(inputs_), api::indices_of(model_.tensors()));
    std::string text;
    for (size_t i = 0; i < tensors.size(); ++i) {
      text += tensor_line(model_.tensors()[i].name, tensors[i], " {:" + format + "f}");
    }
    return text;
  }

 private:
  Model load(Floats floats) const {
    Options options = request_.options;
    options.floats = floats;
    return Model::load(description_.graph_path, options);
  }

  Session start() const {
    Session session = model_.session();
    if (!request_.initialize_variable_tensor_from_numpy) return session;
    for (const cases::NamedFile& file : description_.variables) {
      const TensorInfo& variable = find_named(model_.variables(), file.name, "variable");
      session.set_variable(file.name, formats::read_tensor(cases::tensor_path(file.path), variable,
                                                           request_.options.limits));
    }
    return session;
  }

  const DropInRequest& request_;
  const cases::Description& description_;
  Model model_;
  std::vector<Tensor> inputs_;
};

}  // namespace

DropInResult run_drop_in(const DropInRequest& request) {
  const cases::Description description = resolve(request);
  const Pass pass(request, description, request.precise_mode ? Floats::kPrecise : Floats::kRounded);
  if (request.validate_only || !request.eval) return {};

  std::vector<std::pair<std::string, Tensor>> files;
  pass.run(files);
  if (request.precise_mode && description.needs_bounds) {
    Pass(request, description, Floats::kBounds).run(files);
  }
  DropInResult result;
  if (request.dump_intermediates) result.intermediates = pass.dump_intermediates();
  if (!request.output_tensors) return result;
  std::set<fs::path> taken = {real_path(request.test_desc), real_path(description.graph_path)};
  for (const auto& [path, tensor] : files) {
    if (!taken.insert(real_path(path)).second) {
      fail<FileError>("{}: a tensor must not replace another, the graph or the description", path);
    }
    result.files_written.push_back(path);
  }
  for (const auto& [path, tensor] : files) save_tensor(path, tensor);
  return result;
}

}  // namespace assay::tools
