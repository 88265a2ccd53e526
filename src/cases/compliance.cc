#include "cases/compliance.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/fixed_point.h"
#include "base/text.h"
#include "cases/allowance.h"
#include "cases/dot_product.h"
#include "graph/elements.h"

namespace assay::cases {
namespace {

// One output under one mode.
class Trial {
 public:
  Trial(const Compliance& compliance, const Evidence& output)
      : traits(output.result.dtype), output(output), compliance_(compliance) {}

  double parameter(std::string_view name, std::optional<double> otherwise = std::nullopt) const {
    const auto found = compliance_.parameters.find(name);
    if (found != compliance_.parameters.end()) return found->second;
    if (!otherwise) fail<FileError>("mode {} needs the parameter {}", compliance_.mode, name);
    return *otherwise;
  }

  const Tensor& bounds() const {
    if (!output.bounds) fail<FileError>("mode {} needs a bounds file", compliance_.mode);
    return *output.bounds;
  }

  double value(int64_t i) const {
    return graph::load_real(output.result.dtype, output.result.data, i);
  }
  double reference(int64_t i) const { return output.reference.values<double>()[i]; }
  double bound(int64_t i) const { return bounds().values<double>()[i]; }

  Mismatch each(FunctionRef<bool(int64_t)> passes, FunctionRef<std::string(int64_t)> text) const {
    return find_mismatch(output.result, output.reference, passes, text);
  }

  Mismatch within(FunctionRef<Allowance(int64_t)> allowance) const {
    return each([&](int64_t i) { return allowance(i).admits(traits, value(i), reference(i)); },
                [&](int64_t i) { return allowance(i).text(); });
  }

  const ops::FloatTraits traits;
  const Evidence& output;

