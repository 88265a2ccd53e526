#include "tools/diff/difference.h"

#include <algorithm>
#include <cmath>

#include "cases/compare.h"
#include "graph/elements.h"
#include "graph/fit.h"

namespace assay::tools {
namespace {

cases::Tolerance usual_tolerance(const Tensor& ours) {
  if (!is_float(ours.dtype()) || ours.dtype() == DType::kFloat8E8M0) return {};
  if (bits_of(ours.dtype()) <= 8) return {.ulps = 1};
  return bits_of(ours.dtype()) == 16 ? cases::tolerance_of_sums(ours)
                                     : cases::tolerance_of_oracles(ours);
}

Number element(const Tensor& tensor, int64_t offset) {
  const void* data = tensor.bytes().data();
  if (is_float(tensor.dtype())) return graph::load_real(tensor.dtype(), data, offset);
  return graph::load_integer(tensor.dtype(), data, offset);
}

}  // namespace

std::vector<bool> Comparer::mask(const Tensor& ours, const Tensor& theirs) const {
  std::vector<bool> differs(ours.size());
  if (ours == theirs) return differs;
  const cases::Agreement agrees(theirs, ours, usual_tolerance(ours).adjusted(rtol, atol));
  for (int64_t i = 0; i < std::ssize(differs); ++i) differs[i] = !agrees(i);
  return differs;
}

bool Comparer::agrees(const Tensor& ours, const Tensor& theirs) const {
  if (ours == theirs) return true;
  const cases::Agreement agreement(theirs, ours, usual_tolerance(ours).adjusted(rtol, atol));
  for (int64_t i = 0; i < ours.size(); ++i) {
    if (!agreement(i)) return false;
  }
  return true;
}

Difference Comparer::difference(const Tensor& ours, const Tensor& theirs) const {
  if (ours == theirs) return {};
  const std::vector<bool> differs = mask(ours, theirs);
  Difference difference;
  for (int64_t i = 0; i < std::ssize(differs); ++i) {
    if (!differs[i]) continue;
    if (difference.count == 0) {
      difference = {0, 0, graph::coordinates(ours.shape(), i), element(ours, i),
                    element(theirs, i)};
    }
    ++difference.count;
    const double error = std::abs(graph::load_real(ours.dtype(), ours.bytes().data(), i) -
                                  graph::load_real(ours.dtype(), theirs.bytes().data(), i));
    difference.largest = std::max(difference.largest, std::isnan(error) ? INFINITY : error);
  }
  return difference;
}

}  // namespace assay::tools
