// benchdnn's --perf-template: a line of text with fields such as %-time%.
#pragma once

#include <string>
#include <string_view>

#include "tools/problems/run.h"

namespace assay::tools {

class PerfTemplate {
 public:
  /// `text` may be "def" or "csv". Throws InputError on a field that benchdnn does not have.
  PerfTemplate(std::string_view text, const formats::benchdnn::Driver& driver);

  std::string header() const;

  /// `index` counts the problems before this one.
  std::string line(const formats::benchdnn::Problem& problem, const Timing& timing,
                   size_t index) const;

 private:
  std::string text_;
};

}  // namespace assay::tools
