// The one file that differs between the builds of the library.
#include "compat/cmsis_nn/layer.h"

namespace assay::cmsis_nn {

Options options() {
  Options options{.level = Level::kNone};
#ifdef CMSIS_NN_USE_SINGLE_ROUNDING
  options.arithmetic = Arithmetic::kSingleRounding;
#endif
  return options;
}

}  // namespace assay::cmsis_nn
