#include <unordered_map>

#include "base/fail.h"
#include "base/text.h"
#include "ops/families.h"
#include "ops/signature.h"

namespace assay::ops {
namespace {

struct Entry {
  const Operator* op;
  Signature signature;
};

const Entry& entry_named(std::string_view name) {
  static const auto entries = [] {
    std::unordered_map<std::string_view, Entry> entries;
    for (const Family& family : operator_table()) {
      for (const Operator& op : family.operators)
        entries.emplace(op.name, Entry{&op, Signature(op)});
    }
    return entries;
  }();
  const auto found = entries.find(name);
  if (found == entries.end()) fail<UnsupportedError>("operator {} is not implemented", quote(name));
  return found->second;
}

std::vector<Operator> elementwise(std::vector<Operator> operators) {
  for (Operator& op : operators) op.is_elementwise = true;
  return operators;
}

}  // namespace

std::span<const Family> operator_table() {
  static const Family table[] = {
      {"Convolution", convolution_operators()},
      {"Convolution gradient", gradient_operators()},
      {"Matrix product", matmul_operators()},
      {"Pooling", pooling_operators()},
      {"Fourier transform", fft_operators()},
      {"Element-wise, one input", elementwise(unary_operators())},
      {"Element-wise, several inputs", elementwise(binary_operators())},
      {"Reduction", reduction_operators()},
      {"Data layout", layout_operators()},
      {"Gather and scatter", gather_operators()},
      {"Resize", resize_operators()},
      {"Cast", cast_operators()},
      {"Rescale", elementwise(rescale_operators())},
      {"Shape", shape_operators()},
      {"Control flow and state", control_flow_operators()},
      {"Custom", custom_operators()},
      {"Exact arithmetic", elementwise(exact_math_operators())},
      {"Integer normalization", normalization_operators()},
      {"Recurrence", lstm_operators()},
      {"Dynamic quantization", dynamic_quantization_operators()},
      {"Sampling", sampling_operators()},
      {"Detection", detection_operators()},
  };
  return table;
}

const Operator& operator_named(std::string_view name) { return *entry_named(name).op; }

const Signature& signature_of(std::string_view op) { return entry_named(op).signature; }

}  // namespace assay::ops
