// What Arm's tosa_reference_model program does with a case.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assay/options.h"

namespace assay::tools {

/// Replaces either of two parallel lists in desc.json.
struct ListOverride {
  std::optional<std::vector<std::string>> names;
  std::optional<std::vector<std::string>> files;
};

/// The fields are named after that program's flags.
struct DropInRequest {
  std::string test_desc;
  std::string flatbuffer_dir;
  std::string output_dir;
  std::string tosa_file;
  ListOverride ifm;
  ListOverride ofm;
  ListOverride variable;
  bool initialize_variable_tensor_from_numpy = false;
  bool precise_mode = false;
  bool validate_only = false;
  bool eval = true;
  bool output_tensors = true;
  bool dump_intermediates = false;
  /// The width and precision of the floats in that dump, as printf takes them.
  std::string fp_format = "0.5";
  Options options = {.strict = true};
};

struct DropInResult {
  std::vector<std::string> files_written;
  /// A line for each layer's output, if that was asked for.
  std::string intermediates;
};

/// Nothing is written unless the graph is valid.
DropInResult run_drop_in(const DropInRequest& request);

}  // namespace assay::tools
