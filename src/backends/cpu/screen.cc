#include "backends/cpu/screen.h"

#include "backends/cpu/steps/elements.h"
#include "kernels/reduce/extremes.h"
#include "ops/bounding.h"

namespace assay::cpu {
namespace {

ops::Interval measure(const ops::Operand& operand) {
  const std::optional<kernels::Element> element = storage_of(operand.type());
  if (!element || operand.size() == 0 || operand.dtype() == DType::kBool)
    return ops::Interval::of(operand.dtype());
  if (operand.is_float())
    return {.has_nan = kernels::has_nan(*element, operand.data(), operand.size())};
  const auto [lowest, highest] = kernels::find_extremes(*element, operand.data(), operand.size());
  return {lowest, highest};
}

}  // namespace

bool meets_requires(const ops::Site& site) {
  return ops::bound_node(site, [&](size_t input) { return measure(site.input(input)); }).is_proven;
}

}  // namespace assay::cpu
