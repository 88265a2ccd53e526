#include "ops/signature.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"

namespace assay::ops {
namespace {

using TypeSet = Signature::TypeSet;
using Parameter = Signature::Parameter;

constexpr int kScaledShift = 32;

TypeSet only(DType dtype, bool block_scaled = false) {
  return TypeSet{1} << (static_cast<int>(dtype) + (block_scaled ? kScaledShift : 0));
}

bool is_scaled(TypeSet type) { return type >> kScaledShift != 0; }

std::string name_of_only(TypeSet type) {
  const auto dtype = static_cast<DType>(std::countr_zero(type) % kScaledShift);
  return fmt::format("{}{}", is_scaled(type) ? "block-scaled " : "", name_of(dtype));
}

TypeSet types_named(std::string_view name) {
  using enum DType;
  if (name == "any") return ~TypeSet{0};
  if (name == "none") return 0;
  if (name == "float") return only(kFloat16) | only(kBFloat16) | only(kFloat32);
  if (name == "float8") return only(kFloat8E4M3) | only(kFloat8E5M2);
  if (name == "mx") {
    return types_named("float8") | only(kFloat6E2M3) | only(kFloat6E3M2) | only(kFloat4E2M1) |
           only(kMxInt8);
  }
  if (name == "scaled") return types_named("mx") << kScaledShift;
  if (const std::optional<DType> dtype = dtype_named(name)) return only(*dtype);
  fail<Error>("the operator table names an unknown type, {}", name);
}

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

// Parameters take as many operands as they may, from the left.
const Parameter& parameter_at(const std::vector<Parameter>& parameters, size_t index,
                              size_t count) {
  size_t spare = count;
  for (const Parameter& parameter : parameters) spare -= parameter.fewest;
  for (const Parameter& parameter : parameters) {
    const size_t extra = std::min(spare, parameter.most - parameter.fewest);
    if (index < parameter.fewest + extra) return parameter;
    index -= parameter.fewest + extra;
    spare -= extra;
  }
  return parameters.back();
}

void check_count(Check& check, const std::vector<Parameter>& parameters, size_t count,
                 std::string_view kind) {
  size_t fewest = 0;
  size_t most = 0;
  for (const Parameter& parameter : parameters) {
    fewest += parameter.fewest;
    most += parameter.most;
  }
  if (count < fewest || count > most) {
    std::vector<std::string_view> names;
    names.reserve(parameters.size());
    for (const Parameter& parameter : parameters) names.push_back(parameter.name);
    check.error_if(true, "the {} must be ({}), but there are {}", kind, fmt::join(names, ", "),
                   count);
  }
  if (most > fewest) {
    check.level_check("the length of a tensor list", static_cast<int64_t>(count - fewest),
                      check.level().tensor_list_size);
  }
}

// The types that a node gives to its signature's variables.
class Bindings {
 public:
  explicit Bindings(const Check& check) : check_(check) {}

  void bind(const Parameter& parameter, TypeSet type) {
    if (parameter.variable == graph::kNone) return expect(parameter, type, parameter.types);
    Binding& binding = bindings_.at(parameter.variable);
    if (binding.type == 0) binding = {type, parameter.name};
    const bool widened = parameter.is_element && is_scaled(binding.type);
    expect(parameter, type, widened ? only(DType::kFloat32) : binding.type);
  }

  bool satisfy(const std::vector<TypeSet>& rule) const {
    return std::equal(
        rule.begin(), rule.end(), bindings_.begin(),
        [](TypeSet allowed, const Binding& binding) { return (binding.type & ~allowed) == 0; });
  }

  std::string describe() const {
    std::vector<std::string> parts;
    for (const Binding& binding : bindings_) {
      if (binding.type != 0) {
        parts.push_back(fmt::format("{} {}", binding.first_use, name_of_only(binding.type)));
      }
    }
    return fmt::format("{}", fmt::join(parts, ", "));
  }

 private:
  struct Binding {
    TypeSet type = 0;
    std::string_view first_use;
  };

  void expect(const Parameter& parameter, TypeSet type, TypeSet allowed) const {
    if ((type & allowed) != 0) return;
    check_.error_if(true, "{} must have type {}, but has {}", parameter.name, name_of_only(allowed),
                    name_of_only(type));
  }

