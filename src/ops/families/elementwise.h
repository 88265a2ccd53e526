// The checks and loops that element-wise operators share.
#pragma once

#include <type_traits>

#include "ops/families/broadcast.h"

namespace assay::ops {

inline void check_unary(Check& check) { check.infer(check.input(0).shape()); }

template <class Number, class Function>
void map(const Call& call, const Function& function) {
  const Operand &input = call.input(0), &output = call.output();
  for (int64_t i = 0; i < output.size(); ++i) {
    output.set(i, static_cast<Number>(function(input.get<Number>(i))));
  }
}

inline void map_real(const Call& call, double (*function)(double)) { map<double>(call, function); }

inline void check_binary(Check& check) {
  check.infer(broadcast_shapes(check, check.input(0).shape(), check.input(1).shape()));
}

template <class Number, class Function>
void zip(const Call& call, const Function& function) {
  const Operand &a = call.input(0), &b = call.input(1), &output = call.output();
  for (int64_t i = 0; i < output.size(); ++i) {
    const auto result = function(a.get<Number>(broadcast_offset(output, a, i)),
                                 b.get<Number>(broadcast_offset(output, b, i)));
    if constexpr (std::is_floating_point_v<decltype(result)>) {
      output.set(i, result);
    } else {
      output.set(i, static_cast<int64_t>(result));
    }
  }
}

}  // namespace assay::ops