 private:
  const Compliance& compliance_;
};

Mismatch check_exact(const Trial& trial) {
  if (!trial.traits.may_flush || !is_float(trial.traits.dtype)) {
    return compare(trial.output.result, trial.output.reference);
  }
  return trial.within([](int64_t) { return Allowance(0); });
}

Mismatch check_ulp(const Trial& trial) {
  const double outwards = trial.parameter("ulp"), inwards = trial.parameter("ulp_lower", outwards);
  return trial.within([&](int64_t i) {
    const double ulp = trial.traits.ulp(trial.reference(i));
    return Allowance(inwards * ulp, outwards * ulp);
  });
}

Mismatch check_absolute_error(const Trial& trial) {
  const double base = trial.parameter("base_bound", 0), lower = trial.parameter("lower_bound", 0);
  const double divisor = trial.parameter("normal_divisor", 1);
  const double least = trial.parameter("max_compare", 0);
  const bool bound_is_magnitude = trial.parameter("bound_as_magnitude", 0) != 0;
  return trial.within([&](int64_t i) {
    const double magnitude = bound_is_magnitude ? trial.bound(i) : trial.reference(i);
    const double factor = bound_is_magnitude ? base : trial.bound(i) + base;
    return Allowance(
        std::max(trial.traits.absolute_error(magnitude, factor, lower, divisor), least));
  });
}

Mismatch check_precomputed(const Trial& trial) {
  return trial.within([&](int64_t i) { return Allowance(trial.bound(i)); });
}

Mismatch check_max_relative(const Trial& trial) {
  const ops::FloatTraits& traits = trial.traits;
  const double largest = trial.parameter("max"), error = largest * trial.parameter("scale");
  const double of_ulps = traits.absolute_error(largest, trial.parameter("ulp_bound"));
  return trial.within([&](int64_t i) {
    if (bits_of(traits.dtype) > 8) return Allowance(std::max(error, of_ulps));
    // So many ulps would admit any 8-bit result. Arm's checker allows one rounding instead.
    const double rounded = std::max(std::abs(trial.reference(i)) + error, traits.smallest_normal);
    return Allowance(error + std::ldexp(rounded, -traits.fraction_bits));
  });
}

// What MAX_RELATIVE was in the first cases of 1.0.
Mismatch check_relative(const Trial& trial) {
  const double error = trial.parameter("max") * trial.parameter("scale");
  const double ulps = trial.parameter("ulp_bound", 0);
  return trial.within([&](int64_t i) {
    return Allowance(std::max(error, ulps * trial.traits.ulp(trial.reference(i))));
  });
}

Mismatch check_product(const Trial& trial) {
  const ops::FloatTraits& traits = trial.traits;
  const double growth = std::pow(1 + std::ldexp(0.5, -traits.fraction_bits), trial.parameter("n"));
  const auto allowance = [&](int64_t i) {
    return Allowance(std::max(std::abs(trial.reference(i)), traits.smallest_normal) * (growth - 1));
  };
  return trial.each(
      [&](int64_t i) {
        const bool may_overflow = trial.output.bounds && trial.bound(i) > traits.largest;
        return allowance(i).admits(traits, trial.value(i), trial.reference(i)) ||
               (may_overflow && std::isinf(trial.value(i)) && !std::isnan(trial.reference(i)));
      },
      [&](int64_t i) { return allowance(i).text(); });
}

Mismatch check_dot(const Trial& trial) {
  const auto usual = DotProductLimits::for_terms(trial.parameter("ksb"));
  const double data_set = trial.parameter("s");
  return check_dot_product(trial.output.result, trial.output.reference, trial.bounds(),
                           {.absolute = trial.parameter("abs_bound", usual.absolute),
                            .variance = trial.parameter("variance_error_bound", usual.variance),
                            .unbiased = data_set >= 3 && data_set <= 5});
}

Mismatch check_special(const Trial& trial) {
  return trial.each(
      [&](int64_t i) {
        const double value = trial.value(i), reference = trial.reference(i);
        if (std::isnan(value)) return std::isnan(reference) || std::isnan(trial.bound(i));
        if (value == 0 && reference == 0) return true;
        return !std::isnan(reference) && std::isinf(value) == std::isinf(reference) &&
               std::signbit(value) == std::signbit(reference);
      },
      [](int64_t) {
        return std::string("bound: the same sign, and finite, infinite or NaN alike");
      });
}

Mismatch check_inexact_rescale(const Trial& trial) {
  const bool is_unsigned = trial.parameter("unsigned_data", 0) != 0;
  const auto read = [&](const TensorView& tensor, int64_t i) {
    const int64_t value = graph::load_integer(tensor.dtype, tensor.data, i);
    return is_unsigned ? static_cast<int64_t>(zero_extend(value, bits_of(tensor.dtype))) : value;
  };
  const TensorView lowest = trial.output.reference, highest = trial.bounds();
  return trial.each(
      [&](int64_t i) {
        const int64_t value = read(trial.output.result, i);
        return value >= read(lowest, i) && value <= read(highest, i);
      },
      [&](int64_t i) { return fmt::format("bound {} to {}", read(lowest, i), read(highest, i)); });
}

// tosa_reference_check_from_block. The bounds are the elements' scales.
Mismatch check_from_block(const Trial& trial) {
  return trial.within([&](int64_t i) {
    const double reference = trial.reference(i), scale = trial.bound(i);
    if (!std::isfinite(reference) || reference == 0 || std::isnan(scale)) return Allowance(0);
    return Allowance(
        std::max(trial.traits.ulp(reference / scale) * scale, trial.traits.smallest_normal));
  });
}

struct Mode {
  std::string_view name;
  Mismatch (*check)(const Trial&);
};

constexpr Mode kFloatModes[] = {
    {"EXACT", check_exact},
    {"ULP", check_ulp},
    {"ABS_ERROR", check_absolute_error},
    {"PRECOMPUTED", check_precomputed},
    {"MAX_RELATIVE", check_max_relative},
    {"RELATIVE", check_relative},
    {"REDUCE_PRODUCT", check_product},
    {"DOT_PRODUCT", check_dot},
    {"FP_SPECIAL", check_special},
    {"FROM_BLOCK", check_from_block},
};

constexpr Mode kIntegerModes[] = {
    {"EXACT", check_exact},
    {"RESCALE_INEXACT", check_inexact_rescale},
};

// The second half of tosa_reference_check_scale: each value is held against the original number
// over the result's own scale. As in Arm's checker, a block with a NaN scale is judged too.
Mismatch check_scaled_values(const Trial& values, const Trial& scales) {
  const int64_t block = values.output.reference.size() / scales.output.reference.size();
  const double ulps = values.traits.dtype == DType::kFloat8E4M3 ? 2 : 1;
  const auto rescaled = [&](int64_t i) {
    return values.reference(i) * scales.reference(i / block) / scales.value(i / block);
  };
  const auto allowance = [&](int64_t i) {
    return Allowance(ulps * values.traits.ulp(rescaled(i)));
  };
  return values.each(
      [&](int64_t i) { return allowance(i).admits(values.traits, values.value(i), rescaled(i)); },
      [&](int64_t i) { return fmt::format("{} around {}", allowance(i).text(), rescaled(i)); });
}

}  // namespace

Mismatch check_compliance(const Compliance& compliance, const Evidence& output) {
  const DType dtype = output.result.dtype;
  for (const Mode& mode : is_float(dtype) ? std::span<const Mode>(kFloatModes) : kIntegerModes) {
    if (mode.name == compliance.mode) return mode.check({compliance, output});
  }
  fail<FileError>("there is no mode {} for {}", quote(compliance.mode), name_of(dtype));
}

Mismatch check_compliance(const Compliance& compliance, const Evidence& values,
                          const Evidence& scales) {
  const int64_t blocks = scales.reference.size();
  if (!is_float(values.result.dtype) || scales.result.dtype != DType::kFloat8E8M0 || blocks == 0 ||
      values.reference.size() % blocks != 0) {
    fail<FileError>("{} does not hold this tensor's scales", quote(compliance.scale_name));
  }
  const bool may_differ = compliance.mode == "ULP";
  const Compliance of_scales = may_differ ? Compliance{"ULP", {{"ulp", 1}}} : compliance;
  if (const Mismatch mismatch = check_compliance(of_scales, scales)) {
    return "in its scales " + *mismatch;
  }
  if (!may_differ) return check_compliance(compliance, values);
  return check_scaled_values({compliance, values}, {of_scales, scales});
}

}  // namespace assay::cases
