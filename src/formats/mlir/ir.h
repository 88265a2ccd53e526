// An MLIR file as it is written, text or bytecode, before it means anything.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assay/tensor.h"
#include "base/bytes.h"

namespace assay::formats::mlir {

/// Of regions, attributes and types inside each other. Every level of TOSA allows less.
inline constexpr int kMostDepth = 400;
inline constexpr size_t kMostDimensions = 256;
/// Names are kept as copies, and bytecode lets many things share one.
inline constexpr size_t kLongestName = 1024;

struct Type {
  enum class Kind { kOther, kElement, kTensor, kShape, kFunction };

  Kind kind = Kind::kOther;
  /// Of the elements, if Assay has their type. `index` is kShape, and a quantized type its storage.
  std::optional<DType> dtype;
  /// How the file spells the type, or a tensor's elements.
  std::string_view name;
  bool block_scaled = false;
  /// Those of a block-scaled constant.
  Bytes scales;
  Shape shape;
  bool ranked = true;
  /// Of a function.
  std::vector<const Type*> inputs;
  std::vector<const Type*> results;
};

struct Attribute;

struct NamedAttribute {
  std::string_view name;
  const Attribute* value = nullptr;
};
using Dictionary = std::vector<NamedAttribute>;

struct Attribute {
  enum class Kind {
    kOther,
    kInteger,
    kReal,
    kText,  ///< Also a symbol or an enumerator.
    kType,
    kIntegers,
    kList,
    kDictionary,
    kElements,  ///< `type` and `data`, which is laid out as MLIR's hexadecimal strings are.
    kResource,  ///< `type`, and `text` as a key of Module::resources.
    kFileLocation,
    kNamedLocation,
    kCallSite,
    kFusedLocation,
  };

  Kind kind = Kind::kOther;
  std::string_view text;
  int64_t integer = 0;
  double real = 0;
  const Type* type = nullptr;
  Bytes data;
  std::vector<int64_t> integers;
  std::vector<const Attribute*> items;
  Dictionary entries;
};

struct Value {
  const Type* type = nullptr;
  /// Such as "%4" or "%2#1". Bytecode has none.
  std::string name;
};
using Values = std::vector<const Value*>;

struct Operation;

/// It has one block.
struct Region {
  Values arguments;
  std::vector<Operation> operations;
};

/// In the generic form, whichever the file has.
struct Operation {
  std::string_view name;
  Values operands;
  Values results;
  Dictionary attributes;
  std::vector<Region> regions;
  const Attribute* location = nullptr;
};

/// It owns all that its parts point to.
struct Module {
  explicit Module(Bytes file) : file(std::move(file)) {}
  Module(const Module&) = delete;

  const Type* add(Type type) { return &types.emplace_back(std::move(type)); }
  const Attribute* add(Attribute attribute) {
    return &attributes.emplace_back(std::move(attribute));
  }
  const Value* add(Value value) { return &values.emplace_back(std::move(value)); }
  std::string_view keep(std::string text) { return texts.emplace_back(std::move(text)); }

  Bytes file;
  Region body;
  std::map<std::string, Bytes, std::less<>> resources;

  std::deque<Type> types;
  std::deque<Attribute> attributes;
  std::deque<Value> values;
  std::deque<std::string> texts;
};

/// Null unless it is there, and of that kind.
const Attribute* find(const Dictionary& dictionary, std::string_view name);
const Attribute* find(const Dictionary& dictionary, std::string_view name, Attribute::Kind kind);

/// A builtin type such as "i8" or "f8E5M2". Its kind is kOther if Assay lacks it.
Type element_type(std::string_view name);
Type tensor_type(const Type& element, Shape shape, bool ranked = true);
/// The name that element_type takes. Throws UnsupportedError if there is none.
std::string_view element_name(DType dtype);

/// A number of an element type, from its bits.
Attribute number_from_bits(DType dtype, uint64_t bits);

/// Counts one level while it lives. Throws LimitError past kMostDepth.
class Deeper {
 public:
  explicit Deeper(int& depth);
  Deeper(const Deeper&) = delete;
  ~Deeper() { --depth_; }

 private:
  int& depth_;
};

/// These throw UnsupportedError.
[[noreturn]] void refuse_other_dialect(std::string_view operation);
[[noreturn]] void refuse_old_dialect(std::string_view sign);

}  // namespace assay::formats::mlir
