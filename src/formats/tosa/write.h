#pragma once

#include <string>

#include "formats/tosa/document.h"
#include "graph/graph.h"

namespace assay::formats::tosa {

/// A checked graph that holds only TOSA's operators, as a document of a 1.x `version`. The file's
/// tensors keep their names where those are unique.
Document to_document(const graph::Graph& graph, const Version& version);

/// Of a 1.x document. The binary form throws LimitError beyond a FlatBuffer's 2 GiB.
std::string write_binary(const Document& document);
std::string write_json(const Document& document);

}  // namespace assay::formats::tosa
