// From the words of a text to a tensor's elements.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/tensors/saved.h"
#include "formats/tensors/saved_shape.h"
#include "graph/elements.h"
#include "graph/limits.h"

namespace assay::formats {
namespace {

bool has_0x(std::string_view cell) { return without_0x(cell).size() != cell.size(); }

// Also as C writes a float or a bool.
std::optional<double> real_in(std::string_view cell) {
  if (const std::optional<double> real = number_in<double>(cell)) return real;
  const std::string word = lower_case(cell);
  if (word == "true" || word == "false") return word == "true" ? 1 : 0;
  if (!word.ends_with('f') || word.find_first_of(".+-") == std::string::npos) return std::nullopt;
  return number_in<double>(cell.substr(0, cell.size() - 1));
}

// NumPy's savetxt and spreadsheets write whole numbers as 3.0 or 3e+00.
std::optional<int64_t> whole_number_in(std::string_view cell) {
  if (const std::optional<int64_t> value = number_in<int64_t>(cell)) return value;
  const std::optional<double> real = real_in(cell);
  if (!real || *real != std::trunc(*real) || std::abs(*real) >= 0x1p53) return std::nullopt;
  return static_cast<int64_t>(*real);
}

// `xxd -p` writes no blanks between its bytes.
void part_long_runs(Printed& printed) {
  const auto is_run = [](std::string_view cell) {
    return cell.size() % 2 == 0 && cell.find_first_not_of("0123456789abcdefABCDEF") == cell.npos;
  };
  std::vector<std::string_view>& cells = printed.cells;
  if (cells.empty() || cells[0].size() <= 20 || !std::ranges::all_of(cells, is_run)) return;
  std::vector<std::string_view> bytes;
  for (const std::string_view cell : cells) {
    for (size_t at = 0; at < cell.size(); at += 2) bytes.push_back(cell.substr(at, 2));
  }
  printed = {.source = printed.source, .cells = std::move(bytes), .is_hexdump = true};
}

class TextReader {
 public:
  TextReader(Printed printed, const std::string& path, const TensorInfo& wanted,
             const Reading& reading)
      : printed_(std::move(printed)), path_(path), wanted_(wanted), reading_(reading) {
    part_long_runs(printed_);
  }

  Saved read() {
    is_hex_ = choose_radix() == Radix::kHex;
    const bool has_bits = is_hex_ || (!cells().empty() && has_0x(cells()[0]));
    const DType dtype = reading_.takes_reals && !has_bits ? DType::kFloat32 : wanted_.dtype;
    const size_t per_element = has_bits && gives_bytes() ? size_of(dtype) : 1;
    drop_what_follows(per_element);
    int64_t count = std::ssize(cells()) / static_cast<int64_t>(per_element);
    std::optional<Shape> shape = in_context(path_, [&] { return shape_for(wanted_, count); });
    if (cells().size() % per_element != 0) shape.reset();
    if (reading_.is_dump && count < known_count(wanted_.shape)) {
      // The text may have been cut inside its last number.
      if (per_element == 1 && count > 0 && cells().back().end() == printed_.source.end()) --count;
      if (count > 0) shape = wanted_.shape;
    }
    if (!shape) {
      fail<FileError>("{}: it has {} values, but tensor {} has the shape {}", path_, cells().size(),
                      quote(wanted_.name), graph::to_string(wanted_.shape));
    }
    graph::check_size("tensor " + quote(wanted_.name), {dtype, *shape}, reading_.limits);
    Saved saved{Tensor(dtype, *shape), count};
    for (size_t i = 0; i < count * per_element; ++i) {
      if (store(cells()[i], per_element > 1 ? DType::kUint8 : dtype, saved.tensor, i)) continue;
      const std::string_view before = {printed_.source.begin(), cells()[i].begin()};
      fail<FileError>("{}:{}: value {}, {}, is not of type {}", path_,
                      1 + std::ranges::count(before, '\n'), i, quote(cells()[i]), name_of(dtype));
    }
    return saved;
  }

 private:
  const std::vector<std::string_view>& cells() const { return printed_.cells; }

  Radix choose_radix() const {
    if (printed_.is_hexdump) return Radix::kHex;
    if (reading_.radix != Radix::kUnknown) return reading_.radix;
    for (const Radix radix : {radix_shown(printed_, wanted_), reading_.fallback}) {
      if (radix != Radix::kUnknown) return radix;
    }
    const auto could_be_hex = [&](std::string_view cell) {
      return cell.size() == cells()[0].size() && hex_in(cell) && !has_0x(cell);
    };
    const auto reads_alike = [](std::string_view cell) { return hex_in(cell) < uint64_t{10}; };
    if (printed_.is_list || !std::ranges::all_of(cells(), could_be_hex) ||
        std::ranges::all_of(cells(), reads_alike) ||
        cells()[0].size() != 2 * size_of(wanted_.dtype)) {
      return Radix::kDecimal;
    }
    fail<InputError>(
        "{}: numbers such as {} may be decimal or hexadecimal; give --radix 10 or --radix 16",
        path_, quote(cells()[0]));
  }

