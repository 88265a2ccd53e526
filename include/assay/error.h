// Everything that Assay throws is an assay::Error.
#pragma once

#include <stdexcept>

#pragma GCC visibility push(default)
namespace assay {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The graph breaks a rule: an ERROR_IF of TOSA, or its like in another format.
class GraphError : public Error {
 public:
  using Error::Error;
};

/// A REQUIRE or a level check failed, so the specification defines no result.
class UnpredictableError : public Error {
 public:
  using Error::Error;
};

/// The graph may be valid, but it needs an operator or a feature that Assay lacks.
class UnsupportedError : public Error {
 public:
  using Error::Error;
};

/// A file is missing, damaged or of a foreign format, or cannot be written.
class FileError : public Error {
 public:
  using Error::Error;
};

/// An argument or an input tensor does not fit the model.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The work exceeds one of the adjustable Limits.
class LimitError : public Error {
 public:
  using Error::Error;
};

}  // namespace assay
#pragma GCC visibility pop
