// TFLite Micro's compressed constants: indices of 1 to 7 bits into a table for each channel.
#pragma once

#include "formats/tflite/model.h"

namespace assay::formats::tflite {

/// The name of the model's metadata that lists compressed tensors.
inline constexpr std::string_view kCompressionMetadata = "COMPRESSION_METADATA";

struct Compressed {
  /// Each starts at its highest bit, and at the highest bit of a byte that is still free.
  Bytes indices;
  int bits = 0;
  /// One channel's after another.
  Bytes tables;
  /// The entries for each channel. If 0, the channels share `tables` evenly.
  int64_t entries = 0;
};

/// The elements of `tensor`. Throws FileError if the parts do not fit it.
Bytes decompress(const Compressed& compressed, const Tensor& tensor);

}  // namespace assay::formats::tflite
