#include "formats/cmsis/expression.h"

#include <charconv>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"

namespace assay::formats::cmsis {
namespace {

// Of parentheses, braces, signs and macros together.
constexpr int kMaxDepth = 64;

std::optional<int64_t> parse_integer(std::string_view text) {
  static const std::map<std::string_view, int64_t> named = {{"true", 1},
                                                            {"false", 0},
                                                            {"INT8_MIN", INT8_MIN},
                                                            {"INT8_MAX", INT8_MAX},
                                                            {"INT16_MIN", INT16_MIN},
                                                            {"INT16_MAX", INT16_MAX},
                                                            {"INT32_MIN", INT32_MIN},
                                                            {"INT32_MAX", INT32_MAX}};
  if (const auto found = is_name(text) ? named.find(text) : named.end(); found != named.end())
    return found->second;
  text = text.substr(0, text.find_last_not_of("uUlL") + 1);
  int base = text.starts_with('0') ? 8 : 10;
  if (text.starts_with("0x") || text.starts_with("0X")) {
    base = 16;
    text.remove_prefix(2);
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return static_cast<int64_t>(value);
}

std::optional<double> parse_real(std::string_view text) {
  static const std::map<std::string_view, double> named = {
      {"INFINITY", INFINITY}, {"NAN", NAN}, {"FLT_MAX", std::numeric_limits<float>::max()}};
  if (const auto found = named.find(text); found != named.end()) return found->second;
  if (const std::optional<int64_t> whole = parse_integer(text)) return static_cast<double>(*whole);
  if (is_name(text)) return std::nullopt;
  if (text.ends_with("f16")) text.remove_suffix(2);
  if (text.ends_with('f') || text.ends_with('F')) text.remove_suffix(1);
  return number_in<double>(text);
}

// Nothing where integers overflow, or are divided by zero.
std::optional<int64_t> combine(char op, int64_t a, int64_t b) {
  if (op == '/') return b == 0 || a == INT64_MIN ? std::nullopt : std::optional(a / b);
  const bool overflows =
      op == '+' ? __builtin_add_overflow(a, b, &a) : __builtin_mul_overflow(a, b, &a);
  return overflows ? std::nullopt : std::optional(a);
}

std::optional<double> combine(char op, double a, double b) {
  return op == '+' ? a + b : op == '*' ? a * b : a / b;
}

int64_t negated(int64_t value) { return static_cast<int64_t>(-static_cast<uint64_t>(value)); }
double negated(double value) { return -value; }

template <class Number>
class Evaluator {
 public:
  static constexpr bool kIsReal = std::is_same_v<Number, double>;
  static constexpr std::string_view kWanted = kIsReal ? "a number" : "an integer";

  /// `known` has the values of the macros met so far, so that none is worked out twice.
  Evaluator(const Source& source, const Definition& owner, const Definitions& macros,
            std::map<std::string, Number>& known)
      : lexer_(source, owner.path, true), owner_(owner), macros_(macros), known_(known) {}

  void list(FunctionRef<void(Number)> add, int depth) {
    expect_shallow(depth);
    if (!take("{")) return add(sum(depth));
    while (!take("}")) {
      list(add, depth + 1);
      if (!take(",") && !sees("}")) stop("a comma or a brace");
    }
  }

  void expect_end() const {
    if (lexer_.peek()) stop("the end");
  }

 private:
  [[noreturn]] void stop(std::string_view wanted) const {
    if (!lexer_.peek()) fail<FileError>("{} ends before {}", owner_.where(), wanted);
    fail<FileError>("{}:{}: {} has {} in place of {}", owner_.path, lexer_.peek().line, owner_.name,
                    quote(lexer_.peek().text), wanted);
  }

  void expect_shallow(int depth) const {
    if (depth > kMaxDepth)
      fail<FileError>("{} nests too deep, or refers to itself", owner_.where());
  }

  Number apply(char op, Number a, Number b) const {
    const std::optional<Number> result = combine(op, a, b);
    if (!result) fail<FileError>("{} overflows, or divides by zero", owner_.where());
    return *result;
  }

  // The value is rounded when it is stored, so a cast has nothing left to do.
  bool take_cast() {
    if (!kIsReal || !sees("(")) return false;
    Lexer ahead = lexer_;
    ahead.take();
    const std::optional<DType> dtype = type_named(ahead.take().text);
    if (!dtype || !is_float(*dtype) || ahead.take().text != ")") return false;
    lexer_ = ahead;
    return true;
  }

  bool sees(std::string_view text) const { return lexer_.peek().text == text; }

  bool take(std::string_view text) { return sees(text) && lexer_.take(); }

  Number sum(int depth) {
    Number value = product(depth);
    // The sign is read with the term that it belongs to.
    while (sees("+") || sees("-")) value = apply('+', value, product(depth));
    return value;
  }

  Number product(int depth) {
    for (Number value = factor(depth);;) {
      if (take("*")) {
        value = apply('*', value, factor(depth));
      } else if (take("/")) {
        value = apply('/', value, factor(depth));
      } else {
        return value;
      }
    }
  }

  Number factor(int depth) {
    expect_shallow(depth);
    if (take("+") || take_cast()) return factor(depth + 1);
    if (take("-")) return negated(factor(depth + 1));
    if (take("(")) {
      const Number value = sum(depth + 1);
      if (!take(")")) stop("a parenthesis");
      return value;
    }
    if (!lexer_.peek()) stop(kWanted);
    std::optional<Number> value;
    if constexpr (kIsReal) {
      value = parse_real(lexer_.peek().text);
    } else {
      value = parse_integer(lexer_.peek().text);
    }
    if (!value) value = macro(lower_case(lexer_.peek().text), depth);
    lexer_.take();
    return *value;
  }

  Number macro(const std::string& name, int depth) {
    if (known_.contains(name)) return known_[name];
    const auto found = macros_.find(name);
    if (found == macros_.end()) stop(kWanted);
    Evaluator inner(found->second.value, found->second, macros_, known_);
    const Number value = inner.sum(depth + 1);
    inner.expect_end();
    return known_[name] = value;
  }

  Lexer lexer_;
  const Definition& owner_;
  const Definitions& macros_;
  std::map<std::string, Number>& known_;
};

}  // namespace

template <class Number>
void evaluate(const Source& source, const Definition& owner, const Definitions& macros,
              FunctionRef<void(Number)> take) {
  std::map<std::string, Number> known;
  Evaluator<Number> evaluator(source, owner, macros, known);
  evaluator.list(take, 0);
  evaluator.expect_end();
}

template void evaluate(const Source&, const Definition&, const Definitions&,
                       FunctionRef<void(int64_t)>);
template void evaluate(const Source&, const Definition&, const Definitions&,
                       FunctionRef<void(double)>);

}  // namespace assay::formats::cmsis
