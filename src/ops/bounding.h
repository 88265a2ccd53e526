// Runs a node on intervals instead of values. At load those come from types and constants; in a
// strict run, from the least and the greatest value that a tensor really holds.
#pragma once

#include "base/function_ref.h"
#include "ops/call.h"
#include "ops/interval.h"

namespace assay::ops {

/// The interval of one of a node's inputs. It is asked only for those that matter.
using InputRanges = FunctionRef<Interval(size_t input)>;

/// Whether the constant weights of a product are read, or only taken to fill their type.
enum class Weights { kRead, kAssumed };

/// The bits that an intermediate result needs, with its sign, and those that it has.
struct Demand {
  int needed = 0;
  int available = 0;

  bool overflows() const { return needed > available; }
  /// Keeps the one with less room to spare.
  void include(const Demand& other) {
    if (available == 0 ||
        (other.available > 0 && other.available - other.needed < available - needed))
      *this = other;
  }
};

/// What an operator's `range` rule sees. The inputs that its signature calls `const` are known. The
/// rule must `expect` each REQUIRE of the operator's loop, or `fit` where the loop does.
class Bounding : public Site {
 public:
  Bounding(const Site& site, InputRanges ranges, Weights weights)
      : Site(site), ranges_(ranges), weights_(weights) {}

  bool reads_weights() const { return weights_ == Weights::kRead; }

  Interval of(size_t input) const { return ranges_(input); }

  /// Notes a REQUIRE, and whether it holds for all values of the intervals.
  void expect(bool holds) { is_proven_ = is_proven_ && holds; }

  /// Site::fit on all of `values`.
  Interval fit(const Interval& values, int bits);

  bool is_proven() const { return is_proven_; }
  const Demand& demand() const { return demand_; }

 private:
  InputRanges ranges_;
  Weights weights_;
  bool is_proven_ = true;
  Demand demand_;
};

/// The rules of operators that have no REQUIRE on values.
inline Interval any_value(Bounding& node) { return Interval::of(node.output_type().dtype); }
inline Interval as_first_input(Bounding& node) { return node.of(0); }

struct NodeRange {
  /// Of the first output, in any run that gets past the node.
  Interval values;
  /// Whether no REQUIRE can fail.
  bool is_proven = false;
  Demand demand;
};

/// Of a small constant its elements' own, and else `otherwise`.
Interval range_of_constant(const graph::Value& value, const Interval& otherwise);

/// For a checked node with an output.
NodeRange bound_node(const Site& site, InputRanges ranges, Weights weights = Weights::kRead);

}  // namespace assay::ops
