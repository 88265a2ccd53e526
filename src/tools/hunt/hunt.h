// Runs cases on the user's implementation, and shrinks those that fail.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/case_source.h"
#include "tools/hunt/findings.h"
#include "tools/hunt/target.h"

namespace assay::tools {

/// What `hunt`, `shrink` and `replay` share.
struct TrialOptions {
  /// The steps by which an integer may be off.
  int64_t tolerance = 0;
  /// The seconds for one case. Without it, they follow from how long other cases have taken.
  std::optional<double> timeout;
  /// Where to save findings. It may be empty.
  std::string folder;
};

struct HuntRequest {
  CaseOptions cases;
  /// Without either, a number that takes some seconds. The time is that for trying cases.
  std::optional<int64_t> count;
  std::optional<double> seconds;
};

struct Tally {
  int64_t cases = 0;
  int64_t failed = 0;
  int64_t skipped = 0;
};

struct HuntResult {
  uint64_t seed = 0;
  std::vector<Finding> findings;
  /// Shrunk cases that differ from the findings, but were too many to keep.
  int64_t unlisted = 0;
  Tally total;
  /// By operator and type.
  std::map<std::pair<std::string, std::string>, Tally> coverage;
  /// How many cases were skipped for each reason.
  std::map<std::string, int64_t> skips;
  std::vector<std::string> left_out;
  /// For generating, running and judging, and for shrinking.
  double seconds = 0;
  double shrinking_seconds = 0;
  bool is_interrupted = false;
};

/// `progress` may throw cases::Interrupted. With a limit on time, the total is an estimate.
HuntResult hunt(const HuntRequest& request, Target& target, const TrialOptions& options,
                FunctionRef<void(int64_t done, int64_t total)> progress);

/// For a user's own model and inputs. It has no finding if the implementation is right.
HuntResult shrink(const TraceRequest& request, Target& target, const TrialOptions& options);

/// Runs the case in a finding's folder once.
HuntResult replay(const std::string& folder, Target& target, const TrialOptions& options);

}  // namespace assay::tools
