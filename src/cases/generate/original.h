// A user's own model, from which cases are cut.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "cases/generate/kinds.h"

namespace assay::cases {

/// A case, with what each of its tensors held. A tensor is an index into those of the file's main
/// subgraph, or into the values of a TOSA graph, whose layers are its nodes.
class Original {
 public:
  /// `whole` has its model and inputs. Throws what running it does.
  explicit Original(Specimen whole);

  const Specimen& whole() const { return whole_; }

  /// The layers from `first` on, with the values that they saw or with fresh ones. Draws may then
  /// leave out layers, crop tensors and simplify attributes. Throws an Error if that gives no case.
  Specimen excerpt(int64_t first, int64_t count, Draws& draws,
                   const std::optional<Bounds>& fresh = {}) const;

  struct Layer {
    std::string op;
    std::vector<int> inputs;
    std::vector<int> outputs;
  };
  const std::vector<Layer>& layers() const { return layers_; }
  const std::vector<int>& outputs() const { return outputs_; }
  /// Of the inputs and the layers' results, in all runs.
  const std::map<int, Tensor>& values() const { return values_; }
  /// The results that follow from constants and shapes alone.
  const std::map<int, Bytes>& known() const { return known_; }
  /// Of the tensor that a layer mostly works on.
  DType dtype_of(const Layer& layer) const;

 private:
  void trace_tflite();
  void trace_tosa();
  void trace(Specimen open, const std::vector<int>& inputs, const std::vector<int>& results);

  Specimen whole_;
  std::vector<Layer> layers_;
  std::vector<int> outputs_;
  std::map<int, Tensor> values_;
  std::map<int, Bytes> known_;
};

/// One for each run of so many layers.
std::vector<Kind> kinds_like(const std::shared_ptr<const Original>& original, int64_t layers,
                             const Bounds& bounds, Format format);

}  // namespace assay::cases
