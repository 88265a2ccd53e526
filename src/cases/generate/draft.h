// A case while samplers build it, and the geometry that those of both formats draw.
#pragma once

#include <array>
#include <string>
#include <vector>

#include <algorithm>
#include "base/fail.h"
#include "cases/generate/draws.h"
#include "cases/generate/specimen.h"
#include "cases/generate/values.h"

namespace assay::cases {

/// What all cases of a run have in common.
struct Bounds {
  Arithmetic arithmetic = Arithmetic::kTflm;
  /// If positive, inputs and outputs show a first axis of so many runs.
  int64_t steps = 0;
  /// Without that, the runs of a layer with state.
  int64_t steps_with_state = 0;
  /// Of the inputs, constants and outputs of one run.
  int64_t most_bytes = 256 << 10;
};

/// Draws may add up to a case that is of no use. The generator then draws another.
inline void expect_fit(bool condition, std::string_view rule) {
  if (!condition) fail<UnsupportedError>("{}", rule);
}

/// A box inside a tensor.
struct Part {
  Shape start;
  Shape size;
};

/// A tensor is an index. Drafts are copied, to take back a layer.
class Draft {
 public:
  Draws& draws() const { return *draws_; }

  /// The layer that is being drawn, and its types: mostly of its input, weights and result.
  std::string_view op;
  std::vector<DType> types;
  DType type(size_t index = 0) const { return types[std::min(index, types.size() - 1)]; }
  /// In a graph, every tensor has rank 4 and stays small.
  bool is_graph = false;
  /// Set in a pattern that joins this layer's result to an earlier one.
  bool keeps_shape = false;
  /// The graph's input and the results of its layers so far.
  std::vector<int> history;
  /// Where in `history` the input of the current pattern is.
  size_t pattern_start = 0;

  /// Of any rank between the two.
  Shape any_shape(int64_t lowest_rank, int64_t highest_rank, int long_rows_in_100 = 2);
  /// A batch of images with this many spatial axes, and channels.
  Shape image_shape(int axes = 2);
  /// Two shapes of that kind and one rank, which broadcast to each other.
  std::array<Shape, 2> broadcasting_shapes(int64_t highest_rank);
  /// `shape` with some sizes of 1.
  Shape broadcast_of(Shape shape, const std::string& operand);
  /// The same number of elements in another shape.
  Shape reshaped(const Shape& shape, int64_t highest_rank);
  Shape permutation(int64_t rank);
  /// How often each axis is repeated.
  Shape multiples(int64_t rank);
  Part part_of(const Shape& shape);
  /// Before and after each axis. `most` gives the limit for an axis of a size.
  Shape padding(const Shape& shape, FunctionRef<int64_t(int64_t)> most);
  int64_t axis(const Shape& shape) {
    return std::ssize(shape) - 1 - draws().between("axes after the axis", 0, std::ssize(shape) - 1);
  }
  /// The size of a new axis beside `others` elements.
  int64_t channels(const std::string& name, int64_t others);
  int64_t zero_point(const std::string& name, DType dtype);

  struct Window {
    int64_t filter = 1;
    int64_t stride = 1;
    int64_t dilation = 1;
    int64_t extent() const { return (filter - 1) * dilation + 1; }
  };
  /// Along "h", "w" or "d". It is no wider than `most`.
  Window window(std::string_view axis, int64_t most, bool dilates);

  /// Refuses a case that would take too long, or a tensor that is too large.
  void charge_work(int64_t products);
  void charge_bytes(DType dtype, const Shape& shape);
  /// Says that the model has state, before any input is added.
  void has_state();

 protected:
  Draft(Draws& draws, const Bounds& bounds, Format format);

  /// Returns those of all runs.
  const Tensor& input_values(const std::string& name, DType dtype, const Shape& shape,
                             const Domain& domain);
  Tensor constant_values(const std::string& name, DType dtype, const Shape& shape,
                         const Domain& domain);
  /// Computes and counts the outputs.
  Specimen finished();

  Specimen specimen_;
  Bounds bounds_;

 private:
  Draws* draws_;
  int64_t bytes_ = 0;
};

inline bool broadcasts_to(const Shape& shape, const Shape& whole) {
  return std::ranges::equal(shape, whole, [](int64_t a, int64_t b) { return a == b || a == 1; });
}

/// "dim[-1]" for the last axis.
std::string dim_name(int64_t axis, int64_t rank);

/// How the layers of one operator are drawn.
template <class FormatDraft>
struct Sampler {
  std::string_view op;
  /// Spaces separate them, and colons the parts of one. A TOSA operator's row has its own.
  std::string_view types;
  /// Adds the first input of a case that is only this layer.
  int (*start)(FormatDraft&);
  /// Adds the layer on that input, and returns its first result.
  int (*layer)(FormatDraft&, int);
  /// Whether `layer` can follow any other in a graph.
  bool chains = false;
  /// Its share of the cases.
  int weight = 1;
};

inline constexpr bool kChains = true;

}  // namespace assay::cases
