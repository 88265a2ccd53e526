#pragma once

#include <string>

namespace assay::cli {

struct Exit {
  int status = 0;
  /// The error that ended the command, if one did.
  std::string complaint;
};

/// Carries out a command line.
Exit run(int argc, const char* const* argv);

/// The `assay` program: the same, with the complaint on stderr.
int main(int argc, const char* const* argv);

}  // namespace assay::cli