  // Whether hexadecimal cells are the bytes of wider elements, in little-endian order.
  bool gives_bytes() const {
    const auto is_byte = [](std::string_view cell) { return without_0x(cell).size() == 2; };
    const int64_t count = known_count(wanted_.shape).value_or(0);
    if (printed_.is_hexdump) return true;
    if (std::ssize(cells()) == count && !is_float(wanted_.dtype)) return false;
    const auto fits_byte = [](std::string_view cell) { return hex_in(cell) <= uint64_t{255}; };
    return std::ranges::all_of(cells(), is_byte) ||
           (count > 0 && std::ssize(cells()) > count && std::ranges::all_of(cells(), fits_byte));
  }

  // Numbers under another heading, once the tensor is complete, are not its own.
  void drop_what_follows(size_t per_element) {
    const size_t full = known_count(wanted_.shape).value_or(0) * per_element;
    if (reading_.is_dump && full > 0 && std::ranges::binary_search(printed_.breaks, full))
      printed_.cells.resize(full);
  }

  static bool store_bits(std::string_view cell, DType dtype, Tensor& tensor, size_t index) {
    const std::optional<uint64_t> bits = hex_in(cell);
    if (!bits) return false;
    const size_t size = size_of(dtype);
    // printf's %x shows a negative int8 or int16 with the 32 bits of an int.
    if (size < 8 && *bits >> (8 * size) != 0 &&
        *bits >> (8 * size - 1) != UINT32_MAX >> (8 * size - 1)) {
      return false;
    }
    std::memcpy(&tensor.bytes()[index * size], &*bits, size);
    if (is_float(dtype) || dtype == DType::kUint64) return true;
    const int64_t value = graph::load_integer(dtype, tensor.bytes().data(), index);
    return value >= graph::lowest_integer(dtype) && value <= graph::highest_integer(dtype);
  }

  bool store(std::string_view cell, DType dtype, Tensor& tensor, size_t index) {
    if (is_hex_ || has_0x(cell)) return store_bits(cell, dtype, tensor, index);
    std::byte* elements = tensor.bytes().data();
    if (is_float(dtype)) {
      const std::optional<double> value = real_in(cell);
      if (!value) return false;
      graph::store_real(dtype, elements, index, *value);
      return std::isfinite(*value) == std::isfinite(graph::load_real(dtype, elements, index));
    }
    const std::optional<int64_t> value = whole_number_in(cell);
    if (!value) return false;
    has_negative_ |= *value < 0;
    has_byte_ |= *value > INT8_MAX;
    // A test bench often prints int8 as 0 to 255.
    if (reading_.is_dump && dtype == DType::kInt8 && has_byte_) {
      if (has_negative_) return false;
      dtype = DType::kUint8;
    }
    graph::store_integer(dtype, elements, index, *value);
    return *value >= graph::lowest_integer(dtype) && *value <= graph::highest_integer(dtype);
  }

  Printed printed_;
  const std::string& path_;
  const TensorInfo& wanted_;
  const Reading& reading_;
  bool is_hex_ = false;
  bool has_negative_ = false;
  bool has_byte_ = false;
};

}  // namespace

Radix radix_shown(const Printed& printed, const TensorInfo& wanted) {
  const std::vector<std::string_view>& cells = printed.cells;
  if (cells.empty() || printed.is_hexdump || has_0x(cells[0])) return Radix::kUnknown;
  const auto is_hex = [](std::string_view cell) { return hex_in(cell).has_value(); };
  if (!std::ranges::all_of(cells, is_hex)) return Radix::kDecimal;
  const auto has_letter = [&](std::string_view cell) {
    const bool may_be_real = is_float(wanted.dtype) && cell.size() % 2 != 0 && real_in(cell);
    return cell.find_first_not_of("0123456789") != cell.npos && !may_be_real;
  };
  if (std::ranges::any_of(cells, has_letter)) return Radix::kHex;
  const size_t width = cells[0].size(), size = size_of(wanted.dtype);
  const auto has_width = [&](std::string_view cell) { return cell.size() == width; };
  if (!std::ranges::all_of(cells, has_width)) return Radix::kDecimal;
  const std::optional<int64_t> count = known_count(wanted.shape);
  if (width == 2 && size > 1 && count && *count * size == cells.size()) return Radix::kHex;
  if (width != 2 * size) return Radix::kUnknown;
  // Only a hexadecimal number is padded with zeros, or has more digits than its type holds.
  const auto is_no_decimal = [&](std::string_view cell) {
    return cell[0] == '0' || is_float(wanted.dtype) ||
           !(number_in<int64_t>(cell) <= graph::highest_integer(wanted.dtype));
  };
  const bool may_be_real = is_float(wanted.dtype) && printed.is_list;
  return std::ranges::any_of(cells, is_no_decimal) && !may_be_real ? Radix::kHex : Radix::kUnknown;
}

Saved read_printed(Printed printed, const std::string& path, const TensorInfo& wanted,
                   const Reading& reading) {
  return TextReader(std::move(printed), path, wanted, reading).read();
}

}  // namespace assay::formats
