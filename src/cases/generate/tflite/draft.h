// What the samplers of .tflite layers build with. Each file beside this one has those of the family
// of the same name in formats/tflite/families.
#pragma once

#include <vector>

#include "cases/generate/draft.h"
#include "formats/tflite/model.h"

namespace assay::cases::tflite {

using formats::Fields;
using formats::tflite::kAbsent;

struct Encoding {
  DType dtype = DType::kFloat32;
  Quantization quantization;

  bool is_quantized() const { return !quantization.scales.empty(); }
  double scale() const { return is_quantized() ? quantization.scales[0] : 1; }
  int64_t zero() const { return is_quantized() ? quantization.zero_points[0] : 0; }
  /// Its whole range, but integers that are not quantized stay far from overflowing.
  Domain domain() const;
};

Encoding fixed(DType dtype, double scale, int64_t zero_point = 0);

/// 127 for 8 bits, and 32767 for 16.
double half_range(DType dtype);

class Draft : public cases::Draft {
 public:
  Draft(Draws& draws, const Bounds& bounds, Format format);

  formats::tflite::Model& model() { return std::get<formats::tflite::Model>(specimen_.model); }
  formats::tflite::Tensor& tensor(int index) { return model().subgraphs[0].tensors[index]; }
  DType dtype(int index) { return tensor(index).dtype; }
  Encoding encoding(int index) { return {dtype(index), tensor(index).quantization}; }
  /// For a layer's result, these run the model so far.
  Shape shape(int index);
  Tensor values(int index);
  /// In steps of its scale.
  Spread spread(int index);
  /// The real size of its larger values.
  double magnitude(int index);

  /// One near `wanted`.
  double scale_near(const std::string& name, double wanted);
  /// For reals of a few units, if the type is one that is quantized.
  Encoding any_encoding(const std::string& name, DType dtype);
  /// For results of about this size. At times it is finer, so that some saturate, or coarser.
  Encoding fitted(DType dtype, double magnitude);
  /// How far a scale lies from the one that fits, as a power of two.
  double gain();

  int input(const std::string& name, const Encoding& encoding, const Shape& shape,
            const std::optional<Domain>& domain = {});
  int constant(const std::string& name, const Encoding& encoding, const Shape& shape,
               const std::optional<Domain>& domain = {});
  int constant(const std::string& name, const Encoding& encoding, const TensorView& values);
  /// Sizes, axes or padding, in a list unless `shape` is given.
  int integers(const Shape& values, const std::optional<Shape>& shape = {});
  int state(const std::string& name, const Encoding& encoding, const Shape& shape);
  /// A tensor for a layer to write.
  int result(const Encoding& encoding, const Shape& shape = {});

  /// Adds the layer `op`, or another, and returns its first result.
  int apply(std::vector<int> inputs, const Encoding& output, Fields options = {}, int results = 1);
  int add(formats::tflite::OperatorEntry entry);
  /// The value of the option "fused_activation_function".
  int64_t activation();

  /// The results of the last layer are the outputs.
  Specimen finish();
  /// Throws unless the graph so far has a result.
  void check(int last) { values(last); }

 private:
  int declare(const std::string& name, const Encoding& encoding, const Shape& shape);

  /// The last result that was asked for.
  std::optional<std::pair<int, Tensor>> latest_;
};

/// The ways in which a case of one layer starts.
int any_tensor(Draft& d);
int images(Draft& d);
/// One whose second operand is then drawn by `partner`.
int first_operand(Draft& d);
/// An operand that broadcasts with `x`. In a graph it is an earlier result, or else a constant.
int partner(Draft& d, int x, const Encoding& encoding, const std::optional<Domain>& domain = {});

using Sampler = cases::Sampler<Draft>;

std::vector<Sampler> activation_samplers();
std::vector<Sampler> arithmetic_samplers();
std::vector<Sampler> control_flow_samplers();
std::vector<Sampler> layout_samplers();
std::vector<Sampler> product_samplers();
std::vector<Sampler> recurrent_samplers();
std::vector<Sampler> reduction_samplers();
std::vector<Sampler> slicing_samplers();

/// The options of a window on images, and how many of its taps meet an input at most.
struct Sliding {
  Fields options;
  int64_t height = 1;
  int64_t width = 1;
  int64_t taps = 1;
  /// Of the output.
  int64_t pixels = 1;
};

Sliding slide(Draft& d, const Shape& images, bool dilates);

}  // namespace assay::cases::tflite
