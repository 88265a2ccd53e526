// A model may have several entry points, each a subgraph with names for its inputs and outputs.
#pragma once

#include <string_view>
#include <vector>

#include "formats/tflite/model.h"

namespace assay::formats::tflite {

/// Makes that signature's subgraph the first. Throws InputError if the model has no such signature.
void choose_signature(Model& model, std::string_view name);

/// For each subgraph, whether a run can get to it.
std::vector<bool> reachable_subgraphs(const Model& model);

}  // namespace assay::formats::tflite
