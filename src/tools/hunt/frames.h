// The frames of runner/protocol.h.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include "base/bytes.h"

namespace assay::tools {

std::string frame_of(std::span<const std::span<const std::byte>> parts);

/// What lies between two ends, without its checksum. Nothing if that does not match.
Bytes contents_of(std::string_view frame);

}  // namespace assay::tools
