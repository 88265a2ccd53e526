#include "runtime/steps/selectors.h"

namespace assay::runtime {

std::optional<Step> select_reference_loop(const Selection& selection, int node) {
  return Step{{node}, selection.node(node).inputs, selection.node(node).outputs};
}

}  // namespace assay::runtime
