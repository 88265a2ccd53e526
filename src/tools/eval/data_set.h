#pragma once

#include <string>
#include <vector>

#include "assay/model.h"
#include "formats/tensors/npy.h"

namespace assay::tools {

/// Mapped .npy files, one for each of a model's inputs, whose first axis counts samples. Threads
/// may share it.
class DataSet {
 public:
  /// `arguments` are as in InputRequest. With `quantize`, data that does not have its input's type
  /// is taken as real numbers.
  DataSet(const Model& model, const std::vector<std::string>& arguments, bool quantize);

  /// At least 1.
  int64_t size() const { return columns_[0].rows.size(); }

  /// In the model's types.
  std::vector<Tensor> sample(int64_t index) const;

 private:
  struct Column {
    std::string path;
    TensorInfo input;
    Bytes file;
    formats::NpyRows rows;
  };

  static Column open(const std::string& path, const TensorInfo& input);
  Tensor read(const Column& column, int64_t index) const;

  std::vector<Column> columns_;
  bool quantize_;
};

}  // namespace assay::tools
