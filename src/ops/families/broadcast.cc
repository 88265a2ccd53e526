#include "ops/families/broadcast.h"

namespace assay::ops {

Shape broadcast_shapes(const Check& check, const Shape& a, const Shape& b) {
  const auto refuse = [&](std::string_view rule) {
    check.error_if(true, "{} to broadcast, but the shapes are {} and {}", rule, graph::to_string(a),
                   graph::to_string(b));
  };
  if (a.size() != b.size()) refuse("the ranks must be equal");
  Shape shape = a;
  for (size_t axis = 0; axis < a.size(); ++axis) {
    if (a[axis] == 1) shape[axis] = b[axis];
    if (b[axis] != 1 && b[axis] != shape[axis]) refuse("dimensions must be equal or 1");
  }
  return shape;
}

}  // namespace assay::ops
