#include "formats/tosa/document.h"

#include <algorithm>
#include <unordered_map>

#include "base/fail.h"
#include "base/text.h"
#include "formats/tosa/guess_version.h"
#include "formats/tosa/record.h"

namespace assay::formats::tosa {
namespace {

Version stated_version(const Record& root) {
  const std::unique_ptr<Record> version = root.record(graph_field::kVersion);
  const auto number = [&](Field field) { return static_cast<int>(version->integer(field, 4, -1)); };
  return {number(version_field::kMajor), number(version_field::kMinor),
          number(version_field::kPatch), version->flag(version_field::kDraft, true)};
}

void expect_supported(const Version& version) {
  const bool legacy = version.at_most(80) && !version.at_most(29);
  if (legacy || (version.major == 1 && version.minor <= 1)) return;
  fail<UnsupportedError>("TOSA {}.{} is not implemented; Assay reads 0.30 to 0.80, 1.0 and 1.1",
                         version.major, version.minor);
}

class Parser {
 public:
  // `file` is what data stored outside the FlatBuffer is taken from.
  Parser(Version version, Bytes file) : version_(version), file_(std::move(file)) {
    expect_supported(version);
  }

  Document document(const Record& root) const {
    Document document{version_};
    const auto add_blocks = [&](const Record& parent, Field field) {
      parent.for_each(field, [&](const Record& record) {
        document.blocks.push_back(block(record));
        if (&parent != &root) document.blocks.back().region = parent.text(region_field::kName);
      });
    };
    if (version_.at_most(50)) {
      add_blocks(root, graph_field::kBlocks);
    } else {
      root.for_each(graph_field::kRegions,
                    [&](const Record& region) { add_blocks(region, region_field::kBlocks); });
    }
    return document;
  }

 private:
  Block block(const Record& record) const {
    using namespace block_field;
    Block block{.name = record.text(kName),
                .inputs = record.texts(kInputs),
                .outputs = record.texts(kOutputs)};
    block.operators.reserve(record.count(kOperators));
    block.tensors.reserve(record.count(kTensors) + record.count(kShapes));
    record.for_each(kOperators, [&](const Record& entry) { block.operators.push_back(op(entry)); });
    record.for_each(kTensors, [&](const Record& entry) { block.tensors.push_back(tensor(entry)); });
    record.for_each(kShapes, [&](const Record& entry) {
      block.tensors.push_back({.name = entry.text(shape_field::kName),
                               .dtype = DType::kShape,
                               .shape = {entry.integer(shape_field::kRank, 4)},
                               .data = entry.bytes(shape_field::kData)});
    });
    return block;
  }

  // Nothing for UNKNOWN.
  std::optional<DType> dtype(const Record& record, Field field) const {
    if (!record.has(field)) return std::nullopt;
    const std::string name = record.enumerator(field, type_names(version_));
    if (name == "UNKNOWN") return std::nullopt;
    const std::optional<DType> dtype = dtype_from_schema(name);
    if (!dtype) fail<UnsupportedError>("type {} is not implemented", quote(name));
    return dtype;
  }

  Bytes data(const Record& record, Field inside, Field offset, Field size) const {
    const auto start = static_cast<uint64_t>(record.integer(offset, 8));
    return start > 1 ? file_.slice(start, record.integer(size, 8)) : record.bytes(inside);
  }

  TensorEntry tensor(const Record& record) const {
    using namespace tensor_field;
    TensorEntry tensor{.name = record.text(kName),
                       .shape = record.integers(kShape, 4),
                       .unranked = record.flag(kIsUnranked),
                       .data = data(record, kData, kOffset, kSize),
                       .scale_data = data(record, kScaleData, kScaleOffset, kScaleSize),
                       .variable = record.flag(kVariable),
                       .variable_name = record.text(kVariableName)};
    const std::optional<DType> element = dtype(record, kType), scale = dtype(record, kScaleType);
    if (!element) fail<GraphError>("tensor {} must have a type", quote(tensor.name));
    tensor.dtype = *element;
    tensor.block_scaled = scale.has_value();
    if (scale && (scale != DType::kFloat8E8M0 ||
                  record.enumerator(kBlockShape, block_shape_names()) != "BLOCK_SHAPE_32")) {
      fail<GraphError>("tensor {} must have FP8UE8M0 scales for blocks of 32", quote(tensor.name));
    }
    return tensor;
  }

  OperatorEntry op(const Record& record) const {
    using namespace operator_field;
    const Enumerators names = operator_names(version_);
    OperatorEntry entry{.op = record.enumerator(kOp, names),
                        .inputs = record.texts(kInputs),
                        .outputs = record.texts(kOutputs)};
    if (record.has(kLocation))
      entry.location = record.record(kLocation)->text(location_field::kText);
    if (entry.location == "loc(unknown)") entry.location.clear();
    auto known = tables_.find(entry.op);
    if (known == tables_.end()) {
      if (std::find(names.begin() + 1, names.end(), entry.op) == names.end()) {
        fail<UnsupportedError>("operator {}, which makes {}, is not implemented", quote(entry.op),
                               entry.outputs.empty() ? "nothing" : quote(entry.outputs.front()));
      }
      known = tables_.emplace(entry.op, attribute_table(version_, entry.op)).first;
    }
    const AttributeTable& table = known->second;
    if (table.fields.empty()) return entry;
    // Slots mean nothing in another operator's table, while the keys of a text file still do.
    if (file_ && record.has(kAttribute) && record.integer(kAttributeType, 1) != table.number) {
      return entry;
    }
    const std::unique_ptr<Record> attribute = record.record(kAttribute);
    entry.attributes.reserve(table.fields.size());
    for (int slot = 0; slot < std::ssize(table.fields); ++slot) {
      const AttributeField& field = table.fields[slot];
      entry.attributes.set(field.name, attribute_value(*attribute, slot, field));
    }
    return entry;
  }

  graph::AttributeValue attribute_value(const Record& record, int slot,
                                        const AttributeField& description) const {
    const Field field{slot, description.name};
    switch (description.kind) {
      case Kind::kBool:
        return int64_t{record.flag(field)};
      case Kind::kInt32:
        return record.integer(field, 4);
      case Kind::kFloat:
        return double{record.real(field)};
      case Kind::kInt16s:
        return record.integers(field, 2);
      case Kind::kInt32s:
        return record.integers(field, 4);
      case Kind::kFloats:
        return std::string(Bytes::owning(record.reals(field)).text());
      case Kind::kBytes:
        return std::string(record.bytes(field).text());
      case Kind::kText:
        return record.text(field);
      case Kind::kEnum:
        return record.enumerator(field, description.enumerators);
      case Kind::kType:
        if (const std::optional<DType> type = dtype(record, field)) return *type;
    }
    return "UNKNOWN";
  }

  Version version_;
  Bytes file_;
  mutable std::unordered_map<std::string, AttributeTable> tables_;  // Of the operators so far.
};

}  // namespace

Document parse_binary(const Bytes& file) {
  const FlatTable table = FlatTable::root(file);
  const std::unique_ptr<Record> root = binary_record(table);
  const Version stated = stated_version(*root);
  return Parser(stated.major < 0 ? guess_version(table) : stated, file).document(*root);
}

Document parse_json(std::string_view text) {
  const std::unique_ptr<Record> root = text_record(text);
  const Version version = stated_version(*root);
  if (version.major < 0) fail<FileError>("the JSON is not a TOSA graph: it states no \"version\"");
  return Parser(version, {}).document(*root);
}

}  // namespace assay::formats::tosa
