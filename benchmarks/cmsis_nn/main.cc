// Times a model's layers through the CMSIS-NN library, against the fast engine and against a peer.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <optional>

#include "assay/version.h"
#include "cases/inputs.h"
#include "cases/random.h"
#include "layers.h"

namespace assay::benchmarks {
namespace {

using Clock = std::chrono::steady_clock;
constexpr int kTurns = 30;
constexpr std::chrono::milliseconds kTurn{10};
constexpr double kLargestRatio = 2;

double time_calls(const std::vector<LayerCall>& calls) {
  const auto start = Clock::now();
  for (const LayerCall& call : calls) call.run();
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// A step that also adds a residual counts whole.
double time_steps(Session& session, std::span<const TensorView> inputs,
                  const std::vector<LayerCall>& calls) {
  double seconds = 0;
  for (const StepProfile& step : session.profile(inputs).steps) {
    if (std::ranges::count(calls, step.layers.at(0).index, &LayerCall::layer) > 0)
      seconds += step.seconds;
  }
  return seconds;
}

template <class Measure>
void take_turn(const Measure& measure, double& best) {
  for (const auto end = Clock::now() + kTurn; Clock::now() < end;) best = std::min(best, measure());
}

// Prints a row, and returns whether the target holds.
bool race(const std::string& path, const Library& ours, const std::optional<Library>& peer) {
  const Model model = Model::load(path);
  Shape shape = model.inputs().at(0).shape;
  std::ranges::replace(shape, kUnknownDimension, 1);
  const std::vector<Tensor> tensors = {
      cases::RandomTensors(0).next(model.inputs()[0].dtype, shape)};
  const std::vector<TensorView> inputs = cases::views_of(tensors);
  const std::vector<LayerCall> our_calls = layer_calls(ours, path, model, inputs);
  const auto peer_calls = peer ? layer_calls(*peer, path, model, inputs) : std::vector<LayerCall>();
  Session session = model.session();

  double engine = INFINITY, library = INFINITY, theirs = INFINITY;
  for (int turn = 0; turn < kTurns; ++turn) {
    take_turn([&] { return time_steps(session, inputs, our_calls); }, engine);
    take_turn([&] { return time_calls(our_calls); }, library);
    if (peer) take_turn([&] { return time_calls(peer_calls); }, theirs);
  }
  fmt::print("| {} | {} | {:.1f} | {:.1f} | {:.2f} |", std::filesystem::path(path).stem().string(),
             our_calls.size(), engine * 1e6, library * 1e6, library / engine);
  if (peer) fmt::print(" {:.0f} | {:.0f}x |", theirs * 1e6, theirs / library);
  fmt::print("\n");
  return library <= kLargestRatio * engine;
}

int run(std::span<const std::string> words) {
  constexpr std::string_view kPeer = "--peer=";
  std::optional<Library> peer;
  if (!words.empty() && words[0].starts_with(kPeer)) {
    peer.emplace(std::filesystem::absolute(words[0].substr(kPeer.size())).string());
    words = words.subspan(1);
  }
  if (words.empty()) {
    fmt::print(stderr, "usage: [--peer=LIBRARY] MODEL.tflite...\n");
    return 3;
  }
  const Library ours(ASSAY_CMSIS_NN_LIBRARY);
  fmt::print(
      "Assay {} on {}\n\n| Network | Layers | Fast engine, µs | Library, µs | Ratio "
      "|{}\n|---|---|---|---|---|{}\n",
      version(), target(), peer ? " Peer, µs | Over the peer |" : "", peer ? "---|---|" : "");
  bool all_met = true;
  for (const std::string& path : words) all_met = race(path, ours, peer) && all_met;
  return all_met ? 0 : 1;
}

}  // namespace
}  // namespace assay::benchmarks

int main(int argc, char** argv) {
  try {
    return assay::benchmarks::run(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 3;
  }
}
