// C headers that hold nothing but data, laid out as CMSIS-NN's generators do.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "assay/tensor.h"

namespace assay::formats::cmsis {

class HeaderWriter {
 public:
  /// `name` is made into the prefix of all identifiers, and `title` into a comment. Any text will
  /// do.
  HeaderWriter(std::string_view name, std::string_view title);

  /// These go into config_data.h.
  void word(std::string_view name, std::string_view value);
  void macro(std::string_view name, int64_t value);
  void list(std::string_view name, std::span<const int64_t> values);
  /// One macro for each of `names`, which spaces separate.
  void macros(std::string_view names, std::span<const int64_t> values);

  /// Into a header of its own. int4 is packed. Throws UnsupportedError on a type that C lacks.
  void array(std::string_view name, const TensorView& tensor);

  /// The contents by file name. `index` is the header that includes the others.
  std::map<std::string, std::string> files(const std::string& index) &&;

 private:
  std::string prefix_;
  std::string comment_;
  /// What follows the preamble, by file name.
  std::map<std::string, std::string> bodies_;
};

}  // namespace assay::formats::cmsis
