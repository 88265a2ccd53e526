#include "kernels/conv/matmul.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/sizes.h"
#include "kernels/ranges.h"

namespace assay::kernels {
namespace {

class OneThread final : public Workers {
 public:
  int threads() const override { return 1; }
  void for_each(int64_t tasks, FunctionRef<void(int64_t, int)> work) override {
    for (int64_t task = 0; task < tasks; ++task) work(task, 0);
  }
};

// Threads share the matrices, and each product runs on one of them.
class BatchKernel final : public Kernel {
 public:
  /// With a kernel for each matrix, or one for all if the weights come at run time.
  BatchKernel(const Convolution& problem, std::vector<std::unique_ptr<Kernel>> kernels)
      : kernels_(std::move(kernels)),
        batch_(problem.geometry.batch),
        threads_(problem.threads),
        constant_weights_(problem.weights != nullptr) {
    const ConvGeometry& geometry = problem.geometry;
    const int64_t rows = geometry.height().input;
    input_bytes_ = rows * geometry.inputs * bytes_of(problem.input);
    weight_bytes_ = geometry.inputs * geometry.outputs * bytes_of(problem.weight());
    output_bytes_ = rows * geometry.outputs * bytes_of(problem.output);
    cost_ = rows * weight_bytes_ / 32 + weight_bytes_;
    for (const auto& kernel : kernels_) {
      thread_bytes_ = std::max(thread_bytes_, round_up(kernel->scratch_bytes(), kAlignment));
    }
  }

  std::string name() const override { return "batched_" + kernels_.front()->name(); }

  size_t scratch_bytes() const override { return threads_ * thread_bytes_; }

  void run(const Arguments& arguments) const override {
    for_each_range(arguments.workers, batch_, cost_, [&](int64_t begin, int64_t end, int thread) {
      OneThread alone;
      for (int64_t i = begin; i < end; ++i) {
        const auto input = [&](int index, int64_t bytes) {
          return static_cast<const std::byte*>(arguments.inputs[index]) + i * bytes;
        };
        const void* const inputs[] = {input(0, input_bytes_),
                                      constant_weights_ ? nullptr : input(1, weight_bytes_)};
        void* const outputs[] = {static_cast<std::byte*>(arguments.outputs[0]) + i * output_bytes_};
        kernels_[constant_weights_ ? i : 0]->run(
            {inputs, outputs, arguments.scratch + thread * thread_bytes_, alone});
      }
    });
  }

 private:
  std::vector<std::unique_ptr<Kernel>> kernels_;
  int64_t batch_;
  int64_t threads_;
  bool constant_weights_;
  int64_t input_bytes_;
  int64_t weight_bytes_;
  int64_t output_bytes_;
  int64_t cost_;
  int64_t thread_bytes_ = 0;
};

}  // namespace

ConvGeometry matmul_geometry(int64_t batch, int64_t rows, int64_t depth, int64_t columns) {
  return {.batch = batch,
          .axes = {ConvAxis{}, {.input = rows, .output = rows}, {}},
          .inputs = depth,
          .outputs = columns};
}

std::unique_ptr<Kernel> make_matmul(Convolution problem) {
  const ConvGeometry& geometry = problem.geometry;
  if (geometry.batch <= 1) return make_convolution(std::move(problem));
  Convolution single = problem;
  single.geometry.batch = 1;
  single.threads = 1;
  std::vector<std::unique_ptr<Kernel>> kernels;
  for (int64_t i = 0; i < (problem.weights != nullptr ? geometry.batch : 1); ++i) {
    kernels.push_back(make_convolution(single));
    if (!kernels.back()) return nullptr;
    single.layout.start += geometry.inputs * geometry.outputs;
  }
  return std::make_unique<BatchKernel>(problem, std::move(kernels));
}

}  // namespace assay::kernels
