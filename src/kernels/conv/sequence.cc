#include "kernels/conv/sequence.h"

#include <algorithm>
#include <utility>

#include "base/sizes.h"

namespace assay::kernels::conv {

Sequence::Place Sequence::add_temporary(int64_t bytes) {
  const int64_t end = checked_add(temporary_bytes_, round_up(bytes, kAlignment));
  return {Place::Kind::kTemporary, std::exchange(temporary_bytes_, end)};
}

void Sequence::add(std::unique_ptr<Kernel> kernel, std::array<Place, 2> inputs, Place output) {
  stages_.push_back({std::move(kernel), inputs, output});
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
  const auto readable = [&](Place place) -> const void* {
    if (place.kind != Place::Kind::kInput) return writable(place);
    return place.at < std::ssize(arguments.inputs) ? arguments.inputs[place.at] : nullptr;
  };
  for (const Stage& stage : stages_) {
    const void* const inputs[] = {readable(stage.inputs[0]), readable(stage.inputs[1])};
    void* const outputs[] = {writable(stage.output)};
    stage.kernel->run({inputs, outputs, arguments.scratch + temporary_bytes_, arguments.workers});
  }
}

}  // namespace assay::kernels::conv
