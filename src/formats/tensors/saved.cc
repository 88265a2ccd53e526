#include "formats/tensors/saved.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include <cmath>
#include "base/fail.h"
#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/sniff.h"
#include "formats/tensors/npy.h"
#include "formats/tensors/saved_shape.h"
#include "formats/tensors/tensor_file.h"
#include "graph/elements.h"
#include "graph/fit.h"
#include "graph/limits.h"

namespace assay::formats {
namespace {

constexpr std::string_view kRawExtensions = ".bin .raw";
constexpr std::string_view kTextExtensions = ".csv .txt .hex .log .c .cc .cpp .h .hpp .inc";

std::string extension_of(const std::string& path) {
  return lower_case(std::filesystem::path(path).extension().string());
}

// Numbers in braces are no JSON, which has a key first.
bool is_tensor_json(const Bytes& file) {
  const std::string_view start = file.text().substr(0, 256);
  return is_json(file) && start.find(':') < start.find_first_of("0123456789");
}

// The sizes of a shape's leading parts, which merging axes or adding some of 1 never adds to.
std::set<int64_t> leading_sizes(const Shape& shape) {
  std::set<int64_t> sizes = {1};
  int64_t size = 1;
  for (const int64_t dimension : shape) sizes.insert(size *= dimension);
  return sizes;
}

bool merges_axes_of(const Shape& shape, const Shape& wanted) {
  return known_count(wanted) == graph::element_count(shape) &&
         std::ranges::includes(leading_sizes(wanted), leading_sizes(shape));
}

Saved fitted(TensorView view, TensorInfo wanted, const Reading& reading) {
  if (reading.is_dump && graph::as_signed(view.dtype) == graph::as_signed(wanted.dtype))
    view.dtype = wanted.dtype;
  if (reading.takes_reals) wanted.dtype = view.dtype;
  try {
    return {graph::fit(view, wanted), graph::element_count(view.shape)};
  } catch (const InputError& error) {
    const bool may_be_real = is_float(view.dtype) && !wanted.quantization.scales.empty();
    fail<InputError>("{}{}", error.what(),
                     may_be_real && !reading.is_dump && !reading.takes_reals
                         ? " (--quantize takes real numbers)"
                         : "");
  }
}

// The first `count` elements of a tensor of `shape`.
Saved padded(const TensorView& flat, const Shape& shape, const TensorInfo& wanted,
             const Reading& reading) {
  const int64_t count = flat.shape[0];
  const Tensor start = fitted(flat, {.dtype = wanted.dtype, .shape = {count}}, reading).tensor;
  graph::check_size("it", {start.dtype(), shape}, reading.limits);
  Saved saved{Tensor(start.dtype(), shape), count};
  std::ranges::copy(start.bytes(), saved.tensor.bytes().begin());
  return saved;
}

Saved fit_array(const Tensor& array, const TensorInfo& wanted, const Reading& reading) {
  TensorView view = array;
  const std::optional<int64_t> count = known_count(wanted.shape);
  if (reading.is_dump && array.shape().size() == 1 && array.size() > 0 && array.size() < count)
    return padded(view, wanted.shape, wanted, reading);
  Shape shape = array.shape();
  if (wanted.ranked && merges_axes_of(shape, wanted.shape)) {
    shape = wanted.shape;
  } else if (wanted.ranked && !count && shape.size() == 1 &&
             std::ranges::count(wanted.shape, kUnknownDimension) == 1) {
    shape = shape_for(wanted, array.size()).value_or(shape);
  }
  view.shape = shape;
  return fitted(view, wanted, reading);
}

// Quantized data seldom has, in each four bytes, the sign and exponent of an everyday number.
bool looks_like_floats(const Bytes& file) {
  const std::span<const float> reals = file.as<float>();
  const auto is_usual = [](float x) { return std::abs(x) > 1e-3F && std::abs(x) < 1e5F; };
  const auto is_possible = [](float x) {
    return x == 0 || (std::abs(x) > 1e-20F && std::abs(x) < 1e10F);
  };
  return file.size() % sizeof(float) == 0 && reals.size() >= 8 &&
         std::ranges::all_of(reals, is_possible) && std::ranges::any_of(reals, is_usual);
}

Saved read_raw(const Bytes& file, const TensorInfo& wanted, const Reading& reading) {
  using enum DType;
  std::vector<DType> candidates = is_float(wanted.dtype) || reading.takes_reals
                                      ? std::vector{wanted.dtype, kFloat32, kFloat64}
                                      : std::vector{wanted.dtype, kInt16, kInt32, kInt64};
  const Bytes aligned = file.aligned(8);
  // With an unknown size, the number of bytes cannot tell floats from more of the integers.
  if (!known_count(wanted.shape) && !wanted.quantization.scales.empty() &&
      !is_float(wanted.dtype) && looks_like_floats(aligned)) {
    if (!reading.takes_reals)
      fail<InputError>("its bytes look like float32; give --quantize, or else a .npy");
    candidates = {kFloat32};
  }
  for (const DType dtype : candidates) {
    if (size_of(dtype) < size_of(wanted.dtype) || file.size() % size_of(dtype) != 0) continue;
    const Shape flat = {static_cast<int64_t>(file.size() / size_of(dtype))};
    std::optional<Shape> shape = shape_for(wanted, flat[0]);
    if (reading.is_dump && dtype == wanted.dtype && flat[0] > 0 &&
        flat[0] < known_count(wanted.shape)) {
      shape = wanted.shape;
    }
    if (shape) return padded({dtype, flat, aligned.data()}, *shape, wanted, reading);
  }
  const std::optional<int64_t> count = known_count(wanted.shape);
  fail<FileError>("it has {} bytes, but {} {} has {}", file.size(), name_of(wanted.dtype),
                  graph::to_string(wanted.shape),
                  count ? fmt::to_string(*count * size_of(wanted.dtype)) : "no such size");
}

}  // namespace

SavedFile::SavedFile(std::string path, const Limits& limits)
    : path_(std::move(path)), contents_(read_file_or_pipe(path_, limits.file_bytes)) {}

SavedFile::SavedFile(std::string path, Bytes contents)
    : path_(std::move(path)), contents_(std::move(contents)) {}

SavedFile::Kind SavedFile::kind_for(const TensorInfo& wanted) const {
  const std::string extension = extension_of(path_);
  const std::string_view text = without_bom(contents_.text());
  const std::optional<int64_t> count = known_count(wanted.shape);
  const bool has_size = count && *count * size_of(wanted.dtype) == contents_.size();
  if (is_npy(contents_)) return Kind::kArray;
  if (lists(kRawExtensions, extension) && has_size) return Kind::kRaw;
  if (is_tensor_json(contents_) || lists(".npy .npz .json", extension)) return Kind::kArray;
  if (lists(kRawExtensions, extension)) return Kind::kRaw;
  if (lists(kTextExtensions, extension)) return Kind::kText;
  const bool is_text = std::ranges::all_of(text, [](char c) {
    return (c >= ' ' && c <= '~') || c == '\n' || c == '\r' || c == '\t' || c == '\x1b';
  });
  // No text of the raw size has room for all values.
  if (is_text && !text.empty() && !(has_size && size_of(wanted.dtype) == 1)) return Kind::kText;
  // A file of another kind, such as a picture, is named as that.
  return has_size || extension.empty() ? Kind::kRaw : Kind::kArray;
}

Printed SavedFile::printed(const std::string& text, const TensorInfo& wanted) const {
  const int64_t count = known_count(wanted.shape).value_or(kUnknownDimension);
  Printed printed = in_context(path_, [&] {
    return printed_in_file(text, count, count * static_cast<int64_t>(size_of(wanted.dtype)));
  });
  printed.is_list |= extension_of(path_) == ".csv";
  return printed;
}

Radix SavedFile::radix_shown(const TensorInfo& wanted) const {
  if (kind_for(wanted) != Kind::kText) return Radix::kUnknown;
  const std::string text = without_colours(text_of(contents_, path_));
  return formats::radix_shown(printed(text, wanted), wanted);
}

Saved SavedFile::read(const TensorInfo& wanted, const Reading& reading) const {
  const Kind kind = kind_for(wanted);
  if (kind == Kind::kText) {
    const std::string text = without_colours(text_of(contents_, path_));
    return read_printed(printed(text, wanted), path_, wanted, reading);
  }
  const std::string context = fmt::format("{}: for tensor {}", path_, quote(wanted.name));
  if (kind == Kind::kRaw)
    return in_context(context, [&] { return read_raw(contents_, wanted, reading); });
  const Tensor array = in_context(path_, [&] { return parse_tensor(contents_, wanted); });
  return in_context(context, [&] { return fit_array(array, wanted, reading); });
}

bool is_tensor_path(const std::string& path) {
  const std::string extension = extension_of(path);
  return extension == ".npy" || lists(kRawExtensions, extension) ||
         lists(kTextExtensions, extension);
}

}  // namespace assay::formats
