// A tensor as a device, a debugger, a script or a test bench saved it.
#pragma once

#include <optional>
#include <string>

#include "assay/options.h"
#include "assay/tensor.h"
#include "base/bytes.h"
#include "formats/tensors/printed.h"

namespace assay::formats {

enum class Radix { kUnknown, kDecimal, kHex };

/// What a tensor is read for, which decides how much is forgiven.
struct Reading {
  /// For numbers that have no "0x".
  Radix radix = Radix::kUnknown;
  /// The same where neither that nor the numbers themselves say.
  Radix fallback = Radix::kUnknown;
  /// A dump may end early, and may have the same bits with the other signedness.
  bool is_dump = false;
  /// Data that does not have the tensor's type then comes as it is, and text as float32.
  bool takes_reals = false;
  Limits limits;
};

struct Saved {
  Tensor tensor;
  /// How many of its elements were there. The rest are zero.
  int64_t count = 0;
};

/// What the numbers themselves say of their radix.
Radix radix_shown(const Printed& printed, const TensorInfo& wanted);

/// With the type of `wanted`, and its shape, whose one unknown size follows from the count.
Saved read_printed(Printed printed, const std::string& path, const TensorInfo& wanted,
                   const Reading& reading);

/// A file of any kind that docs/inputs.md lists. Errors name it.
class SavedFile {
 public:
  /// It may be a pipe.
  SavedFile(std::string path, const Limits& limits);
  SavedFile(std::string path, Bytes contents);

  Radix radix_shown(const TensorInfo& wanted) const;
  Saved read(const TensorInfo& wanted, const Reading& reading) const;

 private:
  enum class Kind { kArray, kRaw, kText };

  Kind kind_for(const TensorInfo& wanted) const;
  Printed printed(const std::string& text, const TensorInfo& wanted) const;

  std::string path_;
  Bytes contents_;
};

/// Whether its extension, in any letter case, is one that a saved tensor has.
bool is_tensor_path(const std::string& path);

}  // namespace assay::formats
