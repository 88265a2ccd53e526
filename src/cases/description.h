// A TOSA case's desc.json, of any generation.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "assay/options.h"
#include "base/bytes.h"
#include "cases/compliance.h"
#include "cases/outcome.h"

namespace assay::cases {

struct NamedFile {
  std::string name;
  std::string path;
};

struct Description {
  std::string graph_path;
  /// The files that exist: where the list says X.npy, a text case has X.json.
  std::vector<NamedFile> inputs;
  /// The outputs' stored results, likewise. Only cases before 1.0 have them.
  std::vector<NamedFile> results;
  /// The names under which to write outputs and variables, without a folder in front.
  std::vector<NamedFile> outputs;
  std::vector<NamedFile> variables;

  Outcome outcome = Outcome::kValid;
  /// What is wrong with an error case, in its author's words.
  std::string fault;

  /// By output name.
  std::map<std::string, Compliance> compliance;
  bool needs_bounds = false;
};

/// Whether a file is a desc.json and not a graph in JSON.
bool is_description(const Bytes& file);

/// Files are looked for in `folder`, or else beside the description. Throws FileError.
Description read_description(const std::string& path, const Limits& limits,
                             const std::string& folder = "");

/// `path`, or the .json file that stands in for it.
std::string tensor_path(const std::string& path);

/// The file for the tensor `name`, or "". A list has only the values of a block-scaled tensor X;
/// its scales, X_scale, are in a file beside them.
std::string listed_path(std::span<const NamedFile> files, const std::string& name);

/// What Arm's runner makes of X.npy's extension when it stores the float64 result.
inline constexpr std::string_view kReferenceExtension =
    ".tosa_tools.runner.tosa_refmodel_compliance_sut_run.npy";

/// The file that goes with a float64 result and holds its error bounds.
std::string bounds_path(const std::string& result_path);

}  // namespace assay::cases
