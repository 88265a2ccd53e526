#include "kernels/conv/variants/sequence.h"

#include <algorithm>
#include <utility>

#include "base/sizes.h"

namespace assay::kernels::conv {

Sequence::Place Sequence::add_temporary(int64_t bytes) {
  const int64_t end = checked_add(temporary_bytes_, round_up(bytes, kAlignment));
  return {Place::Kind::kTemporary, std::exchange(temporary_bytes_, end)};
}

void Sequence::add(std::unique_ptr<Kernel> kernel, std::vector<Place> inputs, Place output) {
  stages_.push_back({std::move(kernel), std::move(inputs), output});
}

size_t Sequence::scratch_bytes() const {
  size_t most = 0;
  for (const Stage& stage : stages_) most = std::max(most, stage.kernel->scratch_bytes());
  return temporary_bytes_ + most;
}

void Sequence::run(const Arguments& arguments) const {
  const auto writable = [&](Place place) {
    return place.kind == Place::Kind::kOutput ? arguments.outputs[0] : arguments.scratch + place.at;
  };
  for (const Stage& stage : stages_) {
    const void* inputs[4] = {};  // Input, weights, bias and residual.
    std::copy(arguments.inputs.begin(), arguments.inputs.end(), inputs);
    std::transform(stage.inputs.begin(), stage.inputs.end(), inputs, [&](Place place) {
      return place.kind == Place::Kind::kInput ? arguments.inputs[0] : writable(place);
    });
    void* const outputs[] = {writable(stage.output)};
    stage.kernel->run({{inputs, std::max(stage.inputs.size(), arguments.inputs.size())},
                       outputs,
                       arguments.scratch + temporary_bytes_,
                       arguments.workers});
  }
}

}  // namespace assay::kernels::conv
