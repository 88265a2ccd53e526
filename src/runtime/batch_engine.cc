// Runs a batch image by image, so that its tensors are no larger than those of one image.
#include <atomic>
#include <utility>

#include "runtime/engine.h"
#include "runtime/thread_pool.h"

namespace assay::runtime {
namespace {

using ops::Operand;

// One thread's runner, and the operands that it is called with.
class Lane {
 public:
  Lane(const Plan& plan, const Resources& resources)
      : graph_(plan.graph()), runner_(plan.make_runner(resources)) {
    inputs_.reserve(graph_.main().inputs.size());
    outputs_.reserve(graph_.main().outputs.size());
  }

  void run(int64_t image, std::span<const Operand> inputs, std::span<const Operand> outputs,
           std::span<double> seconds) {
    point_at(image, inputs, graph_.main().inputs, inputs_);
    point_at(image, outputs, graph_.main().outputs, outputs_);
    runner_->run(inputs_, outputs_, seconds);
  }

 private:
  void point_at(int64_t image, std::span<const Operand> batch,
                const std::vector<graph::ValueId>& values, std::vector<Operand>& operands) const {
    operands.clear();
    for (size_t i = 0; i < values.size(); ++i) {
      const graph::TensorType& type = graph_.values[values[i]].type;
      operands.emplace_back(type, batch[i].data() + image * type.bytes());
    }
  }

  const graph::Graph& graph_;
  std::unique_ptr<Runner> runner_;
  std::vector<Operand> inputs_;
  std::vector<Operand> outputs_;
};

class BatchRunner : public Runner {
 public:
  BatchRunner(const Plan& image, int64_t images, int lanes, const Resources& resources)
      : Runner(resources), images_(images) {
    Workers& workers = lanes == 1 ? resources.workers : one_thread_;
    lanes_.reserve(lanes);
    for (int i = 0; i < lanes; ++i) {
      lanes_.emplace_back(image, Resources{resources.variables, workers, resources.limits});
    }
  }

  void call(int, std::span<const Operand> inputs, std::span<const Operand> outputs) override {
    std::atomic<int64_t> next = 0;
    workers().for_each(std::ssize(lanes_), [&](int64_t lane, int) {
      for (int64_t image = next++; image < images_; image = next++) {
        lanes_[lane].run(image, inputs, outputs, lane == 0 ? seconds() : std::span<double>());
      }
    });
  }

 private:
  int64_t images_;
  ThreadPool one_thread_{1};
  std::vector<Lane> lanes_;
};

// Where there are enough images, each thread takes whole ones. Otherwise they share each layer.
class BatchPlan : public Plan {
 public:
  BatchPlan(graph::Graph batch, int64_t images, int threads,
            FunctionRef<std::unique_ptr<Plan>(int)> plan_image)
      : Plan(std::move(batch)),
        images_(images),
        lanes_(images >= threads ? threads : 1),
        image_(plan_image(threads / lanes_)) {}

  size_t arena_bytes() const override { return lanes_ * image_->arena_bytes(); }
  size_t scratch_bytes() const override { return lanes_ * image_->scratch_bytes(); }
  std::vector<StepSummary> steps() const override { return image_->steps(); }

  std::unique_ptr<Runner> make_runner(const Resources& resources) const override {
    return std::make_unique<BatchRunner>(*image_, images_, lanes_, resources);
  }

 private:
  int64_t images_;
  int lanes_;
  std::unique_ptr<Plan> image_;
};

}  // namespace

std::unique_ptr<Plan> plan_batch(graph::Graph batch, int64_t images, int threads,
                                 FunctionRef<std::unique_ptr<Plan>(int)> plan_image) {
  return std::make_unique<BatchPlan>(std::move(batch), images, threads, plan_image);
}

}  // namespace assay::runtime
