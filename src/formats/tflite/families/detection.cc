#include "formats/tflite/builtins.h"
#include "formats/tflite/scaling.h"
#include "formats/tflite/schema.h"

namespace assay::formats::tflite {
namespace {

void lower_detection(Layer& layer) {
  graph::Node node{"DETECTION_POSTPROCESS"};
  for (const char* name :
       {"max_detections", "max_classes_per_detection", "num_classes", "use_regular_nms"}) {
    node.attributes.set(name, layer.option(name));
  }
  node.attributes.set("detections_per_class", layer.option("detections_per_class", 100));
  for (const char* name :
       {"nms_score_threshold", "nms_iou_threshold", "y_scale", "x_scale", "h_scale", "w_scale"}) {
    node.attributes.set(name, double{layer.real_option(name)});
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
