#include "fuzz/mutations.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include "formats/tosa/schema.h"

namespace assay::fuzz {
namespace {

// Mostly small, or else next to a power of two.
int64_t awkward_integer(Random& random, int bits) {
  if (random.one_in(2)) return random.between(-2, 9);
  const int64_t exponent = random.one_in(2) ? random.between(3, bits - 1) : bits - 1;
  const uint64_t value = (uint64_t{1} << exponent) + random.between(-2, 1);
  return static_cast<int64_t>(random.one_in(3) ? -value : value);
}

float awkward_real(Random& random) {
  using Float = std::numeric_limits<float>;
  return random.pick({0.0F, -1.0F, 1e-9F, 1e-30F, 300.0F, 1e9F, 1e30F, Float::denorm_min(),
                      Float::max(), Float::infinity(), Float::quiet_NaN()});
}

template <class T>
void overwrite(std::string& file, size_t at, T value) {
  std::memcpy(&file[at], &value, std::min(sizeof(T), file.size() - at));
}

bool is_token_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_capital(char letter) {
  return (letter >= 'A' && letter <= 'Z') || is_digit(letter) || letter == '_';
}

bool is_in_line(char letter) { return letter != '\n'; }

bool is_in_item(char letter) { return std::string_view(",[]{}").find(letter) == std::string::npos; }

// The first run of `belongs` letters that reaches `from` or beyond, as its start and length.
std::pair<size_t, size_t> run_at(const std::string& file, size_t from, bool (*belongs)(char)) {
  size_t start = std::find_if(file.begin() + from, file.end(), belongs) - file.begin();
  while (start > 0 && belongs(file[start - 1])) --start;
  return {start,
          std::find_if_not(file.begin() + start, file.end(), belongs) - file.begin() - start};
}

// Trades `word` for one that an earlier file had.
std::string exchange(const std::string& word, Random& random) {
  static std::vector<std::string> seen(256, "null");
  const int64_t slot = random.between(0, std::ssize(seen) - 1);
  return std::ranges::count(seen, word) > 0 ? seen[slot] : std::exchange(seen[slot], word);
}

// A TOSA type or operator becomes another, even one that no first input has.
std::string another(const std::string& word, Random& random) {
  using namespace formats::tosa;
  const Version version{.major = static_cast<int>(random.between(0, 1))};
  const auto one_of = [&](Enumerators names) {
    return std::string(names[random.between(0, std::ssize(names) - 1)]);
  };
  if (dtype_from_schema(word)) {
    return random.one_in(16) ? random.pick({"FLOAT64", "UINT32"}) : one_of(type_names(version));
  }
  const Enumerators operators = operator_names(version);
  return std::ranges::count(operators, word) > 0 ? one_of(operators) : exchange(word, random);
}

std::string awkward_number(Random& random) {
  return random.one_in(12) ? fmt::to_string(awkward_real(random))
                           : fmt::to_string(awkward_integer(random, random.pick({32, 64})));
}

void drop_or_repeat(std::string& file, size_t from, bool (*belongs)(char), char separator,
                    Random& random) {
  const auto [start, length] = run_at(file, from, belongs);
  if (random.one_in(2)) {
    file.insert(start, file.substr(start, length) + separator);
  } else {
    file.erase(start, length + (file[start + length] == separator ? 1 : 0));
  }
}

}  // namespace

void mutate_field(std::string& file, Random& random) {
  if (file.size() < 12) return;
  const size_t at = 4 * random.between(2, std::ssize(file) / 4 - 1);
  int32_t word = 0;
  std::memcpy(&word, &file[at], sizeof(word));
  const float real = std::bit_cast<float>(word);
  if (real > 1e-8F && real < 1e4F && !random.one_in(4)) {
    overwrite(file, at, awkward_real(random));
  } else if (random.one_in(4)) {
    overwrite(file, at + random.between(0, 3), static_cast<int8_t>(random.between(0, 20)));
  } else if (random.one_in(8)) {
    overwrite(file, at, awkward_integer(random, 64));
  } else {
    overwrite(file, at, static_cast<int32_t>(awkward_integer(random, 32)));
  }
}

void mutate_token(std::string& file, Random& random) {
  const size_t from = random.between(0, std::ssize(file));
  if (random.one_in(8)) return drop_or_repeat(file, from, is_in_line, '\n', random);
  if (random.one_in(8)) return drop_or_repeat(file, from, is_in_item, ',', random);
  const auto belongs = random.pick({is_token_letter, is_capital, is_digit, is_digit});
  const auto [start, length] = run_at(file, from, belongs);
  const std::string old = file.substr(start, length);
  const std::string word = belongs == is_digit ? awkward_number(random) : another(old, random);
  if (old.empty() || random.one_in(2)) {
    file.replace(start, length, word);
    return;
  }
  // Operands that must agree in a type or a size pass their check only if all of them change.
  for (size_t at = 0; at < file.size();) {
    const auto [next, size] = run_at(file, at, belongs);
    const bool is_same = file.compare(next, size, old) == 0;
    if (is_same) file.replace(next, size, word);
    at = next + (is_same ? word.size() : size) + 1;
  }
}

}  // namespace assay::fuzz
