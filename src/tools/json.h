#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>

namespace assay::tools {

using Json = nlohmann::ordered_json;

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// JSON has no numbers for "nan", "inf" and "-inf".
inline Json real_json(double real) {
  if (std::isnan(real)) return "nan";
  return std::isinf(real) ? Json(real < 0 ? "-inf" : "inf") : Json(real);
}

/// One line. Bytes of a name that are not UTF-8 are replaced.
inline std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace assay::tools
