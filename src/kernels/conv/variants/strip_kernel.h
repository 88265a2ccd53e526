// What the variants have in common.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "kernels/conv/output/output_stage.h"
#include "kernels/conv/strips/schedule.h"
#include "kernels/conv/variants/variants.h"
#include "kernels/conv/weights/panel_weights.h"

namespace assay::kernels::conv {

/// A convolution that runs task by task, and adds the residual to each strip while it is in cache.
class StripKernel : public Kernel {
 public:
  std::string name() const final { return std::string(variant_.name); }
  size_t scratch_bytes() const final;
  void run(const Arguments& arguments) const final;

 protected:
  StripKernel(const Convolution& problem, const Variant& variant, std::vector<Panel> panels,
              const Schedule::Wishes& wishes);

  /// `weights` is what `weights_` has prepared for this run.
  virtual void run_task(const Task& task, const std::byte* weights) const = 0;

  const Variant& variant_;
  ConvGeometry geometry_;
  Schedule schedule_;
  OutputStage output_;
  ScratchLayout scratch_;                        // Of each thread.
  std::shared_ptr<const PanelWeights> weights_;  // Null where a variant packs its own.

 private:
  int64_t threads_bytes() const { return schedule_.threads() * scratch_.bytes(); }
  void add_residual(const Arguments& arguments, std::byte* output, int64_t pixels) const;

  Residual residual_;
};

}  // namespace assay::kernels::conv
