// The functions, variables and resources of MLIR modules, by their names.
#pragma once

#include <memory>

#include "assay/options.h"
#include "formats/mlir/ir.h"
#include "formats/tosa/document.h"

namespace assay::formats::mlir {

/// Whether a file is MLIR, as text or as bytecode.
bool is_mlir(const Bytes& file);

class Program {
 public:
  Program() = default;
  /// Of a log of passes, it takes the first dump.
  explicit Program(const Bytes& file);

  /// What a module defines replaces anything earlier of that name.
  void add(const std::shared_ptr<const Module>& module);

  /// Those that have a body, and are not private.
  std::vector<std::string> public_functions() const;
  /// `wanted`, or without it `main`, or else the only public function.
  std::string entry(std::string_view wanted) const;

  /// These throw if there is none.
  const Operation& function(std::string_view name) const;
  const Operation& variable(std::string_view name) const;
  const Bytes& resource(std::string_view key) const;

  /// The size of the files that it is from.
  size_t file_bytes() const { return file_bytes_; }

 private:
  using Symbols = std::map<std::string, std::shared_ptr<const Operation>, std::less<>>;

  void add(const std::shared_ptr<const Module>& module, const Region& region);

  Symbols functions_;
  Symbols variables_;
  std::map<std::string, Bytes, std::less<>> resources_;
  size_t file_bytes_ = 0;
};

/// The graph of one function, with all its calls inlined. The limits bound what constants that
/// have one value for all elements grow to.
tosa::Document to_document(const Program& program, std::string_view function, const Limits& limits);

/// The names of a function's arguments or results: "input_0" or "output_0" unless it has others.
std::vector<std::string> input_names(const Operation& function);
std::vector<std::string> output_names(const Operation& function);

}  // namespace assay::formats::mlir
