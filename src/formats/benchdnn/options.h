#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/benchdnn/drivers.h"

namespace assay::formats::benchdnn {

/// The values that benchdnn's options have at one point of a command line or batch file.
class OptionValues {
 public:
  explicit OptionValues(const Driver& driver) : driver_(driver) {}

  /// Throws InputError if benchdnn has no such option, or it takes no such value.
  void set(std::string_view name, std::string_view value);

  void reset();

  /// One for each way to pick a value from every list.
  const std::vector<std::shared_ptr<const Settings>>& combinations();

  const Mode& mode() const { return mode_; }

 private:
  const Driver& driver_;
  /// By the option's row in its table.
  std::map<size_t, std::vector<std::string>> lists_;
  /// Empty while out of date.
  std::vector<std::shared_ptr<const Settings>> combinations_;
  Mode mode_;
};

/// Whether the argument only steers oneDNN, so that Assay has the same problem without it.
bool only_steers(std::string_view argument);

/// Whether the option is one of those that --reset restores.
bool describes_problems(std::string_view name);

}  // namespace assay::formats::benchdnn
