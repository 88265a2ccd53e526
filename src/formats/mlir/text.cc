#include "formats/mlir/text.h"

#include <algorithm>
#include <unordered_map>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/mlir/attribute_parser.h"

namespace assay::formats::mlir {
namespace {

using Kind = Attribute::Kind;
using Types = std::vector<const Type*>;

bool sees_alias(Scanner scanner) {
  if (!scanner.take("#") && !scanner.take("!")) return false;
  return !scanner.word().empty() && scanner.take("=");
}

// A name that a block or an operation defines, with where it stands.
struct Definition {
  std::string_view name;
  size_t position = 0;
  int64_t count = 1;
  const Type* type = nullptr;
};
using Definitions = std::vector<Definition>;

class Parser {
 public:
  Parser(Module& module, Scanner& scanner)
      : module_(module), scanner_(scanner), parser_(scanner, module) {}

  void file(bool is_excerpt) {
    std::vector<Operation>& operations = module_.body.operations;
    while (!scanner_.at_end()) {
      if (sees_alias(scanner_)) {
        parser_.define_alias();
      } else if (scanner_.take("{-#")) {
        scanner_.list_until("#-}", [&] { metadata(""); });
      } else if (is_excerpt && !operations.empty()) {
        return;
      } else {
        operations.push_back(operation());
      }
    }
  }

 private:
  // An entry `key: value`, whose value may be more of them in braces.
  void metadata(std::string_view parent) {
    const Deeper level(depth_);
    const std::string_view key = scanner_.peek() == '"' ? parser_.string() : scanner_.word();
    scanner_.expect(":");
    if (scanner_.take("{")) return scanner_.list_until("}", [&] { metadata(key); });
    if (!scanner_.word().empty()) return;
    const size_t start = scanner_.position();
    const std::string_view text = scanner_.quoted();
    const size_t end = scanner_.position();
    scanner_.seek(start);
    // The first four bytes are an alignment.
    if (parent == "builtin") module_.resources[std::string(key)] = from_hex(text, 4);
    scanner_.seek(end);
  }

  Definition definition() {
    const size_t position = scanner_.position();
    return {scanner_.name('%'), position};
  }

  void define(const Definition& definition, std::span<const Type* const> types, Values& values) {
    const auto [entry, is_new] = values_.try_emplace(definition.name);
    if (!is_new) {
      scanner_.seek(definition.position);
      fail<FileError>("{} is defined twice", quote(definition.name));
    }
    defined_.push_back(definition.name);
    const std::string name(definition.name.substr(0, 100));
    for (size_t i = 0; i < types.size(); ++i) {
      values.push_back(
          module_.add(Value{types[i], types.size() == 1 ? name : fmt::format("{}#{}", name, i)}));
      entry->second.push_back(values.back());
    }
  }

  const Value* operand() {
    const size_t start = scanner_.position();
    const std::string_view name = scanner_.name('%');
    const int64_t index = scanner_.touches('#') && scanner_.take("#") ? scanner_.count() : 0;
    const auto found = values_.find(name);
    if (found != values_.end() && index < std::ssize(found->second)) return found->second[index];
    scanner_.seek(start);
    if (found == values_.end()) fail<FileError>("{} is not defined before its use", quote(name));
    fail<FileError>("{} has no result {}", quote(name), index);
  }

  void operands(Operation& op) {
    if (scanner_.peek() != '%') return;
    do op.operands.push_back(operand());
    while (scanner_.take(","));
  }

  void optional_dictionary(Dictionary& entries) {
    if (scanner_.peek() == '{' && !scanner_.sees("{-#")) parser_.dictionary(entries);
  }

  void keyword_dictionary(Operation& op) {
    if (scanner_.take_word("attributes")) parser_.dictionary(op.attributes);
  }

  // A label's arguments replace those that the operation's header has named.
  Region region(Definitions arguments = {}) {
    const Deeper level(depth_);
    const size_t outer = defined_.size();
    scanner_.expect("{");
    if (scanner_.peek() == '^') arguments = label();
    Region region;
    for (const Definition& argument : arguments)
      define(argument, {&argument.type, 1}, region.arguments);
    while (!scanner_.take("}")) {
      if (scanner_.peek() == '^') fail<UnsupportedError>("TOSA has no region of several blocks");
      region.operations.push_back(operation());
    }
    for (; defined_.size() > outer; defined_.pop_back()) values_.erase(defined_.back());
    return region;
  }

  Definitions label() {
    scanner_.name('^');
    Definitions arguments;
    if (scanner_.take("(")) {
      scanner_.list_until(")", [&] {
        arguments.push_back(definition());
        scanner_.expect(":");
        arguments.back().type = parser_.type();
        parser_.optional_location();
      });
    }
    scanner_.expect(":");
    return arguments;
  }

