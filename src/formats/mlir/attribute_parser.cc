#include "formats/mlir/attribute_parser.h"

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/mlir/elements.h"

namespace assay::formats::mlir {

using Kind = Attribute::Kind;

const Type* AttributeParser::type() {
  const Deeper level(depth_);
  if (scanner_.peek() == '(') return function_type();
  if (scanner_.peek() == '!') return dialect_type();
  const std::string_view name = scanner_.word();
  if (name.empty()) scanner_.fail_expecting("a type");
  if (name == "tensor") return tensor();
  if (scanner_.touches('<')) scanner_.bracketed();
  return module_.add(element_type(name));
}

std::vector<const Type*> AttributeParser::types() {
  if (!scanner_.take("(")) return {type()};
  std::vector<const Type*> list;
  scanner_.list_until(")", [&] { list.push_back(type()); });
  return list;
}

const Type* AttributeParser::function_type() {
  if (scanner_.peek() != '(') scanner_.fail_expecting("the types of the operands in parentheses");
  Type function{.kind = Type::Kind::kFunction, .name = "a function", .inputs = types()};
  scanner_.expect("->");
  function.results = types();
  return module_.add(std::move(function));
}

const Type* AttributeParser::tensor() {
  scanner_.expect("<");
  const bool ranked = !scanner_.take("*");
  if (!ranked) scanner_.expect("x");
  Shape shape;
  for (char next = scanner_.peek(); ranked && (next == '?' || (next >= '0' && next <= '9'));
       next = scanner_.peek()) {
    shape.push_back(scanner_.take("?") ? kUnknownDimension : scanner_.count());
    scanner_.expect("x");
  }
  const Type* element = type();
  if (scanner_.take(",")) attribute();
  scanner_.expect(">");
  return module_.add(tensor_type(*element, std::move(shape), ranked));
}

const Type* AttributeParser::dialect_type() {
  const std::string_view name = scanner_.name('!');
  if (const auto alias = type_aliases_.find(name); alias != type_aliases_.end())
    return alias->second;
  if (!scanner_.touches('<')) return module_.add(element_type(name.substr(1)));
  if (name == "!tosa.block_scaled") return module_.add(block_scaled());
  if (name == "!tosa.shape") {
    scanner_.expect("<");
    Type shape{.kind = Type::Kind::kShape, .dtype = DType::kShape, .shape = {scanner_.count()}};
    scanner_.expect(">");
    return module_.add(std::move(shape));
  }
  const std::string_view storage = Scanner(scanner_.bracketed(), 1).word();
  if (name != "!quant.uniform") return module_.add(Type{.name = name});
  const bool is_short = storage.starts_with('u') && !storage.starts_with("ui");
  return module_.add(
      element_type(is_short ? module_.keep("ui" + std::string(storage.substr(1))) : storage));
}

Type AttributeParser::block_scaled() {
  scanner_.expect("<");
  for (const std::string_view fixed : {"BLOCK_SHAPE_32", "f8E8M0FNU"}) {
    scanner_.expect_word(fixed);
    scanner_.expect(":");
  }
  const Type* values = type();
  Type element{values->kind, values->dtype, values->name, true};
  if (scanner_.take(",")) {
    std::vector<uint8_t> scales;
    scanner_.expect("{");
    scanner_.list_until("}", [&] { scales.push_back(take_bits(scanner_, DType::kFloat8E8M0)); });
    element.scales = Bytes::owning(std::move(scales));
  }
  scanner_.expect(">");
  return element;
}

std::string_view AttributeParser::string() {
  const std::string_view text = scanner_.quoted();
  return text.find('\\') == text.npos ? text : module_.keep(unescaped(text));
}

std::string_view AttributeParser::symbol() {
  if (!scanner_.sees("@\"")) return scanner_.name('@').substr(1);
  scanner_.expect("@");
  return string();
}

const Attribute* AttributeParser::text_attribute(std::string_view text) {
  return module_.add(Attribute{Kind::kText, text});
}

void AttributeParser::dictionary(Dictionary& entries) {
  scanner_.expect("{");
  scanner_.list_until("}", [&] {
    const std::string_view name = scanner_.peek() == '"' ? string() : scanner_.word();
    if (name.empty()) scanner_.fail_expecting("the name of an attribute");
    entries.push_back({name, scanner_.take("=") ? attribute() : module_.add(Attribute{})});
  });
}

const Attribute* AttributeParser::attribute() {
  const Deeper level(depth_);
  const char next = scanner_.peek();
  if (next == '-' || (next >= '0' && next <= '9')) return number();
  if (next == '#') return dialect_attribute();
  Attribute result;
  if (next == '"') {
    result = {Kind::kText, string()};
    if (scanner_.take(":")) type();
  } else if (next == '@') {
    do result = {Kind::kText, symbol()};
    while (scanner_.take("::"));
  } else if (next == '{') {
    result.kind = Kind::kDictionary;
    dictionary(result.entries);
  } else if (scanner_.take("[")) {
    result.kind = Kind::kList;
    scanner_.list_until("]", [&] { result.items.push_back(attribute()); });
  } else if (next == '(' || next == '!') {
    result = {.kind = Kind::kType, .type = type()};
  } else {
    return named_attribute();
  }
  return module_.add(std::move(result));
}

// The type, which says how to read the digits, follows them.
const Attribute* AttributeParser::number() {
  const size_t start = scanner_.position();
  const std::string_view literal = scanner_.number();
  std::optional<DType> dtype = literal.find('.') == literal.npos ? DType::kInt64 : DType::kFloat64;
  if (scanner_.take(":")) dtype = type()->dtype;
  if (!dtype) return module_.add(Attribute{});
  const size_t end = scanner_.position();
  scanner_.seek(start);
  const uint64_t bits = take_bits(scanner_, *dtype);
  scanner_.seek(end);
  return module_.add(number_from_bits(*dtype, bits));
}

const Attribute* AttributeParser::dialect_attribute() {
  const std::string_view name = scanner_.name('#');
  if (const auto alias = aliases_.find(name); alias != aliases_.end()) return alias->second;
  const std::string_view body = scanner_.touches('<') ? scanner_.bracketed() : "";
  if (scanner_.take(":")) type();
  // An enumerator is `#tosa.mode<NAME>` or `#tosa<mode NAME>`.
  const std::vector<std::string_view> words = split(name.starts_with("#tosa") ? body : "", "<> ");
  return words.empty() ? module_.add(Attribute{}) : text_attribute(words.back());
}

const Attribute* AttributeParser::named_attribute() {
  if (const Attribute* found = optional_location()) return found;
  const size_t start = scanner_.position();
  const std::string_view name = scanner_.word();
  if (name.empty()) scanner_.fail_expecting("an attribute");
  if (name == "true" || name == "false")
    return module_.add(Attribute{.kind = Kind::kInteger, .integer = name == "true" ? 1 : 0});
  if (name == "dense") return dense();
  if (name == "array") return dense_array();
  if (name == "tensor" || element_type(name).dtype) {
    scanner_.seek(start);
    return module_.add(Attribute{.kind = Kind::kType, .type = type()});
  }
  if (name == "dense_resource") {
    scanner_.expect("<");
    const std::string_view key = scanner_.peek() == '"' ? string() : scanner_.word();
    scanner_.expect(">");
    scanner_.expect(":");
    return module_.add(Attribute{.kind = Kind::kResource, .text = key, .type = type()});
  }
  if (!scanner_.touches('<') && !scanner_.touches('[')) return text_attribute(name);
  while (scanner_.touches('<') || scanner_.touches('[')) scanner_.bracketed();
  if (scanner_.take(":")) type();
  return module_.add(Attribute{});
}

// Up to LLVM 23 the type follows the elements. Since 24 it may also lead them.
const Attribute* AttributeParser::dense() {
  const size_t opening = scanner_.position();
  scanner_.bracketed();
  size_t end = scanner_.position();
  scanner_.seek(opening);
  scanner_.expect("<");
  Attribute result;
  if (scanner_.sees("tensor")) {
    result.type = type();
    scanner_.expect(":");
  } else {
    const size_t start = scanner_.position();
    scanner_.seek(end);
    scanner_.expect(":");
    result.type = type();
    end = scanner_.position();
    scanner_.seek(start);
  }
  result.kind = Kind::kElements;
  if (result.type->dtype) {
    result.data = take_elements(scanner_, *result.type);
    scanner_.expect(">");
  }
  scanner_.seek(end);
  return module_.add(std::move(result));
}

const Attribute* AttributeParser::dense_array() {
  const size_t opening = scanner_.position();
  scanner_.expect("<");
  const std::optional<DType> dtype = type()->dtype;
  if (!dtype || is_float(*dtype)) {
    scanner_.seek(opening);
    scanner_.bracketed();
    return module_.add(Attribute{});
  }
  Attribute result{Kind::kIntegers};
  scanner_.take(":");
  scanner_.list_until(">", [&] {
    result.integers.push_back(number_from_bits(*dtype, take_bits(scanner_, *dtype)).integer);
  });
  return module_.add(std::move(result));
}

const Attribute* AttributeParser::optional_location() {
  if (!scanner_.take_word("loc")) return nullptr;
  scanner_.expect("(");
  const Attribute* result = location();
  scanner_.expect(")");
  return result;
}

const Attribute* AttributeParser::location() {
  const Deeper level(depth_);
  if (scanner_.peek() == '"') return file_or_name();
  if (scanner_.peek() == '#') {
    const std::string_view name = scanner_.name('#');
    if (scanner_.touches('<')) scanner_.bracketed();
    if (const auto alias = aliases_.find(name); alias != aliases_.end()) return alias->second;
    Attribute*& awaited = awaited_[name];
    if (awaited == nullptr)
      awaited = &module_.attributes.emplace_back(Attribute{Kind::kFusedLocation});
    return awaited;
  }
  Attribute result;
  if (scanner_.take_word("callsite")) {
    scanner_.expect("(");
    result = {.kind = Kind::kCallSite, .items = {location()}};
    scanner_.expect_word("at");
    result.items.push_back(location());
    scanner_.expect(")");
  } else if (scanner_.take_word("fused")) {
    result.kind = Kind::kFusedLocation;
    if (scanner_.peek() == '<') scanner_.bracketed();
    scanner_.expect("[");
    scanner_.list_until("]", [&] { result.items.push_back(location()); });
  } else if (!scanner_.take_word("unknown")) {
    scanner_.fail_expecting("a location");
  }
  return module_.add(std::move(result));
}

const Attribute* AttributeParser::file_or_name() {
  Attribute result{Kind::kNamedLocation, string()};
  if (scanner_.take("(")) {
    result.items = {location()};
    scanner_.expect(")");
  } else if (scanner_.take(":")) {
    result.kind = Kind::kFileLocation;
    result.integers = {scanner_.count(), scanner_.take(":") ? scanner_.count() : 0};
    // Of a range, only the start is kept.
    if (scanner_.take_word("to")) {
      if (scanner_.peek() != ':') scanner_.count();
      scanner_.expect(":");
      scanner_.count();
    }
  }
  return module_.add(std::move(result));
}

void AttributeParser::define_alias() {
  const char sign = scanner_.peek();
  const std::string_view name = scanner_.name(sign);
  scanner_.expect("=");
  if (sign == '!') {
    const Type* defined = type();
    type_aliases_[name] = defined;
    return;
  }
  const Attribute* defined = attribute();
  aliases_[name] = defined;
  if (const auto awaited = awaited_.find(name); awaited != awaited_.end())
    awaited->second->items = {defined};
}

}  // namespace assay::formats::mlir
