#include "tools/eval/labels.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/fail.h"
#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/sniff.h"
#include "formats/tensors/npy.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::tools {
namespace {

bool is_class_number(double value) {
  return value >= 0 && value < 0x1p53 && value == std::trunc(value);
}

// A line ends in LF, CR LF or CR.
int64_t line_number(std::string_view text, std::string_view line) {
  const std::string_view before = text.substr(0, line.data() - text.data());
  return 1 + std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
}

std::vector<int64_t> labels_in_text(std::string_view text) {
  std::vector<int64_t> labels;
  bool may_be_header = true;
  for (const std::string_view line : split(text, "\r\n")) {
    const std::vector<std::string_view> cells = split(line, ",;\" \t");
    if (cells.empty() || cells[0].starts_with('#')) continue;
    // As a float, since numpy.savetxt writes 3 as 3.000000000000000000e+00.
    const std::optional<double> number = number_in<double>(cells[0]);
    if (std::exchange(may_be_header, false) && !number) continue;
    if (cells.size() != 1 || !number || !is_class_number(*number)) {
      fail<FileError>("line {} must be one class number, from 0 up, but is {}",
                      line_number(text, line), quote(line));
    }
    labels.push_back(static_cast<int64_t>(*number));
  }
  return labels;
}

}  // namespace

std::vector<int64_t> labels_of(const TensorView& array) {
  if (array.shape.empty() || graph::element_count(array.shape) != array.shape[0]) {
    fail<InputError>("the labels must be one class number for each sample, but have the shape {}{}",
                     graph::to_string(array.shape),
                     array.shape.size() == 2 ? "; if they are one-hot, take their argmax" : "");
  }
  std::vector<int64_t> labels;
  for (int64_t i = 0; i < array.shape[0]; ++i) {
    const double value = graph::load_real(array.dtype, array.data, i);
    if (!is_class_number(value)) {
      fail<InputError>("sample {}: the label must be a class number, from 0 up, but is {}", i,
                       value);
    }
    labels.push_back(static_cast<int64_t>(value));
  }
  return labels;
}

std::vector<int64_t> read_labels(const std::string& path, const Limits& limits) {
  const Bytes file = read_file(path, limits.file_bytes);
  return in_context(path, [&] {
    if (formats::is_npy(file)) return labels_of(formats::read_npy(file));
    if (file.text().find('\0') != std::string_view::npos) {
      formats::refuse_foreign(file, "labels in .npy or as text");
    }
    return labels_in_text(without_bom(file.text()));
  });
}

}  // namespace assay::tools
