#include "kernels/conv/convolution.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/conv/variants/variants.h"
#include "kernels/conv/weights/packing.h"

namespace assay::kernels {
namespace conv {
namespace {

constexpr Variant kVariants[] = {
    {"direct_float", Form::kFloats, estimate_direct, make_direct},
    {"direct_pairs", Form::kPairs, estimate_direct, make_direct},
    {"direct_narrow_pairs", Form::kNarrowPairs, estimate_direct, make_direct},
    {"direct_crossed_pairs", Form::kCrossedPairs, estimate_direct, make_direct},
    {"direct_quads", Form::kQuads, estimate_direct, make_direct},
    {"direct_wide_quads", Form::kQuads, estimate_direct, make_direct, {}, true},
    {"direct_light_quads", Form::kLightQuads, estimate_direct, make_direct},
    {"direct_light_octets", Form::kLightOctets, estimate_direct, make_direct},
    {"direct_bundles", Form::kQuads, estimate_bundled, make_bundled},
    {"dot_float", Form::kFloats, estimate_dot, make_dot},
    {"dot_pairs", Form::kPairs, estimate_dot, make_dot},
    {"depthwise_float", Form::kLaneFloats, estimate_depthwise, make_depthwise},
    {"depthwise_pairs", Form::kLanePairs, estimate_depthwise, make_depthwise},
    {"depthwise_quads", Form::kLaneQuads, estimate_depthwise, make_depthwise},
    {"depthwise_3x3_float", Form::kLaneFloats, estimate_depthwise_3x3, make_depthwise_3x3},
    {"depthwise_3x3_pairs", Form::kLanePairs, estimate_depthwise_3x3, make_depthwise_3x3},
    {"depthwise_3x3_quads", Form::kLaneQuads, estimate_depthwise_3x3, make_depthwise_3x3},
    {"depthwise_lone_pairs", Form::kLanePairs, estimate_depthwise_lone, make_depthwise_lone},
    {"winograd2_float", Form::kFloats, estimate_winograd, make_winograd, {2, 1}},
    {"winograd4_float", Form::kFloats, estimate_winograd, make_winograd, {4, 1}},
    {"winograd2_pairs", Form::kPairs, estimate_winograd, make_winograd, {2, 1}},
    {"winograd4_pairs", Form::kPairs, estimate_winograd, make_winograd, {4, 1}},
    {"winograd2_strided_float", Form::kFloats, estimate_winograd, make_winograd, {2, 2}},
    {"winograd2_strided_pairs", Form::kPairs, estimate_winograd, make_winograd, {2, 2}},
    {"split_bytes", Form::kPairs, estimate_split_bytes, make_split_bytes},
    {"pruned", Form::kPairs, estimate_pruned, make_pruned},
};

bool has_supported_types(const Convolution& problem) {
  if (problem.is_float()) return problem.output >= Element::kFloat16;
  if (problem.input != Element::kInt8 && problem.input != Element::kInt16) return false;
  if (problem.requantization) return problem.output <= Element::kInt32;
  return problem.output == (problem.sum_bits == 32 ? Element::kInt32 : Element::kInt64);
}

// Offsets within a strip and within one channel's weights have 32 bits. This also keeps a huge
// padding or dilation from asking for memory out of all proportion to the tensors.
bool has_moderate_window(const ConvGeometry& geometry) {
  const double window = static_cast<double>(geometry.depth().kernel) *
                        static_cast<double>(geometry.height().span(1)) *
                        static_cast<double>(geometry.width().span(geometry.width().output)) *
                        static_cast<double>(geometry.input_channels());
  return window < 1 << 26 && geometry.taps() * geometry.inputs < 1 << 24;
}

// Where the shelf notes the variant that first packed these weights. Null if the network is so
// small that each shape may as well have its best.
const Variant** packed_variant(const Convolution& problem) {
  constexpr int64_t kMostBytesOfSmallNetwork = 4 << 20;
  if (problem.shelf == nullptr || problem.weights == nullptr ||
      std::ssize(weight_memory(problem)) + problem.other_weight_bytes <= kMostBytesOfSmallNetwork) {
    return nullptr;
  }
  return &problem.shelf->keep(recipe_of("variant", problem),
                              []() -> const Variant* { return nullptr; });
}

// The variants that apply, or only the one named, from the cheapest on.
std::vector<std::pair<double, const Variant*>> candidates_for(const Convolution& problem,
                                                              std::string_view name) {
  std::vector<std::pair<double, const Variant*>> candidates;
  for (const Variant& each : kVariants) {
    if (!name.empty() && each.name != name) continue;
    if (is_float(each.form) != problem.is_float()) continue;
    if (const Cycles cycles = each.estimate(problem, each)) candidates.emplace_back(*cycles, &each);
  }
  std::sort(candidates.begin(), candidates.end());
  return candidates;
}

}  // namespace

double least_cycles(const Convolution& problem) {
  return candidates_for(problem, {}).front().first;
}

double weight_traffic(const Convolution& problem, double bytes) {
  constexpr double kCachedBytes = 4 << 20;  // One core's fair part of the last cache.
  // Packing about doubles the other layers' weights.
  const double excess =
      bytes + 2.0 * static_cast<double>(problem.other_weight_bytes) - kCachedBytes;
  // CPUs with wider vectors have wider paths from their caches too.
  const auto lanes = static_cast<double>(std::max<int64_t>(multiplier_for(Form::kFloats).lanes, 8));
  return bytes / (3 * lanes) + std::clamp(excess, 0.0, bytes) / 8;
}

}  // namespace conv

double Convolution::largest_bias() const {
  if (run_time_bias) return HUGE_VAL;
  double largest = 0;
  for (const double value : bias) largest = std::max(largest, std::abs(value));
  return largest;
}

std::unique_ptr<Kernel> make_convolution(Convolution problem, std::string_view variant) {
  ConvGeometry& geometry = problem.geometry;
  if (geometry.output_pixels() * geometry.output_channels() == 0 ||
      geometry.taps() * geometry.inputs == 0 || !conv::has_supported_types(problem)) {
    return nullptr;
  }
  // Work is divided along the height, but depthwise kernels pair their taps along the width.
  const bool depthwise = geometry.inputs == 1 && geometry.groups > 1 && geometry.taps() > 1;
  simplify(geometry, problem.layout, depthwise ? 2 : 1);
  if (!conv::has_moderate_window(geometry)) return nullptr;

  auto candidates = conv::candidates_for(problem, variant);
  const conv::Variant** packed = variant.empty() ? conv::packed_variant(problem) : nullptr;
  if (packed != nullptr) {
    const auto found =
        std::ranges::find_if(candidates, [&](const auto& each) { return each.second == *packed; });
    if (found != candidates.end()) std::rotate(candidates.begin(), found, found + 1);
  }
  for (const auto& [cycles, candidate] : candidates) {
    if (auto kernel = candidate->make(problem, *candidate)) {
      if (packed != nullptr && *packed == nullptr) *packed = candidate;
      return kernel;
    }
  }
  return nullptr;
}

std::vector<std::string_view> convolution_variants() {
  std::vector<std::string_view> names;
  for (const conv::Variant& variant : conv::kVariants) names.push_back(variant.name);
  return names;
}

}  // namespace assay::kernels
