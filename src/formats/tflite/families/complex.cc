// A complex64 tensor is held as the int64 with the same bits, so that any operator can move it.
#include <algorithm>

#include "formats/tflite/builtins.h"

namespace assay::formats::tflite {
namespace {

void lower_rfft(LayerLowering& layer) {
  expect_rank(layer.input(), 2, graph::kMaxRank);
  const Expr input = layer.input().value;
  const Shape size = layer.integers(1, 2);
  Shape shape = input.shape();
  const int64_t batch = graph::element_count({shape.begin(), shape.end() - 2});
  layer.check_size({batch, size[0], size[1]});
  const int64_t rows = std::min(size[0], input.dim(-2)), columns = std::min(size[1], input.dim(-1));
  const Expr images = input.reshape({batch, input.dim(-2), input.dim(-1)})
                          .slice({0, 0, 0}, {batch, rows, columns})
                          .pad({0, 0, 0, size[0] - rows, 0, size[1] - columns}, input.like(0));
  ops::Builder& builder = layer.builder();
  const Expr real(builder, builder.result(DType::kFloat32)),
      imaginary(builder, builder.result(DType::kFloat32));
  builder.add({Op::kRfft2d, {images.id()}, {real.id(), imaginary.id()}});
  shape.rbegin()[1] = size[0];
  shape.back() = size[1] / 2 + 1;
  layer.set_output(real.apply(Op::kComplex, {imaginary}, DType::kInt64).reshape(shape));
}

std::pair<Expr, Expr> parts_of(const LayerLowering& layer) {
  expect(layer.input().tensor().is_complex, "its input must be complex64");
  ops::Builder& builder = layer.builder();
  const Expr real(builder, builder.result(DType::kFloat32)),
      imaginary(builder, builder.result(DType::kFloat32));
  builder.add({Op::kComplexParts, {layer.input().value.id()}, {real.id(), imaginary.id()}});
  return {real, imaginary};
}

void lower_real(LayerLowering& layer) { layer.set_output(parts_of(layer).first); }
void lower_imag(LayerLowering& layer) { layer.set_output(parts_of(layer).second); }

void lower_magnitude(LayerLowering& layer) {
  const auto [real, imaginary] = parts_of(layer);
  layer.set_output(binary(Op::kHypot, real, imaginary));
}

}  // namespace

std::vector<Builtin> complex_builtins() {
  return {{"RFFT2D", lower_rfft, kAllTypes},
          {"REAL", lower_real, kAllTypes},
          {"IMAG", lower_imag, kAllTypes},
          {"COMPLEX_ABS", lower_magnitude, kAllTypes}};
}

}  // namespace assay::formats::tflite
