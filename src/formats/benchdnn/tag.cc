#include "formats/benchdnn/tag.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"

namespace assay::formats::benchdnn {
namespace {

// Each is the order of oneDNN's numbering.
constexpr std::string_view kAlphabets =
    "a ab abc abcd abcde abcdef abcdefg abcdefgh abcdefghi abcdefghij abcdefghijk abcdefghijkl "
    "nc ncw nchw ncdhw oi oiw oihw oidhw goiw goihw goidhw";

// Empty if `name` is not an order of some alphabet.
std::string letters_of(std::string_view name) {
  for (const std::string_view alphabet : split(kAlphabets, " ")) {
    const std::string whole = std::string(alphabet) + (alphabet.front() == 'a' ? "x" : "");
    if (!std::is_permutation(name.begin(), name.end(), alphabet.begin(), alphabet.end()) &&
        !std::is_permutation(name.begin(), name.end(), whole.begin(), whole.end())) {
      continue;
    }
    std::string letters(name);
    for (char& letter : letters) {
      if (letter != 'x') letter = static_cast<char>('a' + alphabet.find(letter));
    }
    return letters;
  }
  return "";
}

}  // namespace

Tag::Tag(std::string_view text) : text_(text) {
  if (text == "any") return;
  const size_t blocks = text.find_first_of("0123456789");
  letters_ = letters_of(lower_case(text.substr(0, blocks)));
  if (letters_.empty()) fail<InputError>("{} is not a layout", quote(text));
  if (blocks != std::string_view::npos) {
    fail<UnsupportedError>("layout {} is blocked, and only plain ones are supported", quote(text));
  }
}

std::vector<int64_t> Tag::order(int rank) const {
  const bool is_open = letters_.find('x') != std::string::npos;
  const int named = static_cast<int>(letters_.size()) - (is_open ? 1 : 0);
  if (is_open ? named > rank : named != rank) {
    fail<UnsupportedError>("layout {} is not for a tensor of {} axes", quote(text_), rank);
  }
  std::vector<int64_t> axes;
  for (const char letter : letters_) {
    if (letter != 'x') {
      axes.push_back(letter - 'a');
    } else {
      for (int axis = named; axis < rank; ++axis) axes.push_back(axis);
    }
  }
  return axes;
}

}  // namespace assay::formats::benchdnn
