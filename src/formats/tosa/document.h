// A TOSA file of any version as it is written, before it means anything.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "assay/tensor.h"
#include "base/bytes.h"
#include "formats/flat/fields.h"

namespace assay::formats::tosa {

struct Version {
  int major = 1;
  int minor = 0;
  int patch = 0;
  bool draft = false;

  /// Whether it is 0.`legacy_minor` or older.
  bool at_most(int legacy_minor) const { return major == 0 && minor <= legacy_minor; }
  bool is_legacy() const { return major == 0; }
};

/// A tensor, or an entry of a block's `shapes`.
struct TensorEntry {
  std::string name;
  DType dtype = DType::kInt8;
  Shape shape;
  bool unranked = false;
  bool block_scaled = false;
  /// Packed, and possibly padded.
  Bytes data;
  Bytes scale_data;
  bool variable = false;
  std::string variable_name;
};

struct OperatorEntry {
  std::string op;
  /// By the schema's names. Byte lists are strings, and lists of floats the bytes of float32s.
  Fields attributes;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string location;
};

struct Block {
  std::string name;
  std::vector<OperatorEntry> operators;
  std::vector<TensorEntry> tensors;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// The name of its region, by which an operator may also call it.
  std::string region;
};

struct Document {
  Version version;
  /// Those of all regions.
  std::vector<Block> blocks;
};

/// These throw FileError on damage, and UnsupportedError on an unknown version, operator or type.
Document parse_binary(const Bytes& file);
Document parse_json(std::string_view text);

}  // namespace assay::formats::tosa
