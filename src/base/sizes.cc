#include "base/sizes.h"

#include "base/fail.h"

namespace assay {

void throw_size_overflow(int64_t a, char operation, int64_t b) {
  fail<LimitError>("size {} {} {} exceeds 64 bits", a, operation, b);
}

}  // namespace assay
