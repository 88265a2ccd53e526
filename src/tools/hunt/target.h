// The user's implementation, which a hunt runs cases on.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/file.h"
#include "cases/shrink/shrinker.h"

namespace assay::tools {

/// How much work suits its speed.
struct Effort {
  /// Of each group of failures. More than the least are shrunk while they look unlike the findings.
  int least_shrunk = 3;
  int most_shrunk = 8;
  /// As in cases::Shrinking.
  int64_t most_runs = 400;
  int variants = 4;
  /// The cases for one call of `run`.
  int64_t largest_batch = 512;
};

class Target {
 public:
  virtual ~Target() = default;

  /// A response for each, not judged yet. Each case has `seconds`. Throws cases::Interrupted if the
  /// user wants to stop, and an Error if no case can be run at all.
  virtual std::vector<cases::Response> run(std::span<const cases::Specimen> specimens,
                                           double seconds) = 0;

  virtual Effort effort() const { return {}; }
  /// Of the runner: the bytes that a case may have.
  virtual int64_t runner_bytes() const { return 0; }
  /// What runs the case in a finding's folder again.
  virtual std::string replay(const std::string& folder, int64_t tolerance) const = 0;
};

/// These take a command line, whose words are quoted as for a shell, but which no shell sees.
std::unique_ptr<Target> command_target(const std::string& command, int threads);
std::unique_ptr<Target> runner_target(const std::string& command);

/// The sources of runner/.
Files runner_sources();

}  // namespace assay::tools
