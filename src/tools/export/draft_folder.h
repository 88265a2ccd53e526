#pragma once

#include <string>
#include <vector>

#include "base/drafts.h"
#include "base/interrupt.h"

namespace assay::tools {

/// Files that reach their folder only once all of them are written. Other files there stay.
class DraftFolder {
 public:
  explicit DraftFolder(const std::string& target);
  DraftFolder(const DraftFolder&) = delete;
  ~DraftFolder();

  /// Where to write a file or folder of this name meanwhile, and where it will be.
  std::string path_of(const std::string& name) const;
  std::string target_of(const std::string& name) const;
  /// The target's own name, even if it was given as ".".
  std::string name() const;

  void discard(const std::string& name) const;

  /// Moves the files into place and returns their paths, unless one would replace `model`.
  std::vector<std::string> publish(const std::string& model) const;

 private:
  PostponedEnd postponed_end_;
  InterruptScope interrupts_{PostponedEnd::check};
  std::string target_;
  std::string draft_;
};

}  // namespace assay::tools
