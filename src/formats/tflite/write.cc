#include "formats/tflite/write.h"

#include <flatbuffers/flatbuffers.h>
#include <flatbuffers/flexbuffers.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "formats/tensors/packing.h"
#include "formats/tflite/parse.h"
#include "formats/tflite/schema.h"

namespace assay::formats::tflite {
namespace {

using Offset = flatbuffers::Offset<void>;

// A table's field: a number of `size` bytes, or else what `target` points to.
struct Field {
  template <class T>
    requires std::is_arithmetic_v<T>
  Field(int slot, T number) : slot(slot), size(sizeof(T)) {
    std::memcpy(&bits, &number, sizeof(T));
  }
  Field(int slot, Offset target) : slot(slot), target(target) {}

  int slot;
  size_t size = 0;
  uint32_t bits = 0;
  Offset target;
};

int32_t code_of(std::string_view builtin) {
  const auto found = std::ranges::find(builtin_names(), builtin);
  if (found == builtin_names().end()) fail<UnsupportedError>("{} has no code", quote(builtin));
  return static_cast<int32_t>(found - builtin_names().begin());
}

class Writer {
 public:
  std::string finish(const Model& model) {
    buffers_ = {table({})};
    const Offset subgraphs = each(model.subgraphs);
    const Offset codes = builder_.CreateVector(codes_).Union();
    builder_.Finish(table({{slot::kVersion, static_cast<uint32_t>(model.version)},
                           {slot::kOperatorCodes, codes},
                           {slot::kSubgraphs, subgraphs},
                           {slot::kBuffers, builder_.CreateVector(buffers_).Union()}}),
                    std::string(kFileIdentifier).c_str());
    return {reinterpret_cast<const char*>(builder_.GetBufferPointer()), builder_.GetSize()};
  }

 private:
  Offset table(const std::vector<Field>& fields) {
    const flatbuffers::uoffset_t start = builder_.StartTable();
    for (const Field& field : fields) {
      const flatbuffers::voffset_t place = flatbuffers::FieldIndexToOffset(field.slot);
      if (field.size == 0) builder_.AddOffset(place, field.target);
      if (field.size == 1) builder_.AddElement(place, static_cast<uint8_t>(field.bits));
      if (field.size == 4) builder_.AddElement(place, field.bits);
    }
    return builder_.EndTable(start);
  }

  template <class Item>
  Offset each(const std::vector<Item>& items) {
    std::vector<Offset> offsets;
    offsets.reserve(items.size());
    for (const Item& item : items) offsets.push_back(add(item));
    return builder_.CreateVector(offsets).Union();
  }

  template <class Number>
  Offset int32s(const std::vector<Number>& numbers) {
    return builder_.CreateVector(std::vector<int32_t>(numbers.begin(), numbers.end())).Union();
  }

  Offset text(const std::string& text) { return builder_.CreateString(text).Union(); }

  Offset add(const Subgraph& subgraph) {
    return table({{slot::kTensors, each(subgraph.tensors)},
                  {slot::kSubgraphInputs, int32s(subgraph.inputs)},
                  {slot::kSubgraphOutputs, int32s(subgraph.outputs)},
                  {slot::kOperators, each(subgraph.operators)},
                  {slot::kSubgraphName, text(subgraph.name)}});
  }

  uint32_t buffer_of(const Tensor& tensor) {
    if (tensor.sparsity || tensor.is_complex)
      fail<UnsupportedError>("sparse and complex tensors cannot be written");
    if (!tensor.data) return 0;
    const Bytes packed = pack({tensor.dtype, tensor.shape, tensor.data.data()});
    if (builder_.GetSize() + packed.size() > FLATBUFFERS_MAX_BUFFER_SIZE / 8 * 7) {
      fail<LimitError>("the constants exceed what a FlatBuffer can hold");
    }
    builder_.ForceVectorAlignment(packed.size(), 1, 16);
    const Offset data = builder_.CreateVector(packed.as<uint8_t>().data(), packed.size()).Union();
    buffers_.push_back(table({{slot::kData, data}}));
    return static_cast<uint32_t>(buffers_.size() - 1);
  }

  Offset add(const Quantization& quantization) {
    if (quantization.scales.empty()) return {};
    return table({{slot::kScale, builder_.CreateVector(quantization.scales).Union()},
                  {slot::kZeroPoint, builder_.CreateVector(quantization.zero_points).Union()},
                  {slot::kQuantizedDimension, int32_t{quantization.axis}}});
  }

