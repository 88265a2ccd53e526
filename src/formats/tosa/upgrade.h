#pragma once

#include "formats/tosa/document.h"
#include "ops/builder.h"

namespace assay::formats::tosa {

/// Checks an operator of a version before 1.0 by that version's rules, and adds nodes that mean the
/// same in 1.0.
void upgrade(ops::Builder& builder, graph::Node node, const Version& version);

}  // namespace assay::formats::tosa
