#include "formats/tensors/npy.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "base/fail.h"
#include "base/sizes.h"
#include "base/text.h"
#include "formats/flat/relaxed_json.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::formats {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

DType dtype_of(std::string_view descr) {
  using enum DType;
  static constexpr std::pair<std::string_view, DType> kCodes[] = {
      {"b1", kBool},    {"i1", kInt8},    {"i2", kInt16},  {"i4", kInt32},  {"i8", kInt64},
      {"u1", kUint8},   {"u2", kUint16},  {"u4", kUint32}, {"u8", kUint64}, {"f2", kFloat16},
      {"f4", kFloat32}, {"f8", kFloat64}, {"f1", kUint8},  {"V1", kUint8},  {"V2", kUint16}};
  for (const auto& [code, dtype] : kCodes) {
    if (descr.size() == 3 && descr.ends_with(code)) return dtype;
  }
  fail<FileError>("the array's type, {}, is not one of plain integers or floats", quote(descr));
}

std::string descr_of(DType dtype) {
  using enum DType;
  const size_t size = size_of(dtype);
  if (dtype == kBFloat16 || dtype == kFloat8E4M3 || dtype == kFloat8E8M0) {
    return fmt::format("<V{}", size);
  }
  char kind = graph::is_unsigned(dtype) ? 'u' : 'i';
  if (is_float(dtype)) kind = size == 1 ? 'u' : 'f';
  return fmt::format("{}{}{}", size == 1 ? '|' : '<', dtype == kBool ? 'b' : kind, size);
}

// The header is a Python literal, which differs from relaxed JSON in its tuples and booleans.
NpyLayout parse_header(std::string text) {
  std::replace(text.begin(), text.end(), '(', '[');
  std::replace(text.begin(), text.end(), ')', ']');
  for (const std::string_view word : {"True", "False"}) {
    const size_t at = text.find(word);
    if (at != std::string::npos) text.replace(at, word.size(), lower_case(word));
  }
  // Python 2 wrote a long integer as 3L.
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at] == 'L' && text[at - 1] >= '0' && text[at - 1] <= '9') text[at] = ' ';
  }
  const RelaxedJson json(text);
  const flexbuffers::Map fields = json.root();
  if (!fields["shape"].IsVector()) fail<FileError>("it states no shape");
  const std::string descr = fields["descr"].ToString();
  NpyLayout header{dtype_of(descr), descr.starts_with('>'),
                   whole_number(fields["fortran_order"]) == 1};
  header.is_opaque = descr[1] == 'V' || descr.ends_with("f1");
  const flexbuffers::Vector shape = fields["shape"].AsVector();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (!shape[axis].IsInt() || shape[axis].AsInt64() < 0) {
      fail<FileError>("its shape has the dimension {}", printable(shape[axis].ToString()));
    }
    header.shape.push_back(shape[axis].AsInt64());
  }
  return header;
}

Tensor from_fortran_order(const Tensor& stored) {
  Tensor tensor(stored.dtype(), stored.shape());
  const size_t size = size_of(stored.dtype());
  for (int64_t from = 0, count = stored.size(); from < count; ++from) {
    int64_t to = 0, rest = from;
    for (const int64_t dimension : stored.shape()) {
      to = to * dimension + rest % dimension;
      rest /= dimension;
    }
    std::copy_n(&stored.bytes()[from * size], size, &tensor.bytes()[to * size]);
  }
  return tensor;
}

// The layout, and where the elements start.
std::pair<NpyLayout, size_t> read_header(const NpyRows::Reader& read) {
  // The version and the header's length follow the magic. That length grew to 4 bytes in version 2.
  const bool long_form = read(kMagic.size(), 1).as<uint8_t>()[0] >= 2;
  const Bytes length = read(8, long_form ? 4 : 2);
  const Bytes text = read(8 + length.size(), long_form ? graph::load<uint32_t>(length.data(), 0)
                                                       : graph::load<uint16_t>(length.data(), 0));
  return {in_context("the .npy header", [&] { return parse_header(std::string(text.text())); }),
          8 + length.size() + text.size()};
}

std::pair<NpyLayout, size_t> read_header(const Bytes& file) {
  return read_header([&](size_t offset, size_t count) { return file.slice(offset, count); });
}

// From the elements as the file holds them.
Tensor in_native_order(Tensor tensor, const NpyLayout& header) {
  if (header.big_endian) {
    const auto size = static_cast<ptrdiff_t>(size_of(header.dtype));
    for (auto at = tensor.bytes().begin(); at != tensor.bytes().end(); at += size) {
      std::reverse(at, at + size);
    }
  }
  return header.fortran_order ? from_fortran_order(tensor) : std::move(tensor);
}

}  // namespace

bool is_npy(const Bytes& file) { return file.text().starts_with(kMagic); }

NpyLayout npy_layout(const Bytes& file) { return read_header(file).first; }

Tensor read_npy(const Bytes& file) {
  const auto [header, start] = read_header(file);
  const Bytes data = file.slice(start, graph::byte_count(header.dtype, header.shape));
  return in_native_order(Tensor(TensorView{header.dtype, header.shape, data.data()}), header);
}

NpyRows::NpyRows(Reader read, size_t file_size) : read_(std::move(read)) {
  std::tie(row_, start_) = read_header(read_);
  const size_t bytes = graph::byte_count(row_.dtype, row_.shape);
  expect_inside(start_, bytes, file_size);
  if (row_.shape.empty()) fail<FileError>("the array is a single number");
  size_ = row_.shape.front();
  row_.shape.erase(row_.shape.begin());
  if (row_.fortran_order) whole_ = read_(start_, bytes);
}

Tensor NpyRows::at(int64_t index, const Shape& shape) const {
  Tensor row(row_.dtype, row_.fortran_order ? row_.shape : shape);
  const std::span<std::byte> bytes = row.bytes();
  if (!row_.fortran_order) {
    std::ranges::copy(read_(start_ + index * bytes.size(), bytes.size()).span(), bytes.begin());
    return in_native_order(std::move(row), row_);
  }
  const size_t size = size_of(row_.dtype);
  for (size_t at = 0; at < bytes.size(); at += size) {
    std::copy_n(whole_.data() + at * size_ + index * size, size, &bytes[at]);
  }
  return Tensor({row_.dtype, shape, in_native_order(std::move(row), row_).bytes().data()});
}

std::string npy_header(DType dtype, std::span<const int64_t> shape) {
  std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", descr_of(dtype),
                  fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  constexpr int64_t kPreamble = 10;
  header.resize(round_up(kPreamble + std::ssize(header) + 1, 64) - kPreamble, ' ');
  header.back() = '\n';
  std::string file(kMagic);
  file += {1, 0, static_cast<char>(header.size() & 0xFF), static_cast<char>(header.size() >> 8)};
  return file + header;
}

std::string write_npy(const TensorView& tensor) {
  std::string file = npy_header(tensor.dtype, tensor.shape);
  return file.append(static_cast<const char*>(tensor.data),
                     graph::byte_count(tensor.dtype, tensor.shape));
}

}  // namespace assay::formats
