#include "formats/mlir/elements.h"

#include <algorithm>

#include "base/fail.h"
#include "base/parse.h"
#include "base/sizes.h"
#include "base/text.h"
#include "formats/tensors/packing.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::formats::mlir {
namespace {

std::optional<uint64_t> bits_in(std::string_view literal, DType dtype) {
  const bool is_negative = literal.starts_with('-');
  const std::string_view digits = literal.substr(is_negative ? 1 : 0);
  const bool is_hex = digits.starts_with("0x");
  if (is_float(dtype) && dtype != DType::kMxInt8 && !is_hex) {
    const std::optional<double> real = number_in<double>(literal);
    if (!real) return std::nullopt;
    uint64_t bits = 0;
    graph::store_real(dtype, &bits, 0, *real);
    return bits;
  }
  // A signless integer may be written as signed or as unsigned.
  const std::optional<uint64_t> magnitude = is_hex ? hex_in(digits) : number_in<uint64_t>(digits);
  const uint64_t all_ones = UINT64_MAX >> (64 - bits_of(dtype));
  if (!magnitude || *magnitude > (is_negative ? all_ones / 2 + 1 : all_ones)) return std::nullopt;
  return (is_negative ? 0 - *magnitude : *magnitude) & all_ones;
}

class ElementReader {
 public:
  ElementReader(Scanner& scanner, DType dtype) : scanner_(scanner), dtype_(dtype) {}

  void list(std::span<const int64_t> shape) {
    if (shape.empty()) return element();
    const size_t start = scanner_.position();
    int64_t count = 0;
    scanner_.expect("[");
    scanner_.list_until("]", [&] {
      list(shape.subspan(1));
      ++count;
    });
    if (count == shape[0]) return;
    scanner_.seek(start);
    fail<FileError>("the list must have the {} entries of its type, but has {}", shape[0], count);
  }

  void element() {
    uint64_t bits = 0;
    if (dtype_ == DType::kMxInt8 && scanner_.peek() == '"') {
      Scanner digits(scanner_.quoted());
      bits = take_bits(digits, dtype_);
    } else {
      bits = take_bits(scanner_, dtype_);
    }
    if (scanner_.take(":")) scanner_.word();
    // Alone, this byte means true for all, whether or not bits are packed.
    if (dtype_ == DType::kBool && bits != 0) bits = UINT8_MAX;
    raw_.append(reinterpret_cast<const char*>(&bits), raw_size(dtype_));
  }

  Bytes finish() { return Bytes::owning(std::move(raw_)); }

 private:
  Scanner& scanner_;
  DType dtype_;
  std::string raw_;
};

Bytes unpacked_booleans(int64_t count, std::span<const uint8_t> raw) {
  const bool is_packed = std::ssize(raw) != count;
  std::vector<uint8_t> flags(count);
  for (int64_t i = 0; i < count; ++i) flags[i] = (is_packed ? raw[i / 8] >> i % 8 : raw[i]) & 1;
  return Bytes::owning(std::move(flags));
}

Bytes repeated(const Bytes& element, int64_t count) {
  std::vector<std::byte> all(count * element.size());
  for (auto next = all.begin(); next != all.end();)
    next = std::ranges::copy(element.span(), next).out;
  return Bytes::owning(std::move(all));
}

}  // namespace

uint64_t take_bits(Scanner& scanner, DType dtype) {
  if (dtype == DType::kBool && scanner.take_word("true")) return 1;
  if (dtype == DType::kBool && scanner.take_word("false")) return 0;
  const size_t start = scanner.position();
  const std::string_view literal = scanner.number();
  if (const std::optional<uint64_t> bits = bits_in(literal, dtype)) return *bits;
  scanner.seek(start);
  fail<FileError>("{} is no number of the type {}", quote(literal), element_name(dtype));
}

Bytes take_elements(Scanner& scanner, const Type& type) {
  const size_t start = scanner.position();
  if (scanner.peek() == '"') {
    const std::string_view text = scanner.quoted();
    const size_t end = scanner.position();
    scanner.seek(start);
    if (type.dtype != DType::kMxInt8 || text.size() > 4) {
      Bytes raw = from_hex(text);
      scanner.seek(end);
      return raw;
    }
  }
  ElementReader reader(scanner, *type.dtype);
  if (scanner.peek() == '[') {
    reader.list(type.shape);
  } else if (scanner.peek() != '>') {
    reader.element();
  }
  return reader.finish();
}

Bytes packed_elements(DType dtype, int64_t count, const Bytes& raw) {
  const auto size = static_cast<int64_t>(raw.size()), each = static_cast<int64_t>(raw_size(dtype));
  const bool is_whole = size == checked_multiply(count, each);
  if (dtype == DType::kBool && (is_whole || size == divide_up(count, 8)))
    return unpacked_booleans(count, raw.as<uint8_t>());
  if (!is_whole && size != each) {
    fail<FileError>("a constant of {} elements of {} must have {} bytes, but has {}", count,
                    element_name(dtype), count * each, size);
  }
  if (dtype == DType::kBool) return repeated(unpacked_booleans(1, raw.as<uint8_t>()), count);
  const Bytes all = is_whole ? raw : repeated(raw, count);
  return bits_of(dtype) < 8 ? pack({dtype, {&count, 1}, all.data()}) : all.aligned(size_of(dtype));
}

}  // namespace assay::formats::mlir
