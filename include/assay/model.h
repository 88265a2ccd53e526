#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "assay/error.h"
#include "assay/options.h"
#include "assay/tensor.h"

#pragma GCC visibility push(default)
namespace assay {

namespace api {
class ModelState;
class SessionState;
}  // namespace api

/// An operator of the model's file.
struct LayerInfo {
  int index = 0;
  std::string name;
  std::string op;
  /// Where it comes from in the user's source, such as `loc("net.py":12:4)`. Mostly empty.
  std::string location;
};

/// One kernel call of a run.
struct StepProfile {
  /// The layers that it computes, or helps to; the first is the principal one.
  std::vector<LayerInfo> layers;
  /// "reference" if the operator ran its plain loop.
  std::string kernel;
  double seconds = 0;
};

struct Profile {
  std::vector<StepProfile> steps;
  /// The memory for tensors and scratch that the fast engine planned.
  size_t arena_bytes = 0;
  /// The part of that which is scratch.
  size_t scratch_bytes = 0;
};

class Session;

/// A file's graph, prepared for running. It is immutable: copies are cheap, and threads may share
/// it.
class Model {
 public:
  /// Reads and checks a model. Unless its inputs have unknown dimensions, it is also prepared, so
  /// that every error that does not depend on the inputs' values is thrown here.
  static Model load(const std::string& path, const Options& options = {});
  static Model from_bytes(std::span<const std::byte> file, const Options& options = {});

  explicit Model(std::shared_ptr<const api::ModelState> state) : state_(std::move(state)) {}

  /// A block-scaled tensor X is two of these: its values, and its scales as X_scale.
  const std::vector<TensorInfo>& inputs() const;
  const std::vector<TensorInfo>& outputs() const;

  /// The outputs of all layers outside loops and branches, in order.
  const std::vector<TensorInfo>& tensors() const;

  /// The state that lasts from run to run.
  const std::vector<TensorInfo>& variables() const;

  const Options& options() const;

  Session session() const;

 private:
  std::shared_ptr<const api::ModelState> state_;
};

/// The working memory, threads and variables for running a model, on one thread at a time.
class Session {
 public:
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  /// Takes the inputs and gives the outputs in the model's order. An input may have another type if
  /// its values fit, and may lack a batch axis of 1.
  std::vector<Tensor> run(std::span<const TensorView> inputs);
  std::vector<Tensor> run(std::initializer_list<TensorView> inputs) {
    return run(std::span(inputs.begin(), inputs.end()));
  }

  /// Gives the tensors with these values of TensorInfo::index instead of the outputs.
  std::vector<Tensor> run(std::span<const TensorView> inputs, std::span<const int> tensors);

  /// Writes the outputs into the caller's memory, and allocates nothing on the fast engine once it
  /// has seen the inputs' shapes. Each must have the type and shape that `run` would give, and may
  /// overlap no other operand. If the run throws, their contents are unspecified.
  void run_into(std::span<const TensorView> inputs, std::span<const MutableTensorView> outputs);

  /// Runs once, and times each step.
  Profile profile(std::span<const TensorView> inputs);

  /// Variables and recurrent state carry from run to run until this.
  void reset();

  /// One of Model::variables(), by name. Throws InputError if it has no value yet.
  Tensor variable(const std::string& name);
  void set_variable(const std::string& name, const TensorView& value);

 private:
  friend class Model;
  explicit Session(std::shared_ptr<const api::ModelState> model);

  std::unique_ptr<api::SessionState> state_;
};

}  // namespace assay
#pragma GCC visibility pop