  Offset add(const Tensor& tensor) {
    if (!tensor.unsupported.empty()) {
      fail<UnsupportedError>("tensor {} is {}", quote(tensor.name), tensor.unsupported);
    }
    const bool has_signature = !tensor.signature.empty() && tensor.signature != tensor.shape;
    return table({{slot::kShape, int32s(tensor.shape)},
                  {slot::kType, type_code(tensor.is_resource ? "resource" : name_of(tensor.dtype))},
                  {slot::kBuffer, buffer_of(tensor)},
                  {slot::kTensorName, text(tensor.name)},
                  {slot::kQuantization, add(tensor.quantization)},
                  {slot::kIsVariable, tensor.is_variable},
                  {slot::kSignature, has_signature ? int32s(tensor.signature) : Offset()}});
  }

  uint32_t code_index(const OperatorEntry& op) {
    const std::pair<std::string, int> key = {op.name, op.version};
    const auto found = std::ranges::find(code_keys_, key);
    if (found != code_keys_.end()) return static_cast<uint32_t>(found - code_keys_.begin());
    const int32_t code = code_of(op.is_custom ? "CUSTOM" : op.name);
    code_keys_.push_back(key);
    codes_.push_back(table({{slot::kByteCode, static_cast<int8_t>(std::min(code, 127))},
                            {slot::kCustomCode, op.is_custom ? text(op.name) : Offset()},
                            {slot::kOperatorVersion, int32_t{op.version}},
                            {slot::kBuiltinCode, code}}));
    return static_cast<uint32_t>(codes_.size() - 1);
  }

  Field option(int slot, const OptionField& field, const Fields& options) {
    switch (field.kind) {
      case OptionField::kByte:
        return {slot, static_cast<int8_t>(options.integer(field.name))};
      case OptionField::kInt:
        return {slot, static_cast<int32_t>(options.integer(field.name))};
      case OptionField::kFloat:
        return {slot, static_cast<float>(options.real(field.name))};
      case OptionField::kBytes:
        if (!options.integers(field.name).empty())
          fail<UnsupportedError>("the option {} cannot be written", field.name);
        return {slot, Offset()};
      case OptionField::kInts:
        return {slot, int32s(options.integers(field.name))};
      default:
        return {slot, text(options.text(field.name))};
    }
  }

  Offset builtin_options(const OptionTable& layout, const Fields& options) {
    if (layout.fields.empty()) return {};
    std::vector<Field> fields;
    for (int slot = 0; slot < std::ssize(layout.fields); ++slot) {
      const OptionField& field = layout.fields[slot];
      if (options.find(field.name) != nullptr) fields.push_back(option(slot, field, options));
    }
    return table(fields);
  }

  Offset custom_options(const OperatorEntry& op) {
    if (op.name != kDetectionPostProcess) {
      fail<UnsupportedError>("the options of {} are unknown", quote(op.name));
    }
    flexbuffers::Builder map;
    map.Map([&] {
      for (const auto& [name, value] : op.options.all()) {
        if (const auto* number = std::get_if<int64_t>(&value)) map.Int(name.c_str(), *number);
        if (const auto* real = std::get_if<double>(&value)) map.Double(name.c_str(), *real);
      }
    });
    map.Finish();
    builder_.ForceVectorAlignment(map.GetSize(), 1, 8);
    return builder_.CreateVector(map.GetBuffer()).Union();
  }

  Offset add(const OperatorEntry& op) {
    const OptionTable layout = op.is_custom ? OptionTable() : option_table(op.name);
    return table(
        {{slot::kCodeIndex, code_index(op)},
         {slot::kInputs, int32s(op.inputs)},
         {slot::kOutputs, int32s(op.outputs)},
         {slot::kOptionsType, static_cast<uint8_t>(layout.tag)},
         {slot::kOptions, builtin_options(layout, op.options)},
         {slot::kCustomOptions, op.is_custom ? custom_options(op) : Offset()},
         {slot::kIntermediates, op.intermediates.empty() ? Offset() : int32s(op.intermediates)}});
  }

  flatbuffers::FlatBufferBuilder builder_;
  std::vector<Offset> buffers_;
  std::vector<Offset> codes_;
  std::vector<std::pair<std::string, int>> code_keys_;
};

}  // namespace

std::string write(const Model& model) { return Writer().finish(model); }

}  // namespace assay::formats::tflite