  Operation operation() {
    const size_t start = scanner_.position();
    Definitions names;
    if (scanner_.peek() == '%') {
      scanner_.list_until("=", [&] {
        names.push_back(definition());
        if (scanner_.take(":")) names.back().count = std::min<int64_t>(scanner_.count(), INT32_MAX);
      });
    }
    Operation op;
    const Types types = scanner_.peek() == '"' ? generic(op) : custom(op);
    op.location = parser_.optional_location();
    int64_t count = 0;
    for (const Definition& name : names) count += name.count;
    if (!names.empty() && count != std::ssize(types)) {
      scanner_.seek(start);
      fail<FileError>("it names {} results, but its type has {}", count, types.size());
    }
    for (const Definition& name : names)
      define(name, std::span(types).subspan(op.results.size(), name.count), op.results);
    while (op.results.size() < types.size())
      op.results.push_back(module_.add(Value{types[op.results.size()]}));
    return op;
  }

  // Each form returns the types of its results.
  Types signature(const Operation& op) {
    scanner_.expect(":");
    const size_t start = scanner_.position();
    const Type* type = parser_.function_type();
    if (type->inputs.size() == op.operands.size()) return type->results;
    scanner_.seek(start);
    fail<FileError>("it has {} operands, but its type has {}", op.operands.size(),
                    type->inputs.size());
  }

  void properties(Operation& op) {
    if (!scanner_.take("<")) return;
    parser_.dictionary(op.attributes);
    scanner_.expect(">");
  }

  Types generic(Operation& op) {
    op.name = parser_.string();
    scanner_.expect("(");
    operands(op);
    scanner_.expect(")");
    properties(op);
    if (scanner_.take("(")) scanner_.list_until(")", [&] { op.regions.push_back(region()); });
    optional_dictionary(op.attributes);
    return signature(op);
  }

  Types custom(Operation& op) {
    using Form = Types (Parser::*)(Operation&);
    static constexpr std::pair<std::string_view, Form> kForms[] = {
        {"builtin.module", &Parser::module},
        {"builtin.unrealized_conversion_cast", &Parser::cast},
        {"tensor.cast", &Parser::cast},
        {"func.func", &Parser::function},
        {"func.call", &Parser::call},
        {"func.return", &Parser::terminator},
        {"tosa.yield", &Parser::terminator},
        {"tosa.cond_if", &Parser::branch},
        {"tosa.while_loop", &Parser::loop},
        {"tosa.variable", &Parser::variable},
        {"tosa.variable_read", &Parser::access},
        {"tosa.variable_write", &Parser::access}};
    const size_t start = scanner_.position();
    op.name = scanner_.word();
    if (op.name.empty()) scanner_.fail_expecting("an operation");
    for (const auto& [name, form] : kForms) {
      // The dialects builtin and func may leave out their prefix.
      if (name != op.name && name.substr(name.find('.') + 1) != op.name) continue;
      op.name = name;
      return (this->*form)(op);
    }
    if (op.name.starts_with("tosa.")) return plain(op);
    scanner_.seek(start);
    if (op.name.find('.') == op.name.npos) scanner_.fail_expecting("an operation");
    refuse_other_dialect(op.name);
  }

  // Up to LLVM 23 its attributes are a dictionary, and since 24 clauses.
  Types plain(Operation& op) {
    operands(op);
    properties(op);
    for (optional_dictionary(op.attributes); scanner_.peek() != ':';
         optional_dictionary(op.attributes)) {
      const size_t start = scanner_.position();
      const std::string_view name = scanner_.word();
      const bool is_enumerator = scanner_.take("<");
      if (name.empty() || (!is_enumerator && !scanner_.take("("))) {
        scanner_.seek(start);
        scanner_.fail_expecting("an attribute, or ':' and the types");
      }
      op.attributes.push_back({name, parser_.attribute()});
      scanner_.expect(is_enumerator ? ">" : ")");
    }
    return signature(op);
  }

  Types module(Operation& op) {
    if (scanner_.peek() == '@') parser_.symbol();
    keyword_dictionary(op);
    op.regions.push_back(region());
    return {};
  }

  Types cast(Operation& op) {
    op.operands = {operand()};
    optional_dictionary(op.attributes);
    scanner_.expect(":");
    parser_.type();
    scanner_.expect_word("to");
    const Type* type = parser_.type();
    optional_dictionary(op.attributes);
    return {type};
  }

  void symbol(Operation& op, std::string_view name) {
    op.attributes.push_back({name, parser_.text_attribute(parser_.symbol())});
  }

  void declared_symbol(Operation& op) {
    for (const std::string_view visibility : {"public", "private", "nested"}) {
      if (scanner_.take_word(visibility))
        op.attributes.push_back({"sym_visibility", parser_.text_attribute(visibility)});
    }
    symbol(op, "sym_name");
  }

