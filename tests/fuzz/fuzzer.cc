// libFuzzer's entry points. ASSAY_FUZZ_READER names the reader; the script `run` goes through all.
#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "assay/error.h"
#include "fuzz/mutations.h"
#include "fuzz/readers.h"

namespace assay::fuzz {
namespace {

const Reader& chosen_reader() {
  static const char* const name = std::getenv("ASSAY_FUZZ_READER");
  for (const Reader& reader : readers()) {
    if (name != nullptr && reader.name == name) return reader;
  }
  throw std::invalid_argument("ASSAY_FUZZ_READER must name a reader");
}

}  // namespace

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    chosen_reader().exercise({reinterpret_cast<const char*>(data), size});
  } catch (const Error&) {
    return 0;
  }
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  Random random(seed);
  const bool is_text = chosen_reader().is_text;
  if (random.one_in(4)) return LLVMFuzzerMutate(data, size, is_text || size == 0 ? max_size : size);
  std::string file(data, data + size);
  (is_text ? mutate_token : mutate_field)(file, random);
  file.resize(std::min(file.size(), max_size));
  std::ranges::copy(file, data);
  return file.size();
}

}  // namespace assay::fuzz
