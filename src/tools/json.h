#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace assay::tools {

using Json = nlohmann::ordered_json;

/// One line. Bytes of a name that are not UTF-8 are replaced.
inline std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace assay::tools
