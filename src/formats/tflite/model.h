// A .tflite model as plain structs. parse.h fills them from a file; any other reader may too.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "assay/tensor.h"
#include "base/bytes.h"
#include "formats/flat/fields.h"
#include "graph/graph.h"

namespace assay::formats::tflite {

/// In place of the index of an optional input that an operator does without.
inline constexpr int kAbsent = -1;

/// The values of the options "padding" and "fused_activation_function".
enum class Padding { kSame, kValid };
enum class Activation { kNone, kRelu, kReluN1To1, kRelu6, kTanh, kSignBit };

/// sparsity.cc explains the tree that this describes.
struct Sparsity {
  struct Level {
    bool is_dense = true;
    int64_t dense_size = 0;
    /// For each node of the level above, where its children start in `indices`.
    std::vector<int64_t> segments;
    std::vector<int64_t> indices;
  };

  /// Which axis each level stands for. Those of the blocks' insides follow the tensor's own.
  std::vector<int64_t> order;
  std::vector<int64_t> blocked_axes;
  std::vector<Level> levels;
};

struct Tensor {
  std::string name;
  DType dtype = DType::kFloat32;
  Shape shape;
  Quantization quantization;
  /// A constant's elements. Those of int4 take a byte each.
  Bytes data;
  /// `shape` with kUnknownDimension where the caller may choose. Empty if there is no choice.
  Shape signature;
  /// State that an LSTM or SVDF carries from run to run.
  bool is_variable = false;
  /// The handle of a resource variable, which has no elements.
  bool is_resource = false;
  /// If Assay cannot hold this tensor, what it is: "string", "variant".
  std::string unsupported;
  /// What `data` takes in the file, if it is compressed there.
  int64_t compressed_bytes = 0;
  /// If set, `data` has only the stored values.
  std::shared_ptr<const Sparsity> sparsity;
  /// These are held as int64 and int8.
  bool is_complex = false;
  bool is_int2 = false;
  std::string signature_name;
};

/// The real number fraction * 2^(exponent - 31).
struct Multiplier {
  int32_t fraction = 0;
  int exponent = 0;
};

struct Range {
  int64_t lowest = 0;
  int64_t highest = 0;
};

/// Parameters that a .tflite file leaves to be derived from scales and options, for sources that
/// state them outright. Their quantized tensors still need a zero point, and any positive scale.
struct StatedParameters {
  /// Convolutions, FULLY_CONNECTED, BATCH_MATMUL, MUL: one, or one for each output channel.
  /// ADD, SUB: those of the two inputs, then the output's.
  /// SOFTMAX: the input's.
  /// SVDF: to the state, then to the output.
  /// UNIDIRECTIONAL_SEQUENCE_LSTM: from the input to the input, forget, cell and output gates; from
  /// the hidden state to the same four; then forget gate to cell, input gate to cell, and to the
  /// hidden state. The cell state's scale must be its real one, a power of two.
  std::vector<Multiplier> multipliers;
  /// What the output is clamped to, in place of a fused activation.
  std::optional<Range> output_range;
  /// The rows above and the columns left of the input of a convolution or pool; for TRANSPOSE_CONV,
  /// those cut off the output. The output tensor's shape then gives the output's size.
  std::optional<std::array<int64_t, 2>> padding;
  /// ADD, SUB: the bits by which the inputs are widened.
  std::optional<int> left_shift;
  /// SOFTMAX: the lowest difference from the maximum that counts.
  std::optional<int64_t> diff_min;
  /// SOFTMAX on int16: 513 samples of exp(x) from -10 to 0, then of 1 / (1 + x) from 0 to 1.
  std::vector<int16_t> softmax_tables;
  /// SVDF: the bounds that a new entry of the state is clamped to.
  std::optional<std::array<double, 2>> state_range;
  /// UNIDIRECTIONAL_SEQUENCE_LSTM: as LstmSpec::saturates_parts.
  std::optional<bool> saturates_parts;
  /// Only derived: whether the chosen build computes the layer in a way that these cannot state.
  bool has_quirk = false;
};

struct OperatorEntry {
  /// A builtin's name in the schema, such as "CONV_2D", or a custom operator's own.
  std::string name;
  /// Indices into Subgraph::tensors.
  std::vector<int> inputs;
  std::vector<int> outputs;
  /// By their names in the schema (see schema.cc), with enumerators as integers. One that is left
  /// out is 0, or 1 for a stride or a dilation.
  Fields options;
  StatedParameters stated;
  std::vector<int> intermediates;
  bool is_custom = false;
  int version = 1;
  /// The slot of an option that the file sets, and that Assay's schema lacks.
  std::optional<int> unknown_option;
};

struct Subgraph {
  std::string name;
  std::vector<Tensor> tensors;
  std::vector<OperatorEntry> operators;
  std::vector<int> inputs;
  std::vector<int> outputs;
};

struct Model {
  /// The first is the one that a run starts.
  std::vector<Subgraph> subgraphs = std::vector<Subgraph>(1);
  int64_t version = 3;
  std::vector<graph::Signature> signatures;
};

}  // namespace assay::formats::tflite
