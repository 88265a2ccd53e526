// What another implementation made of a case, and whether that is right.
#pragma once

#include <string>
#include <vector>

#include "cases/generate/specimen.h"

namespace assay::cases {

enum class Fault { kNone, kWrong, kOverrun, kRefused, kCrash, kTimeout, kSkipped };

/// "wrong", "overrun", "refused", "crash" or "timeout". Throws InputError on any other name.
std::string_view name_of(Fault fault);
Fault fault_named(std::string_view name);

/// The symptom of another rounding.
inline constexpr std::string_view kOneStepOff = "one step off";

struct Response {
  Fault fault = Fault::kNone;
  /// What failures of one kind are grouped by, such as "writes past the output".
  std::string symptom;
  /// The rest of what is known, such as the first wrong value.
  std::string detail;
  /// With a first axis of runs if the case shows one.
  std::vector<Tensor> outputs;
  double seconds = 0;
  /// Whether so few values are wrong that other values may hide the fault.
  bool is_sparse = false;

  bool has_failed() const { return fault != Fault::kNone && fault != Fault::kSkipped; }
};

/// Compares the outputs of a response without a fault, and gives it one if they are wrong. Integers
/// may be `tolerance` steps off. An invalid case must be refused.
void judge(const Specimen& specimen, Response& response, int64_t tolerance);

/// The last line of a message, with # for each number, so that like failures have one symptom.
std::string symptom_of(std::string_view message);

}  // namespace assay::cases
