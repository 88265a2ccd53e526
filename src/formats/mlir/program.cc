#include "formats/mlir/program.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "formats/mlir/bytecode.h"
#include "formats/mlir/pass_log.h"
#include "formats/mlir/text.h"

namespace assay::formats::mlir {
namespace {

using Kind = Attribute::Kind;

std::string_view text_in(const Dictionary& dictionary, std::string_view name) {
  const Attribute* attribute = find(dictionary, name, Kind::kText);
  return attribute == nullptr ? "" : attribute->text;
}

bool has_body(const Operation& function) {
  return function.regions.size() == 1 && !function.regions[0].operations.empty();
}

// `end` is "input" or "output".
std::vector<std::string> port_names(const Operation& function, size_t count, std::string_view list,
                                    const std::string& end) {
  const Attribute* entry = find(function.attributes, "tf.entry_function", Kind::kDictionary);
  const std::vector<std::string_view> listed =
      split(entry == nullptr ? "" : text_in(entry->entries, end + "s"), ",");
  const Attribute* own = find(function.attributes, list, Kind::kList);
  std::vector<std::string> names;
  for (size_t i = 0; i < count; ++i) {
    std::string_view name;
    if (own != nullptr && i < own->items.size())
      name = text_in(own->items[i]->entries, "tosa.tensor_name");
    if (name.empty() && listed.size() == count) name = trimmed(listed[i]);
    names.emplace_back(name.empty() ? fmt::format("{}_{}", end, i) : name.substr(0, kLongestName));
  }
  return names;
}

}  // namespace

bool is_mlir(const Bytes& file) { return is_bytecode(file) || is_text(file); }

Program::Program(const Bytes& file) {
  if (is_bytecode(file)) {
    add(parse_bytecode(file));
    return;
  }
  const std::vector<PassDump> dumps = dumps_in(file.text());
  add(dumps.size() > 1 ? parse_excerpt(file, dumps[0].position) : parse_text(file));
}

void Program::add(const std::shared_ptr<const Module>& module) {
  add(module, module->body);
  for (const auto& [key, data] : module->resources) resources_[key] = data;
  file_bytes_ = std::max(file_bytes_, module->file.size());
}

void Program::add(const std::shared_ptr<const Module>& module, const Region& region) {
  for (const Operation& op : region.operations) {
    const bool is_function = op.name == "func.func";
    if (is_function || op.name == "builtin.module") {
      for (const Region& inner : op.regions) add(module, inner);
    }
    if (op.name != "tosa.variable" && !(is_function && has_body(op))) continue;
    std::string_view name = text_in(op.attributes, "sym_name");
    if (name.empty()) name = text_in(op.attributes, "name");
    if (name.size() > kLongestName)
      fail<LimitError>("the name {} exceeds the limit of {} letters", quote(name), kLongestName);
    std::shared_ptr<const Operation>& known =
        (is_function ? functions_ : variables_)[std::string(name)];
    if (known && !known.owner_before(module) && !module.owner_before(known))
      fail<FileError>("it defines {} twice; keep one module in a file", quote(name));
    known = {module, &op};
  }
}

std::vector<std::string> Program::public_functions() const {
  std::vector<std::string> names;
  for (const auto& [name, function] : functions_) {
    const std::string_view visibility = text_in(function->attributes, "sym_visibility");
    if (visibility.empty() || visibility == "public") names.push_back(name);
  }
  return names;
}

std::string Program::entry(std::string_view wanted) const {
  if (wanted.starts_with('@')) wanted.remove_prefix(1);
  const std::string_view name = wanted.empty() ? "main" : wanted;
  if (functions_.contains(name)) return std::string(name);
  const std::vector<std::string> choices = public_functions();
  if (wanted.empty() && choices.size() == 1) return choices[0];
  if (functions_.empty()) fail<FileError>("it has no func.func with a body");
  std::vector<std::string> names;
  for (const auto& [known, function] : functions_) names.push_back(quote(known));
  fail<InputError>("it has no function {}; choose one of {} with --signature", quote(name),
                   fmt::join(names, ", "));
}

const Operation& Program::function(std::string_view name) const {
  const auto found = functions_.find(name);
  if (found == functions_.end()) fail<UnsupportedError>("the function {} has no body", quote(name));
  return *found->second;
}

const Operation& Program::variable(std::string_view name) const {
  const auto found = variables_.find(name);
  if (found == variables_.end()) fail<GraphError>("the variable {} must be declared", quote(name));
  return *found->second;
}

const Bytes& Program::resource(std::string_view key) const {
  if (const auto found = resources_.find(key); found != resources_.end()) return found->second;
  if (key != "__elided__")
    fail<FileError>("the values of the resource {} were elided, or are missing", quote(key));
  fail<FileError>(
      "its values were elided; print the file without --mlir-elide-elementsattrs-if-larger");
}

std::vector<std::string> input_names(const Operation& function) {
  return port_names(function, function.regions[0].arguments.size(), "arg_attrs", "input");
}

std::vector<std::string> output_names(const Operation& function) {
  const size_t count = function.regions[0].operations.back().operands.size();
  return port_names(function, count, "res_attrs", "output");
}

}  // namespace assay::formats::mlir
