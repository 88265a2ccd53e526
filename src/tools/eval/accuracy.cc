#include "tools/eval/accuracy.h"

#include <cmath>
#include <vector>

#include "assay/quantize.h"
#include "base/fail.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::tools {
namespace {

bool is_sigmoid(const TensorInfo& output, int64_t size) {
  return size == 1 && (is_float(output.dtype) || !output.quantization.scales.empty());
}

std::vector<double> scores_of(const TensorView& scores, const TensorInfo& output) {
  std::vector<double> values(graph::element_count(scores.shape));
  for (int64_t i = 0; i < std::ssize(values); ++i)
    values[i] = graph::load_real(scores.dtype, scores.data, i);
  if (!is_sigmoid(output, std::ssize(values))) return values;
  const Tensor real = dequantize(scores, output);
  const double probability = graph::load_real(real.dtype(), real.bytes().data(), 0);
  if (probability < -0.01 || probability > 1.01) {
    fail<InputError>("a single score must be a probability, as from a sigmoid, but is {}",
                     probability);
  }
  if (std::isnan(probability)) return {probability, probability};
  return {0, probability >= 0.5 ? 1.0 : -1.0};
}

}  // namespace

void Hits::add(const TensorView& scores, const TensorInfo& output, int64_t label) {
  check_label(label, output, graph::element_count(scores.shape));
  const std::vector<double> values = scores_of(scores, output);
  const double own = values[label];
  int64_t ahead = 0, first = kNoClass;
  for (int64_t other = 0; other < std::ssize(values); ++other) {
    const double score = values[other];
    if (score > own || (score == own && other < label)) ++ahead;
    if (!std::isnan(score) && (first == kNoClass || score > values[first])) first = other;
  }
  ++verdicts[{label, first}];
  if (std::isnan(own)) return;
  if (ahead < 1) ++top1;
  if (ahead < 5) ++top5;
}

void Hits::add(const Hits& other) {
  top1 += other.top1;
  top5 += other.top5;
  for (const auto& [verdict, count] : other.verdicts) verdicts[verdict] += count;
}

void check_label(int64_t label, const TensorInfo& output, int64_t size) {
  const int64_t classes = is_sigmoid(output, size) ? 2 : size;
  if (label >= 0 && label < classes) return;
  fail<InputError>("the label is {}, but the first output has scores for classes 0 to {}", label,
                   classes - 1);
}

}  // namespace assay::tools
