#include "backends/cpu/steps/selectors.h"

namespace assay::cpu {

std::optional<Step> select_reference_loop(const Selection& selection, int node) {
  return Step{selection.alone(node)};
}

}  // namespace assay::cpu