  // An argument or a result, whose attributes go to `list`.
  const Type* port(Attribute& list) {
    const Type* type = parser_.type();
    Attribute attributes{Kind::kDictionary};
    optional_dictionary(attributes.entries);
    list.items.push_back(module_.add(std::move(attributes)));
    parser_.optional_location();
    return type;
  }

  Types function(Operation& op) {
    declared_symbol(op);
    Definitions arguments;
    Attribute of_arguments{Kind::kList}, of_results{Kind::kList};
    scanner_.expect("(");
    scanner_.list_until(")", [&] {
      const bool is_named = scanner_.peek() == '%';
      if (is_named) arguments.push_back(definition());
      if (is_named) scanner_.expect(":");
      const Type* type = port(of_arguments);
      if (is_named) arguments.back().type = type;
    });
    if (scanner_.take("->")) {
      if (scanner_.take("(")) {
        scanner_.list_until(")", [&] { port(of_results); });
      } else {
        parser_.type();
      }
    }
    op.attributes.push_back({"arg_attrs", module_.add(std::move(of_arguments))});
    op.attributes.push_back({"res_attrs", module_.add(std::move(of_results))});
    keyword_dictionary(op);
    if (scanner_.peek() == '{') op.regions.push_back(region(std::move(arguments)));
    return {};
  }

  Types call(Operation& op) {
    symbol(op, "callee");
    scanner_.expect("(");
    operands(op);
    scanner_.expect(")");
    optional_dictionary(op.attributes);
    return signature(op);
  }

  Types terminator(Operation& op) {
    optional_dictionary(op.attributes);
    operands(op);
    optional_dictionary(op.attributes);
    for (size_t i = 0; i < op.operands.size(); ++i) {
      scanner_.expect(i == 0 ? ":" : ",");
      parser_.type();
    }
    return {};
  }

  // `(%inner = %outer, ...)`.
  Definitions bindings(Operation& op) {
    Definitions arguments;
    if (!scanner_.take("(")) return arguments;
    scanner_.list_until(")", [&] {
      arguments.push_back(definition());
      scanner_.expect("=");
      op.operands.push_back(operand());
      arguments.back().type = op.operands.back()->type;
    });
    return arguments;
  }

  Types branch(Operation& op) {
    op.operands = {operand()};
    const Definitions arguments = bindings(op);
    if (scanner_.take(":")) parser_.type();
    if (scanner_.peek() == '(') parser_.types();
    Types results = scanner_.take("->") ? parser_.types() : Types();
    op.regions.push_back(region(arguments));
    scanner_.expect_word("else");
    op.regions.push_back(region(arguments));
    optional_dictionary(op.attributes);
    return results;
  }

  Types loop(Operation& op) {
    Definitions arguments = bindings(op);
    Types results = signature(op);
    op.regions.push_back(region(std::move(arguments)));
    scanner_.expect_word("do");
    op.regions.push_back(region());
    keyword_dictionary(op);
    return results;
  }

  Types variable(Operation& op) {
    declared_symbol(op);
    optional_dictionary(op.attributes);
    if (scanner_.take("=")) {
      op.attributes.push_back({"initial_value", parser_.attribute()});
      return {};
    }
    scanner_.expect(":");
    op.attributes.push_back({"type", parser_.attribute()});
    return {};
  }

  Types access(Operation& op) {
    symbol(op, "name");
    optional_dictionary(op.attributes);
    if (scanner_.take(",")) op.operands = {operand()};
    optional_dictionary(op.attributes);
    scanner_.expect(":");
    const Type* type = parser_.type();
    return op.operands.empty() ? Types{type} : Types();
  }

  Module& module_;
  Scanner& scanner_;
  AttributeParser parser_;
  int depth_ = 0;
  std::unordered_map<std::string_view, Values> values_;
  /// The keys of that, so that a region can take its own away.
  std::vector<std::string_view> defined_;
};

std::shared_ptr<const Module> parse(const Bytes& file, Scanner scanner, bool is_excerpt) {
  auto module = std::make_shared<Module>(file);
  try {
    Parser(*module, scanner).file(is_excerpt);
  } catch (const Error&) {
    rethrow_in(scanner.place());
  }
  return module;
}

}  // namespace

bool is_text(const Bytes& file) {
  Scanner scanner(without_bom(file.text()));
  if (sees_alias(scanner) || scanner.sees("{-#")) return true;
  scanner.take("\"");
  const std::string_view word = scanner.word();
  if (word == "module")
    return scanner.peek() == '{' || scanner.peek() == '@' || scanner.take_word("attributes");
  return word == "builtin.module" || word == "func.func" || word == "tosa.variable";
}

std::shared_ptr<const Module> parse_text(const Bytes& file) {
  return parse(file, Scanner(without_bom(file.text())), false);
}

std::shared_ptr<const Module> parse_excerpt(const Bytes& file, size_t position) {
  return parse(file, Scanner(file.text(), position), true);
}

}  // namespace assay::formats::mlir
