#pragma once

#include <string>

#include "base/file.h"
#include "formats/tosa/document.h"
#include "graph/graph.h"

namespace assay::formats::tosa {

/// A checked graph that holds only TOSA's operators, as a document of a 1.x `version`. The file's
/// tensors keep their names where those are unique.
Document to_document(const graph::Graph& graph, const Version& version);

/// What a FlatBuffer's 2 GiB hold of constants, with a margin for the tables and names.
inline constexpr size_t kMostBytesInside = (size_t{2} << 30) - (size_t{128} << 20);

/// Of a 1.x document. Constants of more than `most_inside` bytes in all follow the FlatBuffer.
void write_binary(const Document& document, Sink sink, size_t most_inside = kMostBytesInside);
std::string write_binary(const Document& document);
std::string write_json(const Document& document);

}  // namespace assay::formats::tosa
