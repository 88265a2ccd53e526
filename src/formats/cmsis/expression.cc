#include "formats/cmsis/expression.h"

#include <charconv>

#include "base/fail.h"
#include "base/text.h"

namespace assay::formats::cmsis {
namespace {

// Of parentheses, braces, signs and macros together.
constexpr int kMaxDepth = 64;

std::optional<int64_t> parse_literal(std::string_view text) {
  static const std::map<std::string_view, int64_t> named = {{"true", 1},
                                                            {"false", 0},
                                                            {"INT8_MIN", INT8_MIN},
                                                            {"INT8_MAX", INT8_MAX},
                                                            {"INT16_MIN", INT16_MIN},
                                                            {"INT16_MAX", INT16_MAX},
                                                            {"INT32_MIN", INT32_MIN},
                                                            {"INT32_MAX", INT32_MAX}};
  if (const auto found = named.find(text); found != named.end()) return found->second;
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

class Evaluator {
 public:
  /// `known` has the values of the macros met so far, so that none is worked out twice.
  Evaluator(std::span<const Token> tokens, const Definition& owner, const Definitions& macros,
            std::map<std::string, int64_t>& known)
      : tokens_(tokens), owner_(owner), macros_(macros), known_(known) {}

  void list(std::vector<int64_t>& values, int depth) {
    expect_shallow(depth);
    if (!take("{")) return values.push_back(sum(depth));
    while (!take("}")) {
      list(values, depth + 1);
      if (!take(",") && !sees("}")) stop("a comma or a brace");
    }
  }

  void expect_end() const {
    if (next_ < tokens_.size()) stop("the end");
  }

 private:
  [[noreturn]] void stop(std::string_view wanted) const {
    if (next_ == tokens_.size()) fail<FileError>("{} ends before {}", owner_.where(), wanted);
    fail<FileError>("{}:{}: {} has {} in place of {}", owner_.path, tokens_[next_].line,
                    owner_.name, quote(tokens_[next_].text), wanted);
  }

  void expect_shallow(int depth) const {
    if (depth > kMaxDepth)
      fail<FileError>("{} nests too deep, or refers to itself", owner_.where());
  }

  void refuse_if(bool overflowed) const {
    if (overflowed) fail<FileError>("{} overflows, or divides by zero", owner_.where());
  }

  bool sees(std::string_view text) const {
    return next_ < tokens_.size() && tokens_[next_].text == text;
  }

  bool take(std::string_view text) {
    const bool seen = sees(text);
    if (seen) ++next_;
    return seen;
  }

  int64_t sum(int depth) {
    int64_t value = product(depth);
    // The sign is read with the term that it belongs to.
    while (sees("+") || sees("-")) {
      const int64_t term = product(depth);
      refuse_if(__builtin_add_overflow(value, term, &value));
    }
    return value;
  }

  int64_t product(int depth) {
    for (int64_t value = factor(depth);;) {
      if (take("*")) {
        const int64_t multiplier = factor(depth);
        refuse_if(__builtin_mul_overflow(value, multiplier, &value));
      } else if (take("/")) {
        const int64_t divisor = factor(depth);
        refuse_if(divisor == 0 || value == INT64_MIN);
        value /= divisor;
      } else {
        return value;
      }
    }
  }

  int64_t factor(int depth) {
    expect_shallow(depth);
    if (take("+")) return factor(depth + 1);
    if (take("-")) return static_cast<int64_t>(-static_cast<uint64_t>(factor(depth + 1)));
    if (take("(")) {
      const int64_t value = sum(depth + 1);
      if (!take(")")) stop("a parenthesis");
      return value;
    }
    if (next_ == tokens_.size()) stop("an integer");
    std::optional<int64_t> value = parse_literal(tokens_[next_].text);
    if (!value) value = macro(lower_case(tokens_[next_].text), depth);
    ++next_;
    return *value;
  }

  int64_t macro(const std::string& name, int depth) {
    if (known_.contains(name)) return known_[name];
    const auto found = macros_.find(name);
    if (found == macros_.end()) stop("an integer");
    Evaluator inner(found->second.value, found->second, macros_, known_);
    const int64_t value = inner.sum(depth + 1);
    inner.expect_end();
    return known_[name] = value;
  }

  std::span<const Token> tokens_;
  size_t next_ = 0;
  const Definition& owner_;
  const Definitions& macros_;
  std::map<std::string, int64_t>& known_;
};

}  // namespace

std::vector<int64_t> evaluate(std::span<const Token> tokens, const Definition& owner,
                              const Definitions& macros) {
  std::map<std::string, int64_t> known;
  Evaluator evaluator(tokens, owner, macros, known);
  std::vector<int64_t> values;
  evaluator.list(values, 0);
  evaluator.expect_end();
  return values;
}

}  // namespace assay::formats::cmsis
