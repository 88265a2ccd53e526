#include "formats/tflite/encoding.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/text.h"
#include "graph/elements.h"

namespace assay::formats::tflite {

DType Encoding::dtype() const {
  return file_dtype() == DType::kInt4 ? DType::kInt8 : graph::as_signed(file_dtype());
}

bool Encoding::is_quantized() const {
  const std::vector<float>& scales = tensor_->quantization.scales;
  const bool has_scale = is_per_channel() || (!scales.empty() && scales[0] != 0);
  return has_scale && (dtype() == DType::kInt8 || dtype() == DType::kInt16);
}

float Encoding::scale() const {
  const float scale = scales(1)[0];
  // Converters give an all-zero constant that scale.
  if (scale == 0 && !tensor_->data)
    fail<GraphError>("tensor {} must have a positive scale, but has 0", quote(tensor_->name));
  return scale;
}

const std::vector<float>& Encoding::scales(int64_t channels) const {
  const std::vector<float>& scales = tensor_->quantization.scales;
  if (scales.empty()) {
    fail<GraphError>("tensor {} is {}, and must have a scale", quote(tensor_->name),
                     name_of(file_dtype()));
  }
  if (is_per_channel() && std::ssize(scales) != channels) {
    fail<GraphError>("tensor {} has {} scales, but {} or 1 are needed", quote(tensor_->name),
                     scales.size(), channels);
  }
  for (const float scale : scales) {
    if (!std::isfinite(scale) || scale < 0) {
      fail<GraphError>("tensor {} must have a positive scale, but has {}", quote(tensor_->name),
                       scale);
    }
  }
  return scales;
}

int64_t Encoding::zero_point(size_t channel) const {
  const std::vector<int64_t>& zero_points = tensor_->quantization.zero_points;
  if (is_float(dtype()) || dtype() == DType::kBool) return 0;
  const int64_t stated = channel < zero_points.size() ? zero_points[channel] : 0;
  const int64_t lowered_by = file_dtype() == DType::kUint8 ? 128 : 0;
  if (stated < range().lowest + lowered_by || stated > range().highest + lowered_by) {
    fail<GraphError>("tensor {} is {}, but has the zero point {}", quote(tensor_->name),
                     name_of(file_dtype()), stated);
  }
  return stated - lowered_by;
}

Range Encoding::range() const {
  return {graph::lowest_integer(dtype()), graph::highest_integer(dtype())};
}

int64_t Encoding::quantize(float real) const {
  const int64_t steps = std::llround(std::clamp(real / scale(), -1e10F, 1e10F));
  return std::clamp(steps + zero_point(), range().lowest, range().highest);
}

}  // namespace assay::formats::tflite
