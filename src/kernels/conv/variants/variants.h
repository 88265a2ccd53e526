// The algorithms behind make_convolution. They take simplified problems.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "kernels/conv/convolution.h"
#include "kernels/conv/loops/multiply.h"
#include "kernels/conv/loops/winograd_transforms.h"

namespace assay::kernels::conv {

/// An estimate for one thread, or nothing where a variant does not apply.
using Cycles = std::optional<double>;

struct Variant {
  std::string_view name;
  Form form;
  Cycles (*estimate)(const Convolution&, const Variant&);
  /// Null if the weights break a bound that exactness rests on.
  std::unique_ptr<Kernel> (*make)(const Convolution&, const Variant&);
  WinogradShape winograd{};
  bool has_wide_tiles = false;
};

Cycles estimate_direct(const Convolution& problem, const Variant& variant);
std::unique_ptr<Kernel> make_direct(const Convolution& problem, const Variant& variant);

Cycles estimate_bundled(const Convolution& problem, const Variant& variant);
std::unique_ptr<Kernel> make_bundled(const Convolution& problem, const Variant& variant);

Cycles estimate_dot(const Convolution& problem, const Variant& variant);
std::unique_ptr<Kernel> make_dot(const Convolution& problem, const Variant& variant);

/// Whether the operands can take a form with a word for each lane.
bool suits_lanes(const Convolution& problem, Form form);

Cycles estimate_depthwise(const Convolution& problem, const Variant& variant);
std::unique_ptr<Kernel> make_depthwise(const Convolution& problem, const Variant& variant);

Cycles estimate_depthwise_3x3(const Convolution& problem, const Variant& variant);
std::unique_ptr<Kernel> make_depthwise_3x3(const Convolution& problem, const Variant& variant);

Cycles estimate_depthwise_lone(const Convolution& problem, const Variant& variant);
std::unique_ptr<Kernel> make_depthwise_lone(const Convolution& problem, const Variant& variant);

Cycles estimate_winograd(const Convolution& problem, const Variant& variant);
std::unique_ptr<Kernel> make_winograd(const Convolution& problem, const Variant& variant);

Cycles estimate_split_bytes(const Convolution& problem, const Variant& variant);
std::unique_ptr<Kernel> make_split_bytes(const Convolution& problem, const Variant& variant);

Cycles estimate_pruned(const Convolution& problem, const Variant& variant);
std::unique_ptr<Kernel> make_pruned(const Convolution& problem, const Variant& variant);

/// The estimate of the cheapest variant.
double least_cycles(const Convolution& problem);

/// The cycles that a run waits for `bytes` of packed weights, from wherever so many must lie.
double weight_traffic(const Convolution& problem, double bytes);

}  // namespace assay::kernels::conv
