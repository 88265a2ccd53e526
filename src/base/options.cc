#include "assay/options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "base/arithmetics.h"
#include "base/fail.h"
#include "base/text.h"

namespace assay {
namespace {

// `names` are in the order of the enumerators.
template <class Enum>
Enum choose(std::string_view what, std::string_view name, std::span<const std::string_view> names) {
  const auto found = std::find(names.begin(), names.end(), lower_case(name));
  if (found == names.end()) {
    fail<InputError>("unknown {} {}; choose from {}", what, quote(name),
                     fmt::join(names.begin(), names.end(), ", "));
  }
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

Engine engine_named(std::string_view name) {
  constexpr std::string_view kNames[] = {"fast", "reference"};
  return choose<Engine>("engine", name, kNames);
}

Arithmetic arithmetic_named(std::string_view name) {
  return choose<Arithmetic>("arithmetic", name, kArithmeticNames);
}

Level level_named(std::string_view name) {
  constexpr std::string_view kNames[] = {"8k", "none"};
  return choose<Level>("level", name, kNames);
}

}  // namespace assay
