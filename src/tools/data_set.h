#pragma once

#include <functional>
#include <string>
#include <vector>

#include "assay/model.h"
#include "base/bytes.h"

namespace assay::tools {

struct DataSource {
  /// As in InputRequest::arguments.
  std::string argument;
  /// A .npy that is in memory, and that `argument` only names.
  Bytes contents;
};

/// For each of a model's inputs, a .npy whose first axis counts samples, or a folder with a .bin or
/// .npy file for each. They are read as they are needed. Threads may share it.
class DataSet {
 public:
  /// With `quantize`, data that does not have its input's type is taken as real numbers. The file
  /// `ignored` is no sample, even if it lies among them.
  DataSet(const Model& model, const std::vector<DataSource>& sources, bool quantize,
          const std::string& ignored = "");

  /// At least 1.
  int64_t size() const { return columns_[0].size; }
  /// Those of the first input, if it has a folder.
  const std::vector<std::string>& files() const { return columns_[0].files; }

  /// In the model's types and shapes.
  std::vector<Tensor> sample(int64_t index) const;
  /// The numbers that those stand for, or that they were quantized from.
  std::vector<Tensor> reals(int64_t index) const;

 private:
  struct Column {
    std::string path;
    TensorInfo input;
    int64_t size = 0;
    /// In the type that was saved.
    std::function<Tensor(int64_t)> at;
    std::vector<std::string> files;
  };

  static Column open_array(const std::string& path, const Bytes& contents, const TensorInfo& input,
                           const Limits& limits);
  Column open_folder(const std::string& path, const std::string& ignored, const TensorInfo& input,
                     const Limits& limits) const;

  std::vector<Column> columns_;
  bool quantize_;
};

}  // namespace assay::tools
