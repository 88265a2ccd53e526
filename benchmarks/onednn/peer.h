#pragma once

#include <oneapi/dnnl/dnnl.hpp>
#include <vector>

#include "tools/problems/workload.h"

namespace assay::benchmarks {

/// A problem on oneDNN, at its best: every tensor is already in the layout that it prefers, it has
/// its scratch memory, and a run is one call of its C API.
class Peer {
 public:
  /// Takes f32, and forward s8 with a scale for each channel. Throws UnsupportedError on any other.
  Peer(const formats::benchdnn::Problem& problem, const tools::Workload& workload);

  void run();

  /// In the order and the layouts of the workload's.
  std::vector<Tensor> outputs();

  const std::string& kernel() const { return kernel_; }

 private:
  struct Output {
    dnnl::memory memory;
    dnnl::memory::desc plain;
    Shape shape;
  };

  void set_up(const formats::benchdnn::Descriptor& shapes,
              const formats::benchdnn::Settings& settings, const tools::Workload& workload);
  void set_up(const formats::benchdnn::Matrices& sizes, const formats::benchdnn::Settings& settings,
              const tools::Workload& workload);
  void create(const dnnl::primitive_desc& description);
  dnnl::memory bind(int argument);
  void bind_input(int argument, const dnnl::memory::desc& plain, const void* data);

  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  dnnl::primitive_desc description_;
  dnnl::primitive primitive_;
  std::string kernel_;
  DType dtype_;
  std::vector<dnnl::memory> memories_;
  std::vector<dnnl_exec_arg_t> arguments_;
  std::vector<Output> outputs_;
};

}  // namespace assay::benchmarks
