#include "ops/families/numbers.h"

#include "ops/signature.h"

namespace assay::ops {

int64_t zero_point(const Site& site, size_t input) {
  const Operand& operand = site.input(input);
  if (!operand.known()) return 0;
  if (operand.dtype() == DType::kInt8) return operand.integer(0);
  if (operand.real(0) != 0) {
    site.error_if(true, "only int8 may have a zero point, but {} is the {} {}",
                  signature_of(site.node().op).input(input, site.inputs().size()).name,
                  name_of(operand.dtype()), operand.real(0));
  }
  return 0;
}

void check_zero_point(const Check& check, size_t input) {
  check.expect_shape(input, {1});
  zero_point(check, input);
}

}  // namespace assay::ops
