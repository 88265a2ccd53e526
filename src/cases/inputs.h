#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <functional>
#include <optional>
#include "assay/model.h"
#include "cases/description.h"
#include "formats/tensors/saved.h"

namespace assay::cases {

/// Where a command takes a model's inputs from.
struct InputRequest {
  /// Each "NAME=FILE", or "FILE" for the next input that no argument names.
  std::vector<std::string> arguments;
  /// Whether to make up the inputs that have no file.
  bool random = false;
  uint64_t seed = 0;
  /// Whether data that does not have its input's type is taken as real numbers.
  bool quantize = false;
  formats::Radix radix = formats::Radix::kUnknown;
  /// Asked for an input, with its position, that has no file and is not to be made up.
  std::function<std::optional<Tensor>(const TensorInfo&, size_t)> elsewhere;
};

/// The file that such arguments give each input; empty if none.
std::vector<std::string> paths_from_arguments(const Model& model,
                                              const std::vector<std::string>& arguments);

/// One tensor for each input. `from_case` serves those that the arguments leave out.
std::vector<Tensor> gather_inputs(const Model& model, const InputRequest& request,
                                  std::span<const NamedFile> from_case = {});

/// The inputs of the first `steps` runs, from files whose first axis counts runs.
std::vector<std::vector<Tensor>> gather_steps(const Model& model, const InputRequest& request,
                                              int64_t steps);

/// `data` converted, or quantized if that is asked for and it has another type.
Tensor in_type_of(const TensorInfo& input, Tensor data, bool quantize);

/// One entry along the first axis, which must have it.
TensorView step_of(const Tensor& steps, int64_t step);

inline std::vector<TensorView> views_of(const std::vector<Tensor>& tensors) {
  return {tensors.begin(), tensors.end()};
}

}  // namespace assay::cases
