// What `assay test` needs to know of one kind of case.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "assay/options.h"
#include "cases/compare.h"
#include "cases/results.h"

namespace assay::cases {

struct TestSettings {
  /// For each case's model.
  Options options;
  /// They replace the two parts of the tolerance for a float case that stores only a result.
  std::optional<double> rtol;
  std::optional<double> atol;
  /// The operator of every CMSIS-NN folder. If it is empty, each folder tells its own.
  std::string operator_name;

  Tolerance adjusted(const Tolerance& usual) const { return usual.adjusted(rtol, atol); }
};

struct Folder {
  std::string path;
  /// The names of its files and folders, sorted.
  std::vector<std::string> entries;

  bool has(const std::string& name) const {
    return std::binary_search(entries.begin(), entries.end(), name);
  }
  std::string path_of(const std::string& name) const { return path + "/" + name; }
};

struct CaseKind {
  /// For the message that no case was found.
  std::string_view description;
  /// Whether the entry `file` is the one that stands for a case.
  bool (*recognizes)(const Folder& folder, const std::string& file);
  /// Any exception fails the case.
  Verdict (*judge)(const Folder& folder, const std::string& file, const TestSettings& settings);
  /// Whether a folder can hold several cases, which are then named after their files.
  bool shares_folder = false;
};

/// A folder with desc.json.
extern const CaseKind kTosaCase;

/// A folder with model.tflite, its inputs, and each oracle's outputs in a folder of its name.
extern const CaseKind kOracleCase;

/// A .tflite file with CSV files of its inputs and golden outputs beside it.
extern const CaseKind kGoldenCase;

/// A folder with model.mlir or model.mlirbc, its inputs and its expected outputs.
extern const CaseKind kMlirCase;

/// A folder with test_data.h.
extern const CaseKind kCmsisCase;

/// An output of a .tflite model. Floats have the tolerance that its oracles need among themselves.
Mismatch compare_tflite_output(const Tensor& result, const TensorView& expected,
                               const TestSettings& settings);

}  // namespace assay::cases
