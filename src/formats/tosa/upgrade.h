#pragma once

#include "formats/tosa/document.h"
#include "ops/builder.h"

namespace assay::formats::tosa {

/// The one old operator that has no namesake in 1.0. It becomes a CONV2D.
inline constexpr std::string_view kFullyConnected = "FULLY_CONNECTED";

/// Checks an operator of a version before 1.0 by that version's rules, and adds nodes that mean the
/// same in 1.0.
void upgrade(ops::Builder& builder, const OperatorEntry& entry, graph::Node node,
             const Version& version);

}  // namespace assay::formats::tosa
