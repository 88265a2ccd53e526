#pragma once

#include <string>
#include <vector>

#include "assay/model.h"
#include "formats/tensors/npy.h"

namespace assay::tools {

struct DataSource {
  /// As in InputRequest::arguments.
  std::string argument;
  /// A .npy that is in memory, and that `argument` only names.
  Bytes contents;
};

/// Mapped .npy files, one for each of a model's inputs, whose first axis counts samples. Threads
/// may share it.
class DataSet {
 public:
  /// With `quantize`, data that does not have its input's type is taken as real numbers.
  DataSet(const Model& model, const std::vector<DataSource>& sources, bool quantize);

  /// At least 1.
  int64_t size() const { return columns_[0].rows.size(); }

  /// In the model's types and shapes.
  std::vector<Tensor> sample(int64_t index) const;
  /// The numbers that those stand for, or that they were quantized from.
  std::vector<Tensor> reals(int64_t index) const;

 private:
  struct Column {
    std::string path;
    TensorInfo input;
    Bytes file;
    formats::NpyRows rows;
    bool is_mapped;
  };

  static Column open(const std::string& path, const Bytes& contents, const TensorInfo& input);
  Tensor read(const Column& column, int64_t index) const;

  std::vector<Column> columns_;
  bool quantize_;
};

}  // namespace assay::tools
