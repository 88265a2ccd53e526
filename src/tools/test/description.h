// A TOSA case's desc.json.
#pragma once

#include <string>
#include <vector>

#include "base/bytes.h"

namespace assay::tools {

struct NamedFile {
  std::string name;
  std::string path;
};

struct Description {
  std::string graph_path;
  /// The files that exist: where the list says X.npy, a text case has X.json.
  std::vector<NamedFile> inputs;
};

/// Whether a file is a desc.json and not a graph in JSON.
bool is_description(const Bytes& file);

/// Throws FileError.
Description read_description(const std::string& path);

}  // namespace assay::tools
