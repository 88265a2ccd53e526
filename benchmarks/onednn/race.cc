#include "race.h"

#include <chrono>
#include <cmath>
#include <limits>
#include <oneapi/dnnl/dnnl.hpp>
#include <thread>

#include "base/fail.h"
#include "cases/inputs.h"
#include "formats/benchdnn/batch.h"
#include "peer.h"

// From <omp.h>, which belongs to the compiler, so that clang-tidy cannot read GCC's.
extern "C" void omp_set_num_threads(int threads);

namespace assay::benchmarks {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr int kTurns = 5;
constexpr double kLargestFloatDifference = 1e-4;
// Both sides' threads spin for a while after a run, and would take the other's cores.
constexpr std::chrono::milliseconds kTimeToFallAsleep{10};

// The first run of a turn may find the caches filled by the other side, so there are at least two.
template <class Side>
void take_turn(Side& side, int threads, Seconds length, double& best) {
  if (threads > 1) std::this_thread::sleep_for(kTimeToFallAsleep);
  const auto begin = Clock::now();
  for (int runs = 0; runs < 2 || Clock::now() - begin < length; ++runs) {
    const auto start = Clock::now();
    side.run();
    best = std::min(best, Seconds(Clock::now() - start).count());
  }
}

// oneDNN scales in floats and, without VNNI, halves the weights or lets sums saturate. So its
// integers are only close. Results that had nothing to do with each other would differ by 1.4.
double largest_int8_difference() { return peer_has_vnni() ? 0.05 : 0.25; }

double relative_difference(const Tensor& ours, const Tensor& theirs) {
  const std::span<const float> a = ours.values<float>(), b = theirs.values<float>();
  double largest = std::numeric_limits<float>::min(), difference = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    if (std::isnan(a[i] - b[i])) return std::numeric_limits<double>::infinity();
    largest = std::max<double>(largest, std::abs(b[i]));
    difference = std::max<double>(difference, std::abs(a[i] - b[i]));
  }
  return difference / largest;
}

void compare_int8(const Tensor& ours, const Tensor& theirs, Race& result) {
  const std::span<const int8_t> a = ours.values<int8_t>(), b = theirs.values<int8_t>();
  int64_t unequal = 0, squared_differences = 0, squares = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    const int64_t value = a[i], difference = value - b[i];
    unequal += difference != 0 ? 1 : 0;
    squared_differences += difference * difference;
    squares += value * value;
  }
  result.unequal = static_cast<double>(unequal) / static_cast<double>(a.size());
  result.difference = std::sqrt(static_cast<double>(squared_differences) /
                                static_cast<double>(std::max<int64_t>(squares, 1)));
}

}  // namespace

bool peer_has_vnni() {
  const auto has = [](dnnl::cpu_isa isa) {
    const auto bits = static_cast<unsigned>(isa);
    return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & bits) == bits;
  };
  return has(dnnl::cpu_isa::avx2_vnni) || has(dnnl::cpu_isa::avx512_core_vnni);
}

Race race(const formats::benchdnn::Problem& problem, int threads, double milliseconds) {
  omp_set_num_threads(threads);
  const tools::Workload workload(problem);
  Peer peer(problem, workload);
  tools::Trial ours(workload.graph, cases::views_of(workload.inputs), {.threads = threads});

  constexpr double kNever = std::numeric_limits<double>::infinity();
  Race result{kNever, kNever, peer.kernel(), ours.kernels()};
  const Seconds length(milliseconds / 1000 / (2 * kTurns));
  for (int turn = 0; turn < kTurns; ++turn) {
    take_turn(peer, threads, length, result.peer_seconds);
    take_turn(ours, threads, length, result.our_seconds);
  }

  const std::vector<Tensor> our_outputs = ours.outputs(), peer_outputs = peer.outputs();
  const bool is_int8 = our_outputs[0].dtype() == DType::kInt8;
  if (is_int8) compare_int8(our_outputs[0], peer_outputs[0], result);
  for (size_t i = 0; i < our_outputs.size() && !is_int8; ++i) {
    result.difference =
        std::max(result.difference, relative_difference(our_outputs[i], peer_outputs[i]));
  }
  if (result.difference > (is_int8 ? largest_int8_difference() : kLargestFloatDifference)) {
    fail<Error>("{}: the results differ by {:.2g} of their size, with oneDNN's {}",
                arguments_of(problem).back(), result.difference, result.peer_kernel);
  }
  return result;
}

double mean_ratio(std::span<const Race> races) {
  double logarithms = 0;
  for (const Race& each : races) logarithms += std::log(each.ratio());
  return std::exp(logarithms / static_cast<double>(races.size()));
}

}  // namespace assay::benchmarks
