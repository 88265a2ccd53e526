// Changes that mostly leave a file readable, so that the fuzzer gets past the parser.
#pragma once

#include <string>

#include "base/random.h"

namespace assay::fuzz {

/// Changes one field of a FlatBuffer in place, since any shift would break every offset.
void mutate_field(std::string& file, Random& random);

/// Replaces a number or a word, once or everywhere, or repeats or drops a line or a list's item.
void mutate_token(std::string& file, Random& random);

}  // namespace assay::fuzz
