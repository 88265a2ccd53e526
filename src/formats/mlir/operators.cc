#include "formats/mlir/operators.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/mlir/locations.h"
#include "formats/tosa/attributes.h"
#include "formats/tosa/schema.h"
#include "graph/elements.h"
#include "ops/operator.h"

namespace assay::formats::mlir {
namespace {

using Kind = Attribute::Kind;
using Stored = tosa::Kind;

constexpr std::string_view kNearest = "NEAREST_NEIGHBOR";

// What TOSA 1.0 has made operands, or has renamed.
constexpr std::string_view kOldAttributes =
    "value new_shape start multiples min_int multiplier shift scale quantization_info out_shape";

struct Row {
  Op op;
  std::vector<tosa::AttributeField> fields;
};

// Null unless the dialect has it.
const Row* row_of(std::string_view operation) {
  static const auto rows = [] {
    std::map<std::string, Row, std::less<>> all;
    for (const std::string_view name : tosa::operator_names(kTosaVersion)) {
      if (const std::optional<Op> op = ops::op_named(name))
        all["tosa." + lower_case(name)] = {*op, tosa::attribute_table(kTosaVersion, name).fields};
    }
    return all;
  }();
  const auto found = rows.find(operation);
  return found == rows.end() ? nullptr : &found->second;
}

Properties layout(std::string_view names) {
  Properties properties;
  for (const std::string_view name : split(names, " "))
    properties.push_back({name.substr(0, name.find('?')), name.ends_with('?')});
  return properties;
}

bool is_bound(std::string_view name) {
  return name == attr::kMinVal.name || name == attr::kMaxVal.name;
}

graph::AttributeValue value_of(const Attribute& attribute, const tosa::AttributeField& field) {
  const Kind kind = attribute.kind;
  const bool takes_number = is_bound(field.name);
  if (kind == Kind::kReal && takes_number) return attribute.real;
  if (kind == Kind::kInteger &&
      (takes_number || field.kind == Stored::kBool || field.kind == Stored::kInt32))
    return attribute.integer;
  if (kind == Kind::kIntegers && field.kind == Stored::kInt32s) return attribute.integers;
  if (kind == Kind::kList && field.kind == Stored::kInt32s) {
    std::vector<int64_t> integers;
    for (const Attribute* item : attribute.items) {
      if (item->kind == Kind::kInteger) integers.push_back(item->integer);
    }
    if (integers.size() == attribute.items.size()) return integers;
  }
  if (kind == Kind::kType && field.kind == Stored::kType && attribute.type->dtype)
    return *attribute.type->dtype;
  if (kind == Kind::kText && field.kind == Stored::kEnum)
    return std::string(attribute.text == kNearest ? "NEAREST" : attribute.text);
  if (kind == Kind::kText && !takes_number &&
      (field.kind == Stored::kText || field.kind == Stored::kBytes))
    return std::string(attribute.text);
  fail<GraphError>("its attribute {} has a value of the wrong kind", field.name);
}

// TOSA's files hold these in 32 bits, and the checks of operators count on that.
void expect_narrow(const graph::AttributeValue& value, const tosa::AttributeField& field) {
  const auto* list = std::get_if<std::vector<int64_t>>(&value);
  if (list == nullptr) return;
  for (const int64_t number : *list) {
    if (!std::in_range<int32_t>(number))
      fail<GraphError>("its attribute {} must fit 32 bits, but has {}", field.name, number);
  }
}

// A graph holds unsigned data as signed, which is right only where it is moved or a flag says so.
void note_unsigned(const Operation& op, const Row& row, Fields& attributes) {
  const auto has_unsigned = [](const Values& values) {
    return std::ranges::any_of(values, [](const Value* value) {
      return value->type->dtype && graph::is_unsigned(*value->type->dtype);
    });
  };
  const auto declares = [&](const graph::AttributeKey& key) {
    return std::ranges::count(row.fields, key.name, &tosa::AttributeField::name) > 0;
  };
  if (ops::has_trait(row.op, ops::kNeverRounds) && !declares(attr::kNanMode)) return;
  const auto note = [&](const Values& values, const graph::AttributeKey& flag) {
    if (!has_unsigned(values)) return;
    if (!declares(flag) || !has_unsigned({values[0]}))
      fail<UnsupportedError>("TOSA does not define it on unsigned integers");
    attributes.set(flag.name, int64_t{1});
  };
  note(row.op == Op::kRescale && !op.operands.empty() ? Values{op.operands[0]} : op.operands,
       attr::kInputUnsigned);
  note(op.results, attr::kOutputUnsigned);
}

// TOSA has no CAST to the same type, but passes leave them for the canonicalizer to remove.
bool keeps_type(const Operation& op) {
  if (op.operands.size() != 1 || op.results.size() != 1) return false;
  const Type &from = *op.operands[0]->type, &to = *op.results[0]->type;
  return from.dtype == to.dtype && from.block_scaled == to.block_scaled;
}

std::string value_text(const Fields& attributes, const tosa::AttributeField& field, DType dtype) {
  const std::string_view name = field.name;
  switch (field.kind) {
    case Stored::kBool:
      return attributes.flag(name) ? "true" : "false";
    case Stored::kInt32:
      return fmt::format("{} : i32", attributes.integer(name));
    case Stored::kInt32s:
      return fmt::format("array<{}{}{}>", name == attr::kPerms.name ? "i32" : "i64",
                         attributes.integers(name).empty() ? "" : ": ",
                         fmt::join(attributes.integers(name), ", "));
    case Stored::kType:
      return std::string(element_name(attributes.dtype(name)));
    case Stored::kEnum:
      return fmt::format("#tosa.{}<{}>", name == attr::kMode.name ? "resize_mode" : name,
                         attributes.text(name) == "NEAREST" ? kNearest : attributes.text(name));
    default:
      if (!is_bound(name)) return string_literal(attributes.text(name));
      return fmt::format("{} : {}", literal_of(dtype, attributes.text(name).data(), 0),
                         element_name(dtype));
  }
}

}  // namespace

std::vector<Properties> property_layouts(std::string_view operation) {
  if (operation == "func.func") {
    return {layout("arg_attrs? function_type no_inline? res_attrs? sym_name sym_visibility?"),
            layout("arg_attrs? function_type no_inline? res_attrs? sym_name sym_visibility? _?")};
  }
  if (operation == "func.call") return {layout("arg_attrs? callee no_inline? res_attrs?")};
  if (operation == "tosa.variable") {
    return {layout("initial_value? sym_name type var_shape"),
            layout("initial_value? sym_name sym_visibility? type var_shape")};
  }
  const Row* row = row_of(operation);
  if (row == nullptr) return {};
  if (row->op == Op::kConst || row->op == Op::kConstShape) return {layout("values")};
  if (row->op == Op::kVariableRead || row->op == Op::kVariableWrite) return {layout("name")};
  Properties properties;
  for (const tosa::AttributeField& field : row->fields) {
    const bool is_optional = field.name == attr::kNanMode.name ||
                             field.name == attr::kLocalBound.name || row->op == Op::kCast;
    properties.push_back({field.name, is_optional});
  }
  std::ranges::sort(properties, {}, &Property::name);
  return {properties};
}

tosa::OperatorEntry entry_of(const Operation& op) {
  if (!op.name.starts_with("tosa.")) refuse_other_dialect(op.name);
  for (const NamedAttribute& attribute : op.attributes) {
    if (lists(kOldAttributes, attribute.name))
      refuse_old_dialect(fmt::format("it has the attribute '{}'", attribute.name));
  }
  const Row* row = row_of(op.name);
  if (row == nullptr) fail<UnsupportedError>("TOSA 1.x has no operator {}", quote(op.name));
  if (row->op == Op::kCast && keeps_type(op)) return {std::string(name_of(Op::kIdentity))};
  tosa::OperatorEntry entry{std::string(name_of(row->op))};
  for (const tosa::AttributeField& field : row->fields) {
    if (const Attribute* attribute = find(op.attributes, field.name)) {
      graph::AttributeValue value = value_of(*attribute, field);
      expect_narrow(value, field);
      entry.attributes.set(field.name, std::move(value));
    } else if (field.name == attr::kNanMode.name) {
      entry.attributes.set(field.name, std::string(attr::kNanModes[0]));
    }
  }
  if (op.regions.empty() && !ops::has_trait(row->op, ops::kEffects))
    note_unsigned(op, *row, entry.attributes);
  if (row->op == Op::kSlice) entry.attributes.set(attr::kToEnd.name, int64_t{1});
  if (row->op == Op::kClamp && !op.operands.empty() && op.operands[0]->type->dtype)
    tosa::encode_bounds(*op.operands[0]->type->dtype, entry.attributes);
  return entry;
}

std::vector<std::string> attribute_texts(const tosa::OperatorEntry& entry, DType dtype) {
  std::vector<std::string> texts;
  for (const tosa::AttributeField& field : tosa::attribute_table(kTosaVersion, entry.op).fields) {
    // Only LLVM 24 knows the flag of a CAST.
    if (entry.op == name_of(Op::kCast) && !entry.attributes.flag(field.name)) continue;
    texts.push_back(fmt::format("{} = {}", field.name, value_text(entry.attributes, field, dtype)));
  }
  std::ranges::sort(texts);
  return texts;
}

std::string literal_of(DType dtype, const void* elements, int64_t index) {
  if (dtype == DType::kMxInt8) dtype = DType::kInt8;
  if (!is_float(dtype)) {
    const int64_t integer = graph::load_integer(dtype, elements, index);
    return dtype == DType::kBool ? fmt::to_string(integer != 0) : fmt::to_string(integer);
  }
  const double real = graph::load_real(dtype, elements, index);
  if (std::isfinite(real)) return fmt::format("{:.{}e}", real, dtype == DType::kFloat64 ? 16 : 8);
  uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const char*>(elements) + index * size_of(dtype), size_of(dtype));
  return fmt::format("0x{:X}", bits);
}

}  // namespace assay::formats::mlir
