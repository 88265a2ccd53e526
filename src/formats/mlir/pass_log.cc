#include "formats/mlir/pass_log.h"

#include <algorithm>

#include "base/text.h"

namespace assay::formats::mlir {

std::vector<PassDump> dumps_in(std::string_view log) {
  constexpr std::string_view kOpening = "// -----// IR Dump ";
  std::vector<PassDump> dumps;
  int64_t number = 0;
  for (size_t start = log.size() - without_bom(log).size(), end = 0; start < log.size();
       start = end + 1) {
    end = std::min(log.find('\n', start), log.size());
    ++number;
    std::string_view line = log.substr(start, end - start);
    if (!line.starts_with(kOpening)) continue;
    line.remove_prefix(kOpening.size());
    const bool is_before = line.starts_with("Before");
    line = line.substr(0, std::min(line.find(" //-----"), line.find(" ('")));
    if (!dumps.empty()) dumps.back().size = start - dumps.back().position;
    dumps.push_back(
        {std::string(line.substr(line.find(' ') + 1)), is_before, number, end, log.size() - end});
  }
  return dumps;
}

}  // namespace assay::formats::mlir
