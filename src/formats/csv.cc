#include "formats/csv.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/sniff.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::formats {
namespace {

template <class Number>
bool parse(std::string_view text, Number& value) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

// NumPy's savetxt and spreadsheets write whole numbers as 3.0 or 3e+00.
bool parse_whole(std::string_view text, int64_t& value) {
  if (parse(text, value)) return true;
  double real = 0;
  if (!parse(text, real) || real != std::trunc(real) || std::abs(real) >= 0x1p53) return false;
  value = static_cast<int64_t>(real);
  return true;
}

bool store(std::string_view text, Tensor& tensor, int64_t index) {
  const DType dtype = tensor.dtype();
  if (is_float(dtype)) {
    double value = 0;
    if (!parse(text, value)) return false;
    graph::store_real(dtype, tensor.bytes().data(), index, value);
    return std::isfinite(value) ==
           std::isfinite(graph::load_real(dtype, tensor.bytes().data(), index));
  }
  int64_t value = 0;
  if (!parse_whole(text, value)) return false;
  graph::store_integer(dtype, tensor.bytes().data(), index, value);
  return value >= graph::lowest_integer(dtype) && value <= graph::highest_integer(dtype);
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