  const Check& check_;
  std::array<Binding, 8> bindings_;
};

}  // namespace

Signature::Signature(const Operator& op) : keys_(op.attributes) {
  const size_t arrow = op.signature.find("->");
  parse(op.signature.substr(0, arrow), inputs_);
  parse(op.signature.substr(arrow + 2), outputs_);
  for (const TypeRule& text : op.types) {
    Rule& rule = rules_.emplace_back();
    for (const std::string_view choices : split(text.types, " ")) {
      TypeSet& types = rule.types.emplace_back();
      for (const std::string_view name : split(choices, "|")) types |= types_named(name);
    }
    if (rule.types.size() != variables_.size()) {
      fail<Error>("the rule '{}' does not fit the signature of {}", text.types, op.id);
    }
    rule.needs = split(text.needs, " ");
  }
  if (rules_.empty()) rules_.emplace_back();
  for (Rule& rule : rules_) {
    for (const std::string_view need : split(op.needs, " ")) rule.needs.push_back(need);
  }
}

void Signature::parse(std::string_view text, std::vector<Parameter>& parameters) {
  for (const std::string_view declaration : split(text, ",")) {
    const std::vector<std::string_view> words = split(declaration, ": ");
    if (words.empty()) continue;
    Parameter parameter{.name = words[words.size() - 2], .is_const = words[0] == "const"};
    if (remove_suffix(parameter.name, "?")) parameter.fewest = 0;
    if (remove_suffix(parameter.name, "...")) {
      parameter.fewest = 0;
      parameter.most = INT32_MAX;
    }
    std::string_view type = words.back();
    parameter.is_element = remove_suffix(type, ".element");
    if (type[0] >= 'A' && type[0] <= 'Z') {
      const auto found = std::find(variables_.begin(), variables_.end(), type);
      parameter.variable = static_cast<int>(found - variables_.begin());
      if (found == variables_.end()) variables_.push_back(type);
    } else {
      parameter.types = types_named(type);
    }
    (words[0] == "attribute" ? attributes_ : parameters).push_back(parameter);
  }
}

void Signature::check(Check& check) const {
  const size_t input_count = check.inputs().size();
  const size_t output_count = check.node().outputs.size();
  check_count(check, inputs_, input_count, "inputs");
  check_count(check, outputs_, output_count, "outputs");

  Bindings bindings(check);
  const auto bind = [&](const Parameter& parameter, const graph::TensorType& type) {
    bindings.bind(parameter, only(type.dtype, type.block_scaled));
    const std::string_view needs = needs_of(type.dtype, type.block_scaled);
    if (needs.empty()) return;
    for (const std::string_view need : split(needs, " ")) check.needs(need);
  };
  for (size_t i = 0; i < input_count; ++i) {
    const Parameter& parameter = parameter_at(inputs_, i, input_count);
    bind(parameter, check.input(i).type());
    if (parameter.is_const && !check.input(i).known()) check.needs("EXT-DYNAMIC");
  }
  for (const Parameter& parameter : attributes_) {
    bind(parameter, {check.attributes().get(graph::Key<DType>(parameter.name))});
  }
  for (size_t i = 0; i < output_count; ++i) {
    bind(parameter_at(outputs_, i, output_count), check.output_type(i));
  }

  const auto rule = std::find_if(rules_.begin(), rules_.end(),
                                 [&](const Rule& rule) { return bindings.satisfy(rule.types); });
  if (rule == rules_.end()) {
    check.error_if(true, "the operator does not take these types: {}", bindings.describe());
  }
  for (const std::string_view need : rule->needs) check.needs(need);
  for (const graph::AttributeKey& key : keys_) check.attributes().expect_valid(key);
}

std::vector<std::vector<DType>> Signature::types_of_1_0() const {
  std::vector<std::vector<DType>> all;
  for (const Rule& rule : rules_) {
    if (std::ranges::count(rule.needs, "1.1") + std::ranges::count(rule.needs, kExtra) > 0)
      continue;
    std::vector<std::vector<DType>> starts(1);
    for (const TypeSet allowed : rule.types) {
      std::vector<std::vector<DType>> longer;
      for (const std::vector<DType>& start : starts) {
        for (int code = 0; code < kScaledShift; ++code) {
          const auto dtype = static_cast<DType>(code);
          if ((allowed & only(dtype)) == 0 || lists(needs_of(dtype, false), "1.1")) continue;
          longer.emplace_back(start).push_back(dtype);
        }
      }
      starts = std::move(longer);
    }
    all.insert(all.end(), starts.begin(), starts.end());
  }
  return all;
}

const Parameter& Signature::input(size_t index, size_t count) const {
  return parameter_at(inputs_, index, count);
}

std::string_view needs_of(DType dtype, bool block_scaled) {
  switch (dtype) {
    case DType::kInt4:
      return "EXT-INT4";
    case DType::kInt48:
      return "EXT-INT16";
    case DType::kInt64:
      return "1.1 EXT-INT64";
    case DType::kFloat16:
    case DType::kFloat32:
      return "PRO-FP";
    case DType::kBFloat16:
      return "EXT-BF16";
    case DType::kFloat8E4M3:
      return block_scaled ? "1.1 EXT-MX-COMMON EXT-MX-FP8E4M3" : "EXT-FP8E4M3";
    case DType::kFloat8E5M2:
      return block_scaled ? "1.1 EXT-MX-COMMON EXT-MX-FP8E5M2" : "EXT-FP8E5M2";
    case DType::kFloat8E8M0:
      return "1.1 EXT-MX-COMMON";
    case DType::kFloat6E2M3:
      return "1.1 EXT-MX-COMMON EXT-MX-FP6E2M3";
    case DType::kFloat6E3M2:
      return "1.1 EXT-MX-COMMON EXT-MX-FP6E3M2";
    case DType::kFloat4E2M1:
      return "1.1 EXT-MX-COMMON EXT-MX-FP4E2M1";
    case DType::kMxInt8:
      return "1.1 EXT-MX-COMMON EXT-MX-INT8";
    default:
      return "";
  }
}

}  // namespace assay::ops
