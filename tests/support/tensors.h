// Small tensors written as lists, and errors as their messages.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "assay/error.h"
#include "assay/tensor.h"
#include "graph/elements.h"

namespace assay::testing {

using Values = std::vector<double>;

/// Of shape [n] unless another is given.
inline Tensor tensor_of(DType dtype, const Values& values, const Shape& shape = {}) {
  Tensor tensor(dtype, shape.empty() ? Shape{std::ssize(values)} : shape);
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    if (is_float(dtype)) {
      graph::store_real(dtype, tensor.bytes().data(), i, values[i]);
    } else {
      graph::store_integer(dtype, tensor.bytes().data(), i, static_cast<int64_t>(values[i]));
    }
  }
  return tensor;
}

inline Values values_of(const Tensor& tensor) {
  Values values(tensor.size());
  for (int64_t i = 0; i < tensor.size(); ++i) {
    values[i] = graph::load_real(tensor.dtype(), tensor.bytes().data(), i);
  }
  return values;
}

/// Whether `work` throws an `Exception` whose message holds `words`.
template <class Exception, class Work>
::testing::AssertionResult throws(const std::string& words, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    const bool right = dynamic_cast<const Exception*>(&error) != nullptr &&
                       std::string(error.what()).find(words) != std::string::npos;
    return ::testing::AssertionResult(right) << "it threw: " << error.what();
  }
  return ::testing::AssertionFailure() << "it did not throw";
}

}  // namespace assay::testing
