#include "formats/tflite/parse.h"

#include <flatbuffers/flexbuffers.h>

#include <algorithm>
#include <map>

#include "base/fail.h"
#include "base/text.h"
#include "formats/flat/flat_table.h"
#include "formats/tensors/packing.h"
#include "formats/tflite/compression.h"
#include "formats/tflite/schema.h"
#include "graph/tensor_type.h"

namespace assay::formats::tflite {
namespace {

// Files beyond 2 GB keep large parts after the FlatBuffer. An offset of 0 or 1 says that they do
// not.
Bytes inner_or_outer_bytes(const Bytes& file, const FlatTable& table, int inner, int offset_slot) {
  const auto offset = table.scalar<uint64_t>(offset_slot);
  if (offset <= 1) return table.bytes(inner);
  return file.slice(offset, table.scalar<uint64_t>(offset_slot + 1));
}

Bytes elements_of(const Tensor& tensor, const Bytes& buffer) {
  const int64_t count = graph::element_count(tensor.shape);
  const size_t size = packed_size(tensor.dtype, count);
  if (buffer.size() < size) {
    fail<FileError>("{} {} takes {} bytes, but its buffer has {}", name_of(tensor.dtype),
                    graph::to_string(tensor.shape), size, buffer.size());
  }
  return unpack(tensor.dtype, count, buffer);
}

Quantization parse_quantization(const FlatTable& table) {
  Quantization quantization{table.scalars<float>(slot::kScale),
                            table.scalars<int64_t>(slot::kZeroPoint),
                            table.scalar<int32_t>(slot::kQuantizedDimension)};
  // Writers may give one zero point for all channels.
  const int64_t shared = quantization.zero_points.empty() ? 0 : quantization.zero_points[0];
  quantization.zero_points.resize(quantization.scales.size(), shared);
  return quantization;
}

// The union's tag comes before it.
std::vector<int64_t> sparse_indices(const FlatTable& level, int slot) {
  const FlatTable list = level.table(slot);
  const auto tag = level.scalar<uint8_t>(slot - 1);
  return tag == 1   ? list.scalars<int32_t, int64_t>(0)
         : tag == 2 ? list.scalars<uint16_t, int64_t>(0)
                    : list.scalars<uint8_t, int64_t>(0);
}

Sparsity parse_sparsity(const FlatTable& table) {
  Sparsity sparsity{table.scalars<int32_t, int64_t>(slot::kTraversalOrder),
                    table.scalars<int32_t, int64_t>(slot::kBlockMap)};
  for (const FlatTable& level : table.tables(slot::kLevels)) {
    sparsity.levels.push_back(
        {level.scalar<int8_t>(slot::kLevelFormat) == 0, level.scalar<int32_t>(slot::kDenseSize),
         sparse_indices(level, slot::kSegments), sparse_indices(level, slot::kIndices)});
  }
  return sparsity;
}

// The first element has the lowest bits.
Bytes int2_elements(int64_t count, const Bytes& buffer) {
  if (std::cmp_less(4 * buffer.size(), count))
    fail<FileError>("it has {} elements of int2, but its buffer has {} bytes", count,
                    buffer.size());
  std::vector<int8_t> elements(count);
  for (int64_t i = 0; i < count; ++i)
    elements[i] = static_cast<int8_t>(((buffer.as<uint8_t>()[i / 4] >> (2 * (i % 4)) & 3) ^ 2) - 2);
  return Bytes::owning(std::move(elements));
}

void parse_type(const FlatTable& table, Tensor& tensor) {
  const size_t code = table.scalar<uint8_t>(slot::kType);
  const ElementType type =
      code < element_types().size() ? element_types()[code] : ElementType{"unknown"};
  tensor.dtype = type.dtype;
  tensor.is_resource = type.name == "resource";
  if (!type.supported && !tensor.is_resource) tensor.unsupported = type.name;
  tensor.is_complex = type.name == "complex64";
  tensor.is_int2 = type.name == "int2";
  if (table.has(slot::kSparsity)) {
    tensor.sparsity = std::make_shared<Sparsity>(parse_sparsity(table.table(slot::kSparsity)));
    if (tensor.is_int2 || tensor.dtype == DType::kInt4)
      tensor.unsupported = fmt::format("sparse {}", type.name);
  }
  if (table.scalar<uint32_t>(slot::kExternalBuffer) != 0) tensor.unsupported = "separately stored";
  if (table.table(slot::kQuantization).scalar<uint8_t>(slot::kDetailsType) != 0) {
    tensor.unsupported = "block-quantized";
  }
}

const Bytes& buffer_at(const std::vector<Bytes>& buffers, size_t index) {
  if (index >= buffers.size())
    fail<FileError>("its buffer is number {}, but the file has {}", index, buffers.size());
  return buffers[index];
}

// For each subgraph, the tables that describe its compressed tensors.
std::vector<FlatTable> compressed_subgraphs(const FlatTable& root,
                                            const std::vector<Bytes>& buffers) {
  for (const FlatTable& entry : root.tables(slot::kMetadata)) {
    if (entry.text(slot::kMetadataName) != kCompressionMetadata) continue;
    return in_context(std::string(kCompressionMetadata), [&] {
      const FlatTable table = FlatTable::root(
          buffer_at(buffers, entry.scalar<uint32_t>(slot::kMetadataBuffer)).aligned(8));
      const auto version = table.scalar<uint32_t>(slot::kCompressionVersion, 1);
      if (version > 1) fail<UnsupportedError>("it has version {}, and not 1", version);
      return table.tables(slot::kCompressedSubgraphs);
    });
  }
  return {};
}

void decompress_into(Tensor& tensor, const Bytes& indices, const FlatTable& compression,
                     const std::vector<Bytes>& buffers) {
  const Bytes& tables = buffer_at(buffers, compression.scalar<uint32_t>(slot::kTablesBuffer));
  tensor.data =
      decompress({indices, compression.scalar<uint8_t>(slot::kIndexBits), tables}, tensor);
  tensor.compressed_bytes = static_cast<int64_t>(indices.size() + tables.size());
}

// `compression` is null for a tensor that has none.
Tensor parse_tensor(const FlatTable& table, const std::vector<Bytes>& buffers,
                    const FlatTable* compression) {
  Tensor tensor{.name = std::string(table.text(slot::kTensorName)),
                .shape = table.scalars<int32_t, int64_t>(slot::kShape),
                .quantization = parse_quantization(table.table(slot::kQuantization)),
                .signature = table.scalars<int32_t, int64_t>(slot::kSignature),
                .is_variable = table.flag(slot::kIsVariable)};
  parse_type(table, tensor);
  // Some writers mark an unknown dimension in the shape itself.
  if (tensor.signature.size() != tensor.shape.size()) tensor.signature = tensor.shape;
  std::replace(tensor.shape.begin(), tensor.shape.end(), kUnknownDimension, int64_t{1});

  const size_t buffer = table.scalar<uint32_t>(slot::kBuffer);
  in_context("tensor " + quote(tensor.name), [&] {
    if (buffer == 0 && buffers.empty()) return;
    const Bytes& stored = buffer_at(buffers, buffer);
    if (stored.size() == 0 || !tensor.unsupported.empty()) return;
    if (compression != nullptr) return decompress_into(tensor, stored, *compression, buffers);
    if (tensor.sparsity || tensor.is_int2)
      tensor.compressed_bytes = static_cast<int64_t>(stored.size());
    tensor.data = tensor.sparsity  ? stored
                  : tensor.is_int2 ? int2_elements(graph::element_count(tensor.shape), stored)
                                   : elements_of(tensor, stored);
  });
  return tensor;
}

graph::AttributeValue parse_option(const FlatTable& table, int slot, const OptionField& field) {
  switch (field.kind) {
    case OptionField::kByte:
      return int64_t{table.scalar<int8_t>(slot, static_cast<int8_t>(field.absent))};
    case OptionField::kInt:
      return int64_t{table.scalar<int32_t>(slot, field.absent)};
    case OptionField::kFloat:
      return double{table.scalar<float>(slot)};
    case OptionField::kInts:
      return table.scalars<int32_t, int64_t>(slot);
    case OptionField::kBytes:
      return table.scalars<uint8_t, int64_t>(slot);
    default:
      return std::string(table.text(slot));
  }
}

void parse_builtin_options(const FlatTable& source, const OptionTable& layout, OperatorEntry& op) {
  // The oracles take a table of another operator as none.
  if (!layout.fields.empty() && source.scalar<uint8_t>(slot::kOptionsType) != layout.tag) return;
  const FlatTable table = source.table(slot::kOptions);
  for (int slot = 0; slot < std::ssize(layout.fields); ++slot) {
    op.options.set(layout.fields[slot].name, parse_option(table, slot, layout.fields[slot]));
  }
  if (layout.fields.empty() && has_fields(source.scalar<uint8_t>(slot::kOptionsType))) return;
  for (auto slot = static_cast<int>(layout.fields.size()); slot < table.slot_count(); ++slot) {
    if (table.has(slot)) op.unknown_option = slot;
  }
}

// The numbers in a FlexBuffers map.
Fields parse_custom_options(const Bytes& bytes) {
  if (bytes.size() == 0) return {};
  const Bytes aligned = bytes.aligned(8);
  const std::span<const uint8_t> data = aligned.as<uint8_t>();
  if (!flexbuffers::VerifyBuffer(data.data(), data.size())) {
    fail<FileError>("the options of a custom operator are damaged");
  }
  const flexbuffers::Map map = flexbuffers::GetRoot(data.data(), data.size()).AsMap();
  Fields options;
  for (size_t i = 0; i < std::min(map.size(), map.Keys().size()); ++i) {
    const flexbuffers::Reference value = map.Values()[i];
    const char* key = map.Keys()[i].AsKey();
    if (value.IsFloat()) options.set(key, value.AsDouble());
    if (value.IsIntOrUint() || value.IsBool()) options.set(key, value.AsInt64());
  }
  return options;
}

struct OperatorCode {
  std::string name;
  bool is_custom = false;
  OptionTable options;
  int version = 1;
};

OperatorCode parse_code(const FlatTable& table) {
  // The byte is the older field, and stops at 127.
  const int code = std::max<int>(table.scalar<int8_t>(slot::kByteCode),
                                 table.scalar<int32_t>(slot::kBuiltinCode));
  if (code < 0 || code >= std::ssize(builtin_names())) return {fmt::format("builtin {}", code)};
  const std::string_view name = builtin_names()[code];
  if (name == "CUSTOM") return {std::string(table.text(slot::kCustomCode)), true};
  return {std::string(name), false, option_table(name),
          table.scalar<int32_t>(slot::kOperatorVersion, 1)};
}

OperatorEntry parse_operator(const Bytes& file, const FlatTable& table,
                             const std::vector<OperatorCode>& codes) {
  const size_t index = table.scalar<uint32_t>(slot::kCodeIndex);
  if (index >= codes.size()) {
    fail<FileError>("an operator has code number {}, but the file has {}", index, codes.size());
  }
  const OperatorCode& code = codes[index];
  OperatorEntry op{.name = code.name,
                   .inputs = table.scalars<int32_t>(slot::kInputs),
                   .outputs = table.scalars<int32_t>(slot::kOutputs),

                   .intermediates = table.scalars<int32_t>(slot::kIntermediates),
                   .is_custom = code.is_custom,
                   .version = code.version};
  if (!op.is_custom) parse_builtin_options(table, code.options, op);
  if (op.name == "STABLEHLO_COMPOSITE" && !op.is_custom) {
    op.options.set("decomposition_subgraph_index",
                   int64_t{table.table(slot::kMoreOptions).scalar<int32_t>(slot::kDecomposition)});
  }
  if (op.is_custom && is_oracles_custom(op.name)) {
    op.options = parse_custom_options(
        inner_or_outer_bytes(file, table, slot::kCustomOptions, slot::kCustomOptionsOffset));
  }
  return op;
}

// Signatures are no obstacle to running, so one that makes no sense is left out.
void parse_signature(const FlatTable& table, Model& model) {
  const size_t index = table.scalar<uint32_t>(slot::kSignatureSubgraph);
  if (index >= model.subgraphs.size()) return;
  std::vector<Tensor>& tensors = model.subgraphs[index].tensors;
  const auto names_in = [&](int slot) {
    std::vector<std::string> names;
    for (const FlatTable& entry : table.tables(slot)) {
      const size_t tensor = entry.scalar<uint32_t>(slot::kMappedIndex);
      if (tensor < tensors.size())
        tensors[tensor].signature_name = names.emplace_back(entry.text(slot::kMappedName));
    }
    return names;
  };
  // A tensor that is both keeps the input's name.
  const std::vector<std::string> outputs = names_in(slot::kSignatureOutputs);
  model.signatures.push_back({std::string(table.text(slot::kSignatureKey)), static_cast<int>(index),
                              names_in(slot::kSignatureInputs), outputs});
}

}  // namespace

Model parse(const Bytes& file) {
  const FlatTable root = FlatTable::root(file);
  std::vector<Bytes> buffers;
  for (const FlatTable& table : root.tables(slot::kBuffers)) {
    buffers.push_back(inner_or_outer_bytes(file, table, slot::kData, slot::kOffset));
  }
  std::vector<OperatorCode> codes;
  for (const FlatTable& table : root.tables(slot::kOperatorCodes))
    codes.push_back(parse_code(table));

  Model model{.subgraphs = {}, .version = root.scalar<uint32_t>(slot::kVersion)};
  const std::vector<FlatTable> compressions = compressed_subgraphs(root, buffers);
  for (const FlatTable& table : root.tables(slot::kSubgraphs)) {
    std::map<int64_t, FlatTable> compressed;
    if (model.subgraphs.size() < compressions.size()) {
      for (const FlatTable& each :
           compressions[model.subgraphs.size()].tables(slot::kCompressedTensors))
        compressed[each.scalar<int32_t>(slot::kCompressedIndex)] = each;
    }
    Subgraph& subgraph = model.subgraphs.emplace_back();
    subgraph.name = table.text(slot::kSubgraphName);
    subgraph.inputs = table.scalars<int32_t>(slot::kSubgraphInputs);
    subgraph.outputs = table.scalars<int32_t>(slot::kSubgraphOutputs);
    for (const FlatTable& tensor : table.tables(slot::kTensors)) {
      const auto found = compressed.find(std::ssize(subgraph.tensors));
      subgraph.tensors.push_back(
          parse_tensor(tensor, buffers, found == compressed.end() ? nullptr : &found->second));
    }
    for (const FlatTable& op : table.tables(slot::kOperators)) {
      subgraph.operators.push_back(parse_operator(file, op, codes));
    }
  }
  if (model.subgraphs.empty()) fail<FileError>("the model has no subgraph");
  for (const FlatTable& table : root.tables(slot::kSignatures)) parse_signature(table, model);
  return model;
}

}  // namespace assay::formats::tflite
