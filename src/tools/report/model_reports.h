// The results of `run`, `inspect`, `bench`, `convert` and `export`, for people and as JSON.
#pragma once

#include <string>

#include "tools/bench/bench.h"
#include "tools/convert/convert.h"
#include "tools/export/export.h"
#include "tools/inspect/inspect.h"
#include "tools/run/run.h"

namespace assay::tools {

std::string to_text(const RunResult& result);
std::string to_text(const Inspection& inspection, bool shows_layers);
/// Of a long model it has only the slowest steps, unless `shows_all`.
std::string to_text(const BenchResult& result, bool shows_all);
std::string to_text(const Conversion& conversion);
std::string to_text(const ExportResult& result);

std::string to_json(const RunResult& result);
std::string to_json(const Inspection& inspection);
std::string to_json(const BenchResult& result);
std::string to_json(const Conversion& conversion);
std::string to_json(const ExportResult& result);

}  // namespace assay::tools
