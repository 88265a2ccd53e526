#include "kernels/table/word_table.h"

#include <variant>

#include "kernels/range_kernel.h"

namespace assay::kernels {
namespace {

// A gather would be no faster than these loads.
void look_up(const std::monostate&, const Arguments& arguments, int64_t begin, int64_t end) {
  const auto* x = static_cast<const int16_t*>(arguments.inputs[0]);
  const int16_t* middle = static_cast<const int16_t*>(arguments.inputs[1]) + 32768;
  auto* y = static_cast<int16_t*>(arguments.outputs[0]);
  for (int64_t i = begin; i < end; ++i) y[i] = middle[x[i]];
}

}  // namespace

std::unique_ptr<Kernel> make_word_table(int64_t count) {
  return make_range_kernel("word_table", std::monostate(), &look_up, count, 4);
}

}  // namespace assay::kernels
