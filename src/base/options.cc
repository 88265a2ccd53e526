#include "assay/options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>

#include "base/fail.h"
#include "base/text.h"

namespace assay {
namespace {

// `names` are in the order of the enumerators.
template <class Enum>
Enum choose(std::string_view what, std::string_view name,
            std::initializer_list<std::string_view> names) {
  const auto* found = std::find(names.begin(), names.end(), lower_case(name));
  if (found == names.end()) {
    fail<InputError>("unknown {} {}; choose from {}", what, quote(name),
                     fmt::join(names.begin(), names.end(), ", "));
  }
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

Engine engine_named(std::string_view name) {
  return choose<Engine>("engine", name, {"fast", "reference"});
}

Arithmetic arithmetic_named(std::string_view name) {
  return choose<Arithmetic>("arithmetic", name, {"tflm", "litert", "single-rounding"});
}

Level level_named(std::string_view name) { return choose<Level>("level", name, {"8k", "none"}); }

}  // namespace assay
