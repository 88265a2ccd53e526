#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernels/kernel.h"

namespace assay::kernels::conv {

/// Kernels that run one after the other, and pass their results on in scratch memory.
class Sequence final : public Kernel {
 public:
  struct Place {
    enum class Kind { kInput, kOutput, kTemporary };
    Kind kind;
    int64_t at;  // A temporary's offset.
  };

  static constexpr Place kInput = {Place::Kind::kInput, 0};
  static constexpr Place kOutput = {Place::Kind::kOutput, 0};

  void set_name(std::string name) { name_ = std::move(name); }
  Place add_temporary(int64_t bytes);
  /// Where `inputs` end, the kernel gets the sequence's own further inputs.
  void add(std::unique_ptr<Kernel> kernel, std::vector<Place> inputs, Place output);

  std::string name() const override { return name_; }
  size_t scratch_bytes() const override;
  void run(const Arguments& arguments) const override;

 private:
  struct Stage {
    std::unique_ptr<Kernel> kernel;
    std::vector<Place> inputs;
    Place output;
  };

  std::string name_;
  std::vector<Stage> stages_;
  int64_t temporary_bytes_ = 0;
};

}  // namespace assay::kernels::conv
