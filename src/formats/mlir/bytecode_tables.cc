#include "formats/mlir/bytecode_tables.h"

#include <algorithm>

#include "base/fail.h"
#include "base/parse.h"
#include "formats/mlir/attribute_parser.h"
#include "formats/mlir/elements.h"

namespace assay::formats::mlir {
namespace {

using Kind = Attribute::Kind;

// The codes that the builtin dialect's attributes start with.
enum AttributeCode {
  kArray,
  kDictionary,
  kString,
  kTypedString,
  kSymbol,
  kTypeAttribute = 6,
  kInteger = 8,
  kFloat,
  kCallSite,
  kFileLocation,
  kFused,
  kFusedWithMetadata,
  kNamedLocation,
  kResource = 16,
  kDenseArray,
  kDenseElements,
  kDenseStrings,
  kFileRange = 22,
};

enum TypeCode { kIntegerType, kTensor = 13, kEncodedTensor, kUnrankedTensor = 18 };

constexpr std::pair<uint64_t, std::string_view> kPlainTypes[] = {
    {1, "index"},     {3, "bf16"},      {4, "f16"},        {5, "f32"},
    {6, "f64"},       {22, "f8E5M2"},   {24, "f8E4M3FN"},  {29, "f4E2M1FN"},
    {30, "f6E2M3FN"}, {31, "f6E3M2FN"}, {32, "f8E8M0FNU"}, {35, "mxi8"}};

void expect_tosa_1(std::string_view producer) {
  if (!producer.starts_with("MLIR")) return;
  const std::optional<int> major = number_in<int>(producer.substr(4, producer.find('.') - 4));
  if (major && *major > 0 && *major < 21)
    refuse_old_dialect(fmt::format("LLVM {} wrote it", *major));
}

}  // namespace

BytecodeTables::BytecodeTables(Module& module) : module_(module), file_(module.file) {
  file_.part(4);
  version_ = file_.number();
  if (version_ > since::kLatest) {
    fail<UnsupportedError>("MLIR bytecode of version {} is not implemented; Assay reads 0 to {}",
                           version_, since::kLatest);
  }
  expect_tosa_1(file_.terminated());
  while (!file_.at_end()) {
    const auto [id, contents] = file_.section();
    sections_[file_.checked(id, sections_.size())] = contents;
  }
  for (int id = kStrings; id <= kOperations; ++id) file_.verify(!sections_[id].at_end());
  read_strings();
  read_dialects();
  read_entries();
  read_resources();
  ByteReader& lists = sections_[kProperties];
  properties_.resize(lists.at_end() ? 0 : lists.count());
  for (ByteReader& list : properties_) list = lists.part(lists.number());
}

// Their sizes come first, from the last string to the first. Each ends in a zero.
void BytecodeTables::read_strings() {
  ByteReader& reader = sections_[kStrings];
  std::vector<size_t> sizes(reader.count());
  for (size_t& size : sizes) size = reader.count();
  std::ranges::reverse(sizes);
  for (const size_t size : sizes) {
    reader.verify(size > 0);
    strings_.push_back(reader.bytes(size).text().substr(0, size - 1));
  }
}

std::string_view BytecodeTables::string(ByteReader& reader) const {
  return strings_[reader.checked(reader.number(), strings_.size())];
}

std::string_view BytecodeTables::dialect(ByteReader& reader) const {
  return dialects_[reader.checked(reader.number(), dialects_.size())];
}

void BytecodeTables::read_dialects() {
  ByteReader& reader = sections_[kDialects];
  const auto flagged_name = [&](uint64_t first_version) {
    const auto [index, flag] =
        version_ >= first_version ? reader.flagged() : std::pair(reader.number(), false);
    return std::pair(strings_[reader.checked(index, strings_.size())].substr(0, kLongestName),
                     flag);
  };
  dialects_.resize(reader.count());
  for (std::string_view& known : dialects_) {
    const auto [name, has_version] = flagged_name(since::kDialectVersions);
    known = name;
    if (has_version) reader.section();
  }
  if (version_ >= since::kOptionalLocations) reader.number();
  while (!reader.at_end()) {
    const std::string_view prefix = dialect(reader);
    for (size_t left = reader.count(); left > 0; --left) {
      const auto [name, is_registered] = flagged_name(since::kProperties);
      names_.push_back({module_.keep(fmt::format("{:.64}.{:.64}", prefix, name)), is_registered});
    }
  }
}

void BytecodeTables::read_entries() {
  ByteReader& sizes = sections_[kEntrySizes];
  const size_t attribute_count = sizes.count(), type_count = sizes.count();
  const auto fill = [&](auto& entries, size_t count) {
    while (entries.size() < count) {
      const std::string_view owner = dialect(sizes);
      for (size_t left = sizes.count(); left > 0; --left) {
        const auto [size, has_own_encoding] = sizes.flagged();
        entries.push_back({owner, sections_[kEntries].part(size), !has_own_encoding});
      }
    }
  };
  fill(attributes_, attribute_count);
  fill(types_, type_count);
}

void BytecodeTables::read_resources() {
  constexpr int kBlob = 0;
  ByteReader& sizes = sections_[kResourceSizes];
  if (sizes.at_end()) return;
  // The groups of other owners than dialects come first.
  for (size_t group = 0, foreign = sizes.count(); !sizes.at_end(); ++group) {
    sizes.number();
    for (size_t left = sizes.count(); left > 0; --left) {
      const std::string_view key = string(sizes).substr(0, kLongestName);
      ByteReader contents = sections_[kResources].part(sizes.number());
      const bool is_blob = sizes.byte() == kBlob;
      if (group < foreign) continue;
      resource_keys_.push_back(key);
      if (!is_blob || contents.at_end()) continue;
      const uint64_t alignment = contents.number(), size = contents.number();
      contents.align(alignment);
      module_.resources[std::string(key)] = contents.bytes(size);
    }
  }
}

const BytecodeTables::OperationName& BytecodeTables::operation_name(uint64_t index) const {
  return names_[file_.checked(index, names_.size())];
}

ByteReader BytecodeTables::properties(uint64_t index) const {
  return properties_[file_.checked(index, properties_.size())];
}

const Attribute* BytecodeTables::attribute(uint64_t index) {
  Entry<Attribute>& entry = attributes_[file_.checked(index, attributes_.size())];
  if (entry.decoded != nullptr) return entry.decoded;
  const Deeper level(depth_);
  ByteReader reader = entry.bytes;
  if (entry.is_text) {
    Scanner scanner(reader.terminated());
    return entry.decoded = AttributeParser(scanner, module_).attribute();
  }
  return entry.decoded =
             module_.add(entry.dialect == "builtin" ? builtin_attribute(reader) : Attribute{});
}

const Type* BytecodeTables::type(uint64_t index) {
  Entry<Type>& entry = types_[file_.checked(index, types_.size())];
  if (entry.decoded != nullptr) return entry.decoded;
  const Deeper level(depth_);
  ByteReader reader = entry.bytes;
  if (entry.is_text) {
    Scanner scanner(reader.terminated());
    return entry.decoded = AttributeParser(scanner, module_).type();
  }
  if (entry.dialect == "quant") return entry.decoded = module_.add(quantized_type(reader));
  return entry.decoded = module_.add(entry.dialect == "builtin" ? builtin_type(reader)
                                                                : Type{.name = entry.dialect});
}

Attribute BytecodeTables::builtin_attribute(ByteReader& reader) {
  Attribute result;
  switch (const uint64_t code = reader.number()) {
    case kArray:
      result.kind = Kind::kList;
      for (size_t left = reader.count(); left > 0; --left)
        result.items.push_back(attribute(reader.number()));
      return result;
    case kDictionary:
      result.kind = Kind::kDictionary;
      for (size_t left = reader.count(); left > 0; --left)
        result.entries.push_back({attribute(reader.number())->text, attribute(reader.number())});
      return result;
    case kString:
    case kTypedString:
      return {Kind::kText, string(reader)};
    case kSymbol:
      return {Kind::kText, attribute(reader.number())->text};
    case kTypeAttribute:
      return {.kind = Kind::kType, .type = type(reader.number())};
    case kInteger:
    case kFloat: {
      const std::optional<DType> dtype = type(reader.number())->dtype;
      if (!dtype) return result;
      return number_from_bits(*dtype,
                              size_of(*dtype) == 1 ? reader.byte() : reader.signed_number());
    }
    case kResource:
    case kDenseArray:
    case kDenseElements:
    case kDenseStrings:
      return builtin_elements(code, reader);
    default:
      return builtin_location(code, reader);
  }
}

Attribute BytecodeTables::builtin_location(uint64_t code, ByteReader& reader) {
  Attribute result;
  const auto take_parts = [&](Kind kind, size_t count) {
    result.kind = kind;
    while (result.items.size() < count) result.items.push_back(attribute(reader.number()));
  };
  if (code == kCallSite) take_parts(Kind::kCallSite, 2);
  if (code == kFused || code == kFusedWithMetadata)
    take_parts(Kind::kFusedLocation, reader.count());
  if (code != kNamedLocation && code != kFileLocation && code != kFileRange) return result;
  result.text = attribute(reader.number())->text;
  if (code == kNamedLocation) {
    take_parts(Kind::kNamedLocation, 1);
    return result;
  }
  result.kind = Kind::kFileLocation;
  const size_t count = code == kFileRange ? reader.count() : 2;
  for (size_t i = 0; i < 2; ++i)
    result.integers.push_back(i < count ? static_cast<uint32_t>(reader.number()) : 0);
  return result;
}

Attribute BytecodeTables::builtin_elements(uint64_t code, ByteReader& reader) {
  Attribute result{.kind = Kind::kElements, .type = type(reader.number())};
  const std::optional<DType> dtype = result.type->dtype;
  if (code == kResource) {
    result.kind = Kind::kResource;
    result.text = resource_keys_[reader.checked(reader.number(), resource_keys_.size())];
  } else if (code == kDenseElements) {
    result.data = reader.bytes(reader.number());
  } else if (code == kDenseStrings) {
    // So LLVM 22 and 23 hold mxint8.
    std::vector<uint8_t> bits;
    for (reader.number(); dtype == DType::kMxInt8 && !reader.at_end();) {
      Scanner digits(string(reader).substr(0, 8));
      bits.push_back(take_bits(digits, *dtype));
    }
    result.data = Bytes::owning(std::move(bits));
  } else if (dtype && !is_float(*dtype)) {
    result.kind = Kind::kIntegers;
    result.integers.resize(reader.count());
    reader.number();
    for (int64_t& integer : result.integers) {
      uint64_t bits = 0;
      for (size_t i = 0; i < raw_size(*dtype); ++i) bits |= uint64_t{reader.byte()} << 8 * i;
      integer = number_from_bits(*dtype, bits).integer;
    }
  } else {
    return {};
  }
  return result;
}

Type BytecodeTables::builtin_type(ByteReader& reader) {
  constexpr uint64_t kUnsigned = 2;
  const uint64_t code = reader.number();
  for (const auto& [plain, name] : kPlainTypes) {
    if (plain == code) return element_type(name);
  }
  if (code == kIntegerType) {
    const uint64_t form = reader.number();
    return element_type(
        module_.keep(fmt::format("{}{}", form % 4 == kUnsigned ? "ui" : "i", form / 4)));
  }
  if (code == kUnrankedTensor) return tensor_type(*type(reader.number()), {}, false);
  if (code != kTensor && code != kEncodedTensor)
    return {.name = module_.keep(fmt::format("builtin type {}", code))};
  if (code == kEncodedTensor) reader.number();
  Shape shape(reader.count());
  for (int64_t& size : shape) size = std::max(reader.signed_number(), kUnknownDimension);
  return tensor_type(*type(reader.number()), std::move(shape));
}

Type BytecodeTables::quantized_type(ByteReader& reader) {
  constexpr uint64_t kUniform = 4, kPerAxis = 5;
  const uint64_t code = reader.number();
  if (code != kUniform && code != kPerAxis) return {.name = "quant"};
  const bool is_signed = reader.flagged().second;
  const std::string_view storage = type(reader.number())->name.substr(0, 16);
  return element_type(
      is_signed || !storage.starts_with('i') ? storage : module_.keep("u" + std::string(storage)));
}

}  // namespace assay::formats::mlir
