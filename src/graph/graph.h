// The one form that every file is read into: TOSA 1.x, plus Assay's extra operators.
#pragma once

#include <any>
#include <memory>
#include <string>
#include <vector>

#include "assay/tensor.h"
#include "base/bytes.h"
#include "base/weight_store.h"
#include "graph/attributes.h"
#include "graph/op.h"
#include "graph/tensor_type.h"

namespace assay::graph {

/// An index into Graph::values.
using ValueId = int;

inline constexpr int kNone = -1;

/// A tensor of the graph. It belongs to one subgraph, and is a constant, an input of that
/// subgraph, or the output of one node.
struct Value {
  /// May have unknown dimensions until the graph is checked. Unsigned data has the signed type.
  TensorType type;
  /// False while not even the rank is known.
  bool ranked = true;
  /// A constant's elements, aligned for their type.
  Bytes data;
  /// The file's tensor whose bits this holds. Null for what lowering or a pass made.
  std::shared_ptr<const TensorInfo> origin;
  /// What a constant takes in its file, if it is compressed there.
  int64_t compressed_bytes = 0;

  bool is_constant() const { return static_cast<bool>(data); }
};

struct Node {
  Op op{};
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  Attributes attributes;
  /// Those that it calls, as indices into Graph::subgraphs.
  std::vector<int> subgraphs;
  /// The index in Graph::layers of the layer that this is a part of.
  int layer = kNone;
  /// Set in a strict plan if the value ranges do not show that its REQUIREs hold. Such a node
  /// always runs, and is never rewritten or fused.
  bool is_checked = false;
};

/// An operator of the user's file. It may have become any number of nodes.
struct Layer {
  int subgraph = 0;
  /// Its position among the operators of that subgraph in the file.
  int index = 0;
  std::string name;
  /// As the file's format calls it.
  std::string op;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  /// What the reader knows of it beyond that, in a type of the reader's own.
  std::any details;
  /// Where it comes from in the user's source, as the file says it. Mostly empty.
  std::string location;
};

struct Subgraph {
  std::string name;
  /// Once the graph is checked, each node comes after those that it depends on.
  std::vector<Node> nodes;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
};

/// State that lasts from run to run. Only VARIABLE_READ and VARIABLE_WRITE touch it.
struct Variable {
  std::string name;
  TensorType type;
  /// Without it, reading before the first write is unpredictable.
  Bytes initial;
};

/// What the build that the chosen arithmetic follows gets wrong on a layer.
struct KnownFault {
  /// An index into Graph::layers.
  int layer = kNone;
  std::string message;
};

/// An entry point of a file that may have several.
struct Signature {
  std::string name;
  /// As the file numbers them.
  int subgraph = 0;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

struct Graph {
  /// Such as "TOSA" and "1.0.2".
  std::string format;
  std::string version;
  /// Off for formats in which integer overflow wraps, tensors may be empty and no level applies.
  bool tosa_rules = true;
  /// Makes an overflow fail a REQUIRE in those formats too.
  bool is_strict = false;
  /// What `inspect` should tell the user about how the file was read.
  std::vector<std::string> warnings;
  /// False if the build that the chosen arithmetic follows has no result for some layer.
  bool has_oracle = true;
  /// Each is among the warnings too.
  std::vector<KnownFault> faults;
  std::vector<Signature> signatures;
  /// Set if a shape depends on the values of a tensor. The graph then ends there, and that tensor
  /// is its only output. Given those values as an answer, the reader gets further.
  bool is_question = false;

  std::vector<Value> values;
  /// The first is the one that a run starts.
  std::vector<Subgraph> subgraphs = std::vector<Subgraph>(1);
  std::vector<Variable> variables;
  std::vector<Layer> layers;

  /// Where to keep what is made from the constants, for the model's other plans. It may be null.
  WeightStore* store = nullptr;

  bool reports_overflow() const { return tosa_rules || is_strict; }

  Subgraph& main() { return subgraphs.front(); }
  const Subgraph& main() const { return subgraphs.front(); }

  /// Invalidates references into `values`.
  ValueId add(Value value);
};

/// For messages: "layer 3 (CONV2D 'name')", with any location. A node is described by its layer, if
/// it has one.
std::string describe(const Layer& layer);
std::string describe(const Graph& graph, const Node& node);

/// For messages: " at " and a layer's location, or nothing if it has none.
std::string at_location(std::string_view location);

/// For messages: "tensor 'name'".
std::string describe(const Value& value);

}  // namespace assay::graph
