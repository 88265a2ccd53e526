#include "tools/diff/dumps.h"

#include <algorithm>
#include <filesystem>
#include <unordered_map>

#include "api/ports.h"
#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/tensors/dump.h"
#include "tools/file_names.h"

namespace assay::tools {
namespace {

namespace fs = std::filesystem;

// Finds the tensor that a file is named after.
class Directory {
 public:
  Directory(const Model& model, const graph::Graph& graph)
      : tensors_(api::ports_of(graph, api::layer_outputs(graph), api::Shapes::kChecked)),
        outputs_(tensors_.size()) {
    // What `run` writes comes first, since a name may look like another tensor's index.
    const FileNames names(model);
    for (size_t i = 0; i < outputs_; ++i) by_name_.emplace(lower_case(names.of(tensors_[i])), i);
    for (TensorInfo& input : api::ports_of(graph, graph.main().inputs, api::Shapes::kChecked)) {
      tensors_.push_back(std::move(input));
    }
    std::unordered_map<std::string, int> uses;
    for (const TensorInfo& tensor : tensors_) ++uses[lower_case(tensor.name)];
    for (size_t i = 0; i < tensors_.size(); ++i) {
      const std::string name = lower_case(tensors_[i].name);
      if (uses[name] == 1) by_name_.emplace(name, i);
      by_index_.emplace(tensors_[i].index, i);
    }
    if (outputs_ > 0) {
      examples_ = fmt::format("{}.npy or {}.bin", names.of(tensors_[0]), tensors_[0].index);
    }
  }

  // Null if there is none.
  const TensorInfo* find(const std::string& stem) const {
    if (const auto found = by_name_.find(lower_case(stem)); found != by_name_.end()) {
      return &tensors_[found->second];
    }
    const auto found = by_index_.find(number_in<int>(stem).value_or(graph::kNone));
    return found == by_index_.end() ? nullptr : &tensors_[found->second];
  }

  std::span<const TensorInfo> layer_outputs() const { return {tensors_.data(), outputs_}; }
  const std::string& examples() const { return examples_; }

 private:
  std::vector<TensorInfo> tensors_;
  size_t outputs_;
  std::unordered_map<std::string, size_t> by_name_;
  std::unordered_map<int, size_t> by_index_;
  std::string examples_ = "none, since it has no layer";
};

std::vector<fs::path> list_folder(const std::string& folder) {
  std::error_code error;
  std::vector<fs::path> paths(fs::directory_iterator(folder, error), fs::directory_iterator{});
  if (error) fail<FileError>("{}: cannot read the folder: {}", folder, error.message());
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

const Dump* Dumps::find(const TensorInfo& tensor) const {
  const auto found = tensors.find({tensor.index, tensor.name});
  return found == tensors.end() ? nullptr : &found->second;
}

Dumps read_dumps(const std::string& folder, const Model& model, const Trace& trace) {
  const Directory directory(model, trace.graph());
  const std::vector<fs::path> paths = list_folder(folder);
  Dumps dumps;
  for (const fs::path& path : paths) {
    const TensorInfo* tensor = formats::is_dump_path(path) ? directory.find(path.stem()) : nullptr;
    if (tensor == nullptr) {
      dumps.unmatched.push_back(path);
      continue;
    }
    Dump dump{formats::read_dump(path, *tensor, trace.options().limits), path};
    const Dump* earlier = dumps.find(*tensor);
    if (earlier != nullptr && earlier->tensor != dump.tensor) {
      fail<InputError>("{} and {} are both dumps of tensor {}, but differ; remove one",
                       printable(earlier->path), printable(dump.path), quote(tensor->name));
    }
    dumps.tensors.try_emplace({tensor->index, tensor->name}, std::move(dump));
  }
  const auto is_dumped = [&](const TensorInfo& tensor) { return dumps.find(tensor) != nullptr; };
  if (std::ranges::none_of(directory.layer_outputs(), is_dumped)) {
    fail<InputError>(
        "{}: no file matches a layer's output ({}). Dumps are .npy, .bin or .csv, named as by "
        "`assay run --dump-all` or by tensor index; for this model, such as {}",
        folder,
        paths.empty() ? "it is empty" : "the first is " + quote(paths[0].filename().string()),
        directory.examples());
  }
  return dumps;
}

Dumps dumps_of(const Trace& trace) {
  Dumps dumps;
  for (const graph::ValueId id : api::layer_outputs(trace.graph())) {
    const std::vector<TensorInfo> ports = trace.ports(id);
    for (size_t i = 0; i < ports.size(); ++i) {
      dumps.tensors.try_emplace({ports[i].index, ports[i].name}, Dump{trace.arrays(id)[i]});
    }
  }
  return dumps;
}

}  // namespace assay::tools
