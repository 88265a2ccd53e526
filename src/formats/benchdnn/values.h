// The words that benchdnn's options are made of. Throughout this folder, a misspelling is an
// InputError, and what benchdnn knows but Assay lacks is an UnsupportedError.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "assay/dtype.h"

namespace assay::formats::benchdnn {

/// It must fit 32 bits.
int64_t parse_integer(std::string_view text);

/// It must be finite as a float32.
double parse_real(std::string_view text);

DType parse_type(std::string_view text);

/// Whether `word` is one of `choices`, which spaces separate, in any letter case.
bool is_one_of(std::string_view word, std::string_view choices);

/// Its position among `choices`.
int parse_choice(std::string_view word, std::string_view choices);

/// The pieces between separators, the empty ones too.
std::vector<std::string_view> fields(std::string_view text, char separator);

}  // namespace assay::formats::benchdnn
