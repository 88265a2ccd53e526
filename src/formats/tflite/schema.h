// The facts of the .tflite schema that Assay needs.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "assay/dtype.h"

namespace assay::formats::tflite {

/// The slots of the schema's tables.
namespace slot {
enum Model { kVersion, kOperatorCodes, kSubgraphs, kBuffers = 4, kMetadata = 6, kSignatures };
enum Signature { kSignatureInputs, kSignatureOutputs, kSignatureKey, kSignatureSubgraph = 4 };
enum TensorMap { kMappedName, kMappedIndex };
enum Sparsity { kTraversalOrder, kBlockMap, kLevels };
enum SparseLevel { kLevelFormat, kDenseSize, kSegmentsType, kSegments, kIndicesType, kIndices };
enum Metadata { kMetadataName, kMetadataBuffer };
/// The FlatBuffer of COMPRESSION_METADATA.
enum Compression { kCompressionVersion, kCompressedSubgraphs };
enum CompressedSubgraph { kCompressedTensors };
enum CompressedTensor { kCompressedIndex, kTablesBuffer, kIndexBits };
enum OperatorCode { kByteCode, kCustomCode, kOperatorVersion, kBuiltinCode };
enum Subgraph { kTensors, kSubgraphInputs, kSubgraphOutputs, kOperators, kSubgraphName };
enum Tensor {
  kShape,
  kType,
  kBuffer,
  kTensorName,
  kQuantization,
  kIsVariable,
  kSparsity,
  kSignature,
  kExternalBuffer = 10
};
enum Quantization { kScale = 2, kZeroPoint, kDetailsType, kQuantizedDimension = 6 };
enum Buffer { kData, kOffset, kSize };
enum OperatorEntry {
  kCodeIndex,
  kInputs,
  kOutputs,
  kOptionsType,
  kOptions,
  kCustomOptions,
  kIntermediates = 8,
  kCustomOptionsOffset,
  kCustomOptionsSize,
  kMoreOptionsType,
  kMoreOptions
};
enum Composite { kDecomposition = 1 };
}  // namespace slot

struct ElementType {
  std::string_view name;
  DType dtype = DType::kUint8;
  bool supported = false;
};

/// By their codes.
std::span<const ElementType> element_types();
std::span<const std::string_view> builtin_names();

/// The code of an element type. Throws UnsupportedError if the schema lacks it.
uint8_t type_code(std::string_view name);

struct OptionField {
  enum Kind { kByte, kInt, kFloat, kInts, kText, kBytes };

  std::string_view name;
  Kind kind = kByte;
  int absent = 0;
};

/// A builtin's table of options: its tag in the union, and its fields by slot.
struct OptionTable {
  int tag = 0;
  std::vector<OptionField> fields;
};

/// Has no fields if that operator's table has none, or if Assay lacks the operator.
OptionTable option_table(std::string_view builtin);

/// Whether the table with this tag is one of those with fields.
bool has_fields(int tag);

inline constexpr std::string_view kDetectionPostProcess = "TFLite_Detection_PostProcess";
inline constexpr std::string_view kDecode = "TFLM_DECODE";
inline constexpr std::string_view kCircularBuffer = "CIRCULAR_BUFFER";

/// Whether a custom operator may be one of the oracles' own, whose options are a FlexBuffer.
inline bool is_oracles_custom(std::string_view name) {
  return name == kDetectionPostProcess || name == kCircularBuffer || name.starts_with("Signal");
}

}  // namespace assay::formats::tflite
