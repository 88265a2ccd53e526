#include "formats/tensors/csv.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/fail.h"
#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/sniff.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::formats {
namespace {

// NumPy's savetxt and spreadsheets write whole numbers as 3.0 or 3e+00.
std::optional<int64_t> whole_number_in(std::string_view text) {
  if (const std::optional<int64_t> value = number_in<int64_t>(text)) return value;
  const std::optional<double> real = number_in<double>(text);
  if (!real || *real != std::trunc(*real) || std::abs(*real) >= 0x1p53) return std::nullopt;
  return static_cast<int64_t>(*real);
}

bool store(std::string_view text, Tensor& tensor, int64_t index) {
  const DType dtype = tensor.dtype();
  if (is_float(dtype)) {
    const std::optional<double> value = number_in<double>(text);
    if (!value) return false;
    graph::store_real(dtype, tensor.bytes().data(), index, *value);
    return std::isfinite(*value) ==
           std::isfinite(graph::load_real(dtype, tensor.bytes().data(), index));
  }
  const std::optional<int64_t> value = whole_number_in(text);
  if (!value) return false;
  graph::store_integer(dtype, tensor.bytes().data(), index, *value);
  return *value >= graph::lowest_integer(dtype) && *value <= graph::highest_integer(dtype);
}

Shape shape_for(Shape declared, int64_t count) {
  const auto open = std::find(declared.begin(), declared.end(), kUnknownDimension);
  std::replace(open, declared.end(), kUnknownDimension, int64_t{1});
  if (open != declared.end()) *open = count / std::max<int64_t>(graph::element_count(declared), 1);
  return declared;
}

}  // namespace

Tensor read_csv(const std::string& path, const TensorInfo& wanted, int64_t file_limit) {
  const Bytes file = read_file(path, file_limit);
  const std::string_view text = text_of(file, path);
  const std::vector<std::string_view> cells = split(text, ",;\" \t\r\n");
  const Shape shape = shape_for(wanted.shape, std::ssize(cells));
  if (graph::element_count(shape) != std::ssize(cells)) {
    fail<FileError>("{}: it has {} values, but tensor {} has the shape {}", path, cells.size(),
                    quote(wanted.name), graph::to_string(wanted.shape));
  }
  Tensor tensor(wanted.dtype, shape);
  for (int64_t i = 0; i < std::ssize(cells); ++i) {
    if (store(cells[i], tensor, i)) continue;
    fail<FileError>("{}:{}: value {}, {}, is not of type {}", path,
                    1 + std::ranges::count(text.substr(0, cells[i].begin() - text.begin()), '\n'),
                    i, quote(cells[i]), name_of(wanted.dtype));
  }
  return tensor;
}

}  // namespace assay::formats
