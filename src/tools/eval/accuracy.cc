#include "tools/eval/accuracy.h"

#include <cmath>

#include "base/fail.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::tools {

void Hits::add(const TensorView& scores, int64_t label) {
  const int64_t classes = graph::element_count(scores.shape);
  check_label(label, classes);
  const double own = graph::load_real(scores.dtype, scores.data, label);
  if (std::isnan(own)) return;
  int64_t ahead = 0;
  for (int64_t other = 0; other < classes; ++other) {
    const double score = graph::load_real(scores.dtype, scores.data, other);
    if (score > own || (score == own && other < label)) ++ahead;
  }
  if (ahead < 1) ++top1;
  if (ahead < 5) ++top5;
}

void check_label(int64_t label, int64_t classes) {
  if (label >= 0 && label < classes) return;
  fail<InputError>("the label is {}, but the first output has scores for classes 0 to {}", label,
                   classes - 1);
}

}  // namespace assay::tools
