#include "cases/shrink/response.h"

#include <algorithm>
#include <cctype>

#include "base/fail.h"
#include "base/text.h"
#include "cases/compare.h"
#include "cases/inputs.h"
#include "graph/elements.h"
#include "graph/fit.h"

namespace assay::cases {
namespace {

constexpr std::string_view kFaultNames[] = {"none",  "wrong",   "overrun", "refused",
                                            "crash", "timeout", "skipped"};

// Runtimes differ on whether a single number has a shape.
bool has_shape(const Tensor& actual, const TensorView& expected) {
  return std::ranges::equal(actual.shape(), expected.shape) ||
         (actual.size() == 1 && graph::element_count(expected.shape) == 1);
}

// Runtimes may hold the same numbers in another type. TOSA holds unsigned ones as signed.
std::optional<Tensor> as_type(const Tensor& actual, DType dtype, bool is_tosa) {
  if (is_tosa && graph::as_signed(actual.dtype()) == dtype)
    return Tensor({dtype, actual.shape(), actual.bytes().data()});
  if (is_float(actual.dtype()) != is_float(dtype) &&
      !(graph::numpy_lacks(dtype) && graph::is_unsigned(actual.dtype())))
    return std::nullopt;
  try {
    return graph::convert(actual, dtype);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Mismatch compare_integers(const TensorView& actual, const TensorView& expected, int64_t tolerance,
                          Response& response) {
  int64_t count = 0;
  uint64_t largest = 0;
  const auto passes = [&](int64_t i) {
    const int64_t a = graph::load_integer(actual.dtype, actual.data, i),
                  b = graph::load_integer(expected.dtype, expected.data, i);
    const uint64_t error =
        static_cast<uint64_t>(std::max(a, b)) - static_cast<uint64_t>(std::min(a, b));
    largest = std::max(largest, error);
    const bool is_close =
        error == 0 || (expected.dtype != DType::kBool && std::cmp_less_equal(error, tolerance));
    count += is_close ? 0 : 1;
    return is_close;
  };
  Mismatch mismatch = find_mismatch(actual, expected, passes,
                                    [&](int64_t) { return fmt::format("bound {}", tolerance); });
  if (mismatch && largest == 1 && expected.dtype != DType::kBool) response.symptom = kOneStepOff;
  response.is_sparse = 4 * count < graph::element_count(expected.shape);
  return mismatch;
}

Mismatch compare_output(const Specimen& specimen, size_t index, const TensorView& expected,
                        int64_t tolerance, Response& response) {
  const Tensor& given = response.outputs[index];
  if (given.dtype() == expected.dtype && std::ranges::equal(given.shape(), expected.shape) &&
      std::ranges::equal(given.bytes(), specimen.outputs[index].bytes(), std::equal_to()))
    return std::nullopt;
  if (!has_shape(given, expected)) {
    response.symptom = "a wrong shape";
    return fmt::format("the shape is {}, expected {}", graph::to_string(given.shape()),
                       graph::to_string(expected.shape));
  }
  const std::optional<Tensor> converted = as_type(given, expected.dtype, specimen.is_tosa());
  if (!converted && is_float(given.dtype()) == is_float(expected.dtype)) {
    response.symptom = "values outside its type";
    return fmt::format("its {} values do not all fit {}", name_of(given.dtype()),
                       name_of(expected.dtype));
  }
  if (!converted) {
    response.symptom = "a wrong type";
    return fmt::format("the type is {}, expected {}", name_of(given.dtype()),
                       name_of(expected.dtype));
  }
  const TensorView actual{expected.dtype, expected.shape, converted->bytes().data()};
  if (!is_float(expected.dtype)) return compare_integers(actual, expected, tolerance, response);
  if (!specimen.is_tosa()) return compare(actual, expected, tolerance_of_oracles(expected));
  const Accuracy& accuracy = *specimen.accuracy[index];
  const auto shaped = [&](const Tensor& tensor) {
    return Tensor({tensor.dtype(), expected.shape, tensor.bytes().data()});
  };
  Evidence evidence{actual, shaped(accuracy.reference)};
  if (accuracy.bounds) evidence.bounds = shaped(*accuracy.bounds);
  return check_compliance(accuracy.rule, evidence);
}

}  // namespace

std::string_view name_of(Fault fault) { return kFaultNames[static_cast<int>(fault)]; }

Fault fault_named(std::string_view name) {
  const auto* found = std::ranges::find(kFaultNames, name);
  if (found == std::end(kFaultNames)) fail<InputError>("{} is no kind of fault", quote(name));
  return static_cast<Fault>(found - kFaultNames);
}

void judge(const Specimen& specimen, Response& response, int64_t tolerance) {
  if (!specimen.broken_rule.empty()) {
    if (response.fault == Fault::kRefused) {
      response.fault = Fault::kNone;
    } else if (response.fault == Fault::kNone) {
      response.fault = Fault::kWrong;
      response.symptom = "accepts an invalid graph";
      response.detail = specimen.broken_rule;
    }
    return;
  }
  if (response.fault != Fault::kNone) return;
  const std::vector<TensorView> expected = specimen.shown(specimen.outputs);
  if (response.outputs.size() != expected.size()) {
    response.fault = Fault::kWrong;
    response.symptom = "a wrong number of outputs";
    response.detail =
        fmt::format("there are {}, expected {}", response.outputs.size(), expected.size());
    return;
  }
  for (size_t i = 0; i < expected.size(); ++i) {
    const Mismatch mismatch = compare_output(specimen, i, expected[i], tolerance, response);
    if (!mismatch) continue;
    response.fault = Fault::kWrong;
    if (response.symptom.empty()) response.symptom = "wrong values";
    response.detail = fmt::format("output {}: {}", i, *mismatch);
    return;
  }
}

std::string symptom_of(std::string_view message) {
  constexpr size_t kLongest = 70;
  const std::vector<std::string_view> lines = split(message, "\r\n");
  std::string symptom;
  for (const std::string_view word : split(lines.empty() ? "" : lines.back(), " \t")) {
    const bool varies = word.find_first_of("0123456789/") != std::string_view::npos;
    if (varies && symptom.ends_with("# ")) continue;
    if (symptom.size() + word.size() > kLongest) break;
    symptom.append(varies ? "#" : word) += ' ';
  }
  return printable(std::string_view(symptom).substr(0, symptom.size() - 1));
}

}  // namespace assay::cases
