// The convolution, depthwise and fully connected layers of a .tflite model, as calls of CMSIS-NN.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "assay/model.h"

namespace assay::benchmarks {

/// A shared library with CMSIS-NN's functions. It stays open.
class Library {
 public:
  explicit Library(const std::string& path);

  /// Throws if it lacks that function.
  void* function(const char* name) const;

 private:
  void* handle_;
};

struct LayerCall {
  int layer;
  std::function<void()> run;
};

/// Each call has its own input, output and scratch memory, and has run once. Throws unless it gave
/// what `model`, which was loaded from `path`, gives for that layer on `inputs`.
std::vector<LayerCall> layer_calls(const Library& library, const std::string& path,
                                   const Model& model, std::span<const TensorView> inputs);

}  // namespace assay::benchmarks
