#include "tools/data_set.h"

#include <algorithm>
#include <filesystem>

#include "assay/quantize.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/large_file.h"
#include "base/parse.h"
#include "base/text.h"
#include "cases/inputs.h"
#include "formats/sniff.h"
#include "formats/tensors/npy.h"
#include "formats/tensors/saved.h"
#include "formats/tensors/saved_shape.h"
#include "graph/fit.h"

namespace assay::tools {
namespace {

namespace fs = std::filesystem;

// Under which "9.bin" comes before "10.bin".
std::string natural_key(const std::string& path) {
  constexpr size_t kDigits = 20;
  std::string key;
  for (size_t at = 0; at < path.size();) {
    const size_t digits = std::min(path.find_first_not_of("0123456789", at), path.size()) - at;
    if (digits > 0) key.append(kDigits - std::min(digits, kDigits), '0');
    key += path.substr(at, std::max<size_t>(digits, 1));
    at += std::max<size_t>(digits, 1);
  }
  return key;
}

formats::NpyRows rows_of(const std::string& path, Bytes contents, const Limits& limits) {
  std::error_code ignored;
  if (!contents && !fs::is_regular_file(path, ignored))
    contents = read_file_or_pipe(path, limits.file_bytes);
  formats::NpyRows::Reader read = [contents](size_t offset, size_t count) {
    return contents.slice(offset, count);
  };
  size_t size = contents.size();
  if (!contents) {
    const auto file = std::make_shared<const WatchedFile>(path);
    read = [file](size_t offset, size_t count) { return file->read(offset, count); };
    size = file->size();
  }
  return in_context(path, [&] {
    const Bytes start = read(0, std::min<size_t>(size, 4096));
    if (!formats::is_npy(start)) formats::refuse_foreign(start, "an array in .npy");
    return formats::NpyRows(read, size);
  });
}

}  // namespace

DataSet::DataSet(const Model& model, const std::vector<DataSource>& sources, bool quantize,
                 const std::string& ignored)
    : quantize_(quantize) {
  std::vector<std::string> arguments(sources.size());
  std::ranges::transform(sources, arguments.begin(), &DataSource::argument);
  const std::vector<std::string> paths = cases::paths_from_arguments(model, arguments);
  if (paths.empty()) fail<InputError>("the model has no inputs");
  for (size_t i = 0; i < paths.size(); ++i) {
    const TensorInfo& input = model.inputs()[i];
    if (paths[i].empty()) {
      fail<InputError>("input {} has no file; give one .npy for each of the model's {} inputs",
                       quote(input.name), paths.size());
    }
    const Bytes contents = i < sources.size() ? sources[i].contents : Bytes();
    std::error_code no_folder;
    columns_.push_back(!contents && fs::is_directory(paths[i], no_folder)
                           ? open_folder(paths[i], ignored, input, model.options().limits)
                           : open_array(paths[i], contents, input, model.options().limits));
    if (columns_[i].size != size()) {
      fail<InputError>("{} has {} samples, but {} has {}", paths[0], size(), paths[i],
                       columns_[i].size);
    }
  }
}

DataSet::Column DataSet::open_array(const std::string& path, const Bytes& contents,
                                    const TensorInfo& input, const Limits& limits) {
  const formats::NpyRows rows = rows_of(path, contents, limits);
  const Shape shape = in_context(path, [&] {
    if (rows.size() == 0) fail<InputError>("there are no samples");
    if (rows.layout().is_opaque) graph::expect_takes_bits(rows.layout().dtype, input);
    const bool is_flat = rows.layout().shape.size() == 1 &&
                         rows.layout().shape[0] == formats::known_count(input.shape);
    return in_context(
        fmt::format("its first axis counts {} samples for input {}", rows.size(),
                    quote(input.name)),
        [&] { return is_flat ? input.shape : graph::fit_shape(rows.layout().shape, input); });
  });
  return {path, input, rows.size(),
          [=](int64_t index) { return in_context(path, [&] { return rows.at(index, shape); }); }};
}

DataSet::Column DataSet::open_folder(const std::string& path, const std::string& ignored,
                                     const TensorInfo& input, const Limits& limits) const {
  std::vector<std::pair<std::string, std::string>> sorted;
  for (const std::string& file : list_folder(path)) {
    std::error_code error;
    const std::string name = lower_case(fs::path(file).filename().string());
    if (lists(".bin .raw .npy", fs::path(name).extension().string()) && !name.starts_with('.') &&
        fs::is_regular_file(file, error) && !fs::equivalent(file, ignored, error)) {
      sorted.emplace_back(natural_key(name), file);
    }
  }
  if (sorted.empty()) fail<InputError>("{}: the folder has no .bin or .npy files", path);
  std::ranges::sort(sorted);
  std::vector<std::string> files;
  files.reserve(sorted.size());
  for (auto& [key, file] : sorted) files.push_back(std::move(file));
  const formats::Reading reading{.takes_reals = quantize_, .limits = limits};
  const auto at = [=](int64_t index) {
    return formats::SavedFile(files[index], limits).read(input, reading).tensor;
  };
  return {path, input, std::ssize(files), at, files};
}

std::vector<Tensor> DataSet::sample(int64_t index) const {
  std::vector<Tensor> inputs;
  inputs.reserve(columns_.size());
  for (const Column& column : columns_) {
    Tensor row = column.at(index);
    inputs.push_back(in_context(
        column.path, [&] { return cases::in_type_of(column.input, std::move(row), quantize_); }));
  }
  return inputs;
}

std::vector<Tensor> DataSet::reals(int64_t index) const {
  std::vector<Tensor> inputs;
  inputs.reserve(columns_.size());
  for (const Column& column : columns_) {
    Tensor row = column.at(index);
    const bool is_quantized =
        row.dtype() == column.input.dtype && !column.input.quantization.scales.empty();
    inputs.push_back(is_quantized ? dequantize(row, column.input) : std::move(row));
  }
  return inputs;
}

}  // namespace assay::tools
