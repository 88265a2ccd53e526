#include "ops/call.h"

#include "base/fail.h"
#include "base/fixed_point.h"

namespace assay::ops {

void Site::throw_error(const std::string& rule) { fail<GraphError>("ERROR_IF: {}", rule); }

void Site::throw_unpredictable(const std::string& rule) {
  fail<UnpredictableError>("REQUIRE: {}", rule);
}

int64_t Site::overflow(int64_t value, int bits) const {
  require(!graph_.reports_overflow(), "a result must fit {} bits, but {} overflows", bits, value);
  return wrap(value, bits);
}

int64_t Site::overflow(int64_t a, char operation, int64_t b, int64_t wrapped) const {
  require(!graph_.reports_overflow(), "a result must fit 64 bits, but {} {} {} overflows", a,
          operation, b);
  return wrapped;
}

}  // namespace assay::ops
