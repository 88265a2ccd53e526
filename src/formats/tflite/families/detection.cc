#include "formats/tflite/builtins.h"
#include "formats/tflite/scaling.h"
#include "formats/tflite/schema.h"

namespace assay::formats::tflite {
namespace {

void lower_detection(LayerLowering& layer) {
  graph::Node node{Op::kDetectionPostprocess};
  for (const auto& key : {attr::kMaxDetections, attr::kMaxClassesPerDetection, attr::kNumClasses}) {
    node.attributes.set(key, layer.option(key.name));
  }
  node.attributes.set(attr::kUseRegularNms, layer.option("use_regular_nms"));
  node.attributes.set(attr::kDetectionsPerClass, layer.option("detections_per_class", 100));
  for (const auto& key : {attr::kNmsScoreThreshold, attr::kNmsIouThreshold, attr::kYScale,
                          attr::kXScale, attr::kHScale, attr::kWScale}) {
    node.attributes.set(key, double{layer.real_option(key.name)});
  }
  if (layer.option("max_classes_per_detection") > 1 && layer.option("use_regular_nms") == 0) {
    layer.refused_by(Oracle::kTflm, "several classes in a detection");
  }
  for (size_t i = 0; i < 3; ++i) node.inputs.push_back(dequantize(layer.input(i)).id());
  for (size_t i = 0; i < 4; ++i) node.outputs.push_back(layer.builder().result(DType::kFloat32));
  layer.builder().add(node);
  for (size_t i = 0; i < 4; ++i) layer.set_output({layer.builder(), node.outputs[i]}, i);
}

}  // namespace

std::vector<Builtin> detection_builtins() { return {{kDetectionPostProcess, lower_detection}}; }

}  // namespace assay::formats::tflite
