// How much of their range the layers' outputs use, and how many of them saturate.
#pragma once

#include <vector>

#include "tools/audit/audit.h"
#include "tools/trace.h"

namespace assay::tools {

class UsageMeter {
 public:
  explicit UsageMeter(const Trace& trace);

  /// Counts the trace's latest run.
  void add();
  void report(AuditResult& result) const;

 private:
  struct Gauge {
    int layer;
    graph::ValueId value;
    /// Whether a value at that end of the type has been cut off.
    bool cuts_lowest = true;
    bool cuts_highest = true;
    /// False if the layer only moves or picks values, which were cut off before.
    bool rescales = true;
    int64_t count = 0;
    int64_t saturated = 0;
    ops::Extent extent;
  };

  Gauge gauge_of(int layer) const;

  const Trace& trace_;
  std::vector<Gauge> gauges_;
};

}  // namespace assay::tools
