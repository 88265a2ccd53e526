#include "tools/data_set.h"

#include <algorithm>

#include "assay/quantize.h"
#include "base/fail.h"
#include "base/mapped_file.h"
#include "base/text.h"
#include "cases/inputs.h"
#include "formats/sniff.h"
#include "graph/fit.h"
#include "graph/tensor_type.h"

namespace assay::tools {
namespace {

// How much of a file is read before its pages are given back.
constexpr int64_t kResidentBytes = 16 << 20;

}  // namespace

DataSet::DataSet(const Model& model, const std::vector<DataSource>& sources, bool quantize)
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
    columns_.push_back(open(paths[i], i < sources.size() ? sources[i].contents : Bytes(), input));
    if (columns_[i].rows.size() != size()) {
      fail<InputError>("{} has {} samples, but {} has {}", paths[0], size(), paths[i],
                       columns_[i].rows.size());
    }
  }
}

DataSet::Column DataSet::open(const std::string& path, const Bytes& contents,
                              const TensorInfo& input) {
  const Bytes file = contents ? contents : map_file(path);
  return in_context(path, [&]() -> Column {
    if (!formats::is_npy(file)) formats::refuse_foreign(file, "an array in .npy");
    formats::NpyRows rows(file);
    if (rows.size() == 0) fail<InputError>("there are no samples");
    in_context(fmt::format("its first axis counts {} samples for input {}", rows.size(),
                           quote(input.name)),
               [&] { graph::fit_shape(rows.row_shape(), input); });
    return {path, input, file, std::move(rows), !contents};
  });
}

std::vector<Tensor> DataSet::sample(int64_t index) const {
  std::vector<Tensor> inputs;
  inputs.reserve(columns_.size());
  for (const Column& column : columns_) {
    Tensor row = in_context(column.path, [&] { return read(column, index); });
    const Shape shape = graph::fit_shape(row.shape(), column.input);
    inputs.push_back(shape == row.shape() ? std::move(row)
                                          : Tensor({row.dtype(), shape, row.bytes().data()}));
  }
  return inputs;
}

std::vector<Tensor> DataSet::reals(int64_t index) const {
  std::vector<Tensor> inputs;
  inputs.reserve(columns_.size());
  for (const Column& column : columns_) {
    Tensor row = column.rows.at(index);
    const bool is_quantized =
        row.dtype() == column.input.dtype && !column.input.quantization.scales.empty();
    inputs.push_back(is_quantized ? dequantize(row, column.input) : std::move(row));
  }
  return inputs;
}

Tensor DataSet::read(const Column& column, int64_t index) const {
  Tensor row = column.rows.at(index);
  const int64_t rows_resident = kResidentBytes / (std::ssize(row.bytes()) + 1) + 1;
  if (column.is_mapped && column.rows.is_contiguous() && index % rows_resident == 0)
    release_pages(column.file);

  const TensorInfo& input = column.input;
  if (row.dtype() == input.dtype) return row;
  const bool has_scale = !input.quantization.scales.empty() && !is_float(input.dtype);
  if (quantize_ && (has_scale || is_float(row.dtype()))) return quantize(row, input);
  try {
    return graph::convert(row, input.dtype);
  } catch (const InputError& error) {
    fail<InputError>("{}{}", error.what(), has_scale ? " (--quantize takes real numbers)" : "");
  }
}

}  // namespace assay::tools
