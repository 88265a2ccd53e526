#include <array>
#include <unordered_map>

#include "ops/families.h"
#include "ops/signature.h"

namespace assay::ops {
namespace {

struct Entry {
  const Operator* op;
  Signature signature;
};

const Entry& entry_of(Op op) {
  static const auto entries = [] {
    std::array<std::optional<Entry>, std::size(kOpNames)> entries;
    for (const Family& family : operator_table()) {
      for (const Operator& row : family.operators) {
        entries[static_cast<size_t>(row.id)] = {&row, Signature(row)};
      }
    }
    return entries;
  }();
  return *entries[static_cast<size_t>(op)];
}

std::vector<Operator> marked_elementwise(std::vector<Operator> operators) {
  for (Operator& op : operators) op.traits |= kElementwise;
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
      {"Element-wise, one input", marked_elementwise(unary_operators())},
      {"Element-wise, several inputs", marked_elementwise(binary_operators())},
      {"Reduction", reduction_operators()},
      {"Data layout", layout_operators()},
      {"Gather and scatter", gather_operators()},
      {"Resize", resize_operators()},
      {"Cast", cast_operators()},
      {"Rescale", marked_elementwise(rescale_operators())},
      {"Shape", shape_operators()},
      {"Control flow and state", control_flow_operators()},
      {"Custom", custom_operators()},
      {"Exact arithmetic", marked_elementwise(exact_math_operators())},
      {"Integer normalization", normalization_operators()},
      {"Recurrence", lstm_operators()},
      {"Dynamic quantization", dynamic_quantization_operators()},
      {"Sampling", sampling_operators()},
      {"Detection", detection_operators()},
      {"Selection and complex numbers", selection_operators()},
      {"Audio", audio_operators()},
      {"The audio FFT", stepwise_fft_operators()},
  };
  return table;
}

const Operator& operator_of(Op op) { return *entry_of(op).op; }

const Signature& signature_of(Op op) { return entry_of(op).signature; }

std::optional<Op> op_named(std::string_view name) {
  static const auto ids = [] {
    std::unordered_map<std::string_view, Op> ids;
    for (const std::string_view each : kOpNames) ids.emplace(each, static_cast<Op>(ids.size()));
    return ids;
  }();
  const auto found = ids.find(name);
  return found == ids.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace assay::ops
