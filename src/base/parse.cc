#include "base/parse.h"

#include <algorithm>

#include "base/text.h"

namespace assay {

bool lists(std::string_view words, std::string_view word) {
  return std::ranges::count(split(words, " "), word) > 0;
}

}  // namespace assay
