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
  const RelaxedJson json(text);
  const flexbuffers::Map fields = json.root();
  if (!fields["shape"].IsVector()) fail<FileError>("it states no shape");
  const std::string descr = fields["descr"].ToString();
  NpyLayout header{dtype_of(descr), descr.starts_with('>'),
                   whole_number(fields["fortran_order"]) == 1};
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

// The layout, and the elements.
std::pair<NpyLayout, Bytes> split_file(const Bytes& file) {
  // The version and the header's length follow the magic. That length grew to 4 bytes in version 2.
  const bool long_form = file.slice(kMagic.size(), 1).as<uint8_t>()[0] >= 2;
  const Bytes length = file.slice(8, long_form ? 4 : 2);
  const Bytes text =
      file.slice(8 + length.size(), long_form ? graph::load<uint32_t>(length.data(), 0)
                                              : graph::load<uint16_t>(length.data(), 0));
  const NpyLayout header =
      in_context("the .npy header", [&] { return parse_header(std::string(text.text())); });
  return {header, file.slice(8 + length.size() + text.size(),
                             graph::byte_count(header.dtype, header.shape))};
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

Tensor read_npy(const Bytes& file) {
  const auto [header, data] = split_file(file);
  return in_native_order(Tensor(TensorView{header.dtype, header.shape, data.data()}), header);
}

NpyRows::NpyRows(const Bytes& file) {
  std::tie(row_, data_) = split_file(file);
  if (row_.shape.empty()) fail<FileError>("the array is a single number");
  size_ = row_.shape.front();
  row_.shape.erase(row_.shape.begin());
}

Tensor NpyRows::at(int64_t index) const {
  Tensor row(row_.dtype, row_.shape);
  const std::span<std::byte> bytes = row.bytes();
  if (is_contiguous()) {
    std::copy_n(data_.data() + index * bytes.size(), bytes.size(), bytes.data());
  } else {
    const size_t size = size_of(row_.dtype);
    for (size_t at = 0; at < bytes.size(); at += size) {
      std::copy_n(data_.data() + at * size_ + index * size, size, &bytes[at]);
    }
  }
  return in_native_order(std::move(row), row_);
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
