// Subgraphs, resource variables, and the one custom operator. Most need other layers around them.
#include "cases/generate/tflite/draft.h"
#include "formats/tflite/schema.h"

namespace assay::cases::tflite {
namespace {

using enum DType;
using formats::tflite::Subgraph;
using FileTensor = formats::tflite::Tensor;

FileTensor like(Draft& d, int x, const std::string& name) {
  return {name, d.dtype(x), d.shape(x), d.encoding(x).quantization};
}

FileTensor counter(const std::string& name, std::optional<int32_t> value = {}) {
  return {name, kInt32, {1}, {}, value ? Bytes::owning(std::vector{*value}) : Bytes()};
}

int64_t add_subgraph(Draft& d, Subgraph subgraph) {
  d.model().subgraphs.push_back(std::move(subgraph));
  return std::ssize(d.model().subgraphs) - 1;
}

int64_t branch(Draft& d, int x, const std::string& op) {
  return add_subgraph(d, {op,
                          {like(d, x, "a"), like(d, x, "b"), like(d, x, "result")},
                          {{op, {0, 1}, {2}}},
                          {0, 1},
                          {2}});
}

int conditional(Draft& d, int x) {
  const int y = d.input("second input", d.encoding(x), d.shape(x));
  const Fields options = {{"then_subgraph_index", branch(d, x, "ADD")},
                          {"else_subgraph_index", branch(d, x, "MAXIMUM")}};
  return d.apply({d.input("condition", {kBool}, {1}), x, y}, d.encoding(x), options);
}

// It doubles a tensor until a counter reaches 3.
int loop(Draft& d, int x) {
  const int count = d.input("counter", {kInt32}, {1}, Domain{0, 4});
  const Subgraph condition{
      "condition",
      {counter("i"), like(d, x, "x"), counter("end", 3), {"goes on", kBool, {1}}},
      {{"LESS", {0, 2}, {3}}},
      {0, 1},
      {3}};
  const Subgraph body{
      "body",
      {counter("i"), like(d, x, "x"), counter("one", 1), counter("next i"), like(d, x, "next x")},
      {{"ADD", {0, 2}, {3}}, {"ADD", {1, 1}, {4}}},
      {0, 1},
      {3, 4}};
  return d.add({"WHILE",
                {count, x},
                {d.result({kInt32}), d.result(d.encoding(x))},
                {{"cond_subgraph_index", add_subgraph(d, condition)},
                 {"body_subgraph_index", add_subgraph(d, body)}}});
}

int stateful_tensor(Draft& d) {
  d.has_state();
  return any_tensor(d);
}

// A variable that keeps the largest input so far, from a first value.
int variable(Draft& d, int x) {
  const Fields name = {{"container", std::string()}, {"shared_name", std::string("largest")}};
  FileTensor first = like(d, x, "first");
  const Domain domain = d.encoding(x).domain();
  d.charge_bytes(first.dtype, first.shape);
  first.data = Bytes::copy_of(
      draw_values(d.draws(), "first value", first.dtype, first.shape, domain).bytes());
  const Subgraph initializer{"initializer",
                             {{.name = "handle", .is_resource = true}, first},
                             {{"VAR_HANDLE", {}, {0}, name}, {"ASSIGN_VARIABLE", {0, 1}}}};
  d.add({"CALL_ONCE", {}, {}, {{"init_subgraph_index", add_subgraph(d, initializer)}}});
  const int handle = d.add({"VAR_HANDLE", {}, {d.result({})}, name});
  d.tensor(handle).is_resource = true;
  const int old = d.add({"READ_VARIABLE", {handle}, {d.result(d.encoding(x), first.shape)}});
  const int largest = d.add({"MAXIMUM", {old, x}, {d.result(d.encoding(x))}});
  d.add({"ASSIGN_VARIABLE", {handle, largest}});
  return d.add({"READ_VARIABLE", {handle}, {d.result(d.encoding(x), first.shape)}});
}

int box_encodings(Draft& d) {
  return d.input("input", {kFloat32}, {1, d.draws().between("boxes", 1, 24), 4}, Domain::within(1));
}

int detection(Draft& d, int x) {
  const int64_t boxes = d.shape(x)[1], classes = d.draws().between("classes", 1, 4);
  const int64_t most = d.draws().between("max_detections", 1, std::min<int64_t>(boxes, 4));
  const int scores = d.input("scores", {kFloat32}, {1, boxes, classes + 1}, Domain{0.25, 1});
  const int anchors = d.constant("anchors", {kFloat32}, {boxes, 4}, Domain{0.125, 1});
  formats::tflite::OperatorEntry entry{std::string(d.op), {x, scores, anchors}};
  for (int i = 0; i < 4; ++i) entry.outputs.push_back(d.result({kFloat32}));
  entry.options = {{"max_detections", most},
                   {"max_classes_per_detection", int64_t{1}},
                   {"detections_per_class", most},
                   {"num_classes", classes},
                   {"use_regular_nms", int64_t{d.draws().flag("fast NMS|regular NMS")}},
                   {"nms_score_threshold", 0.125},
                   {"nms_iou_threshold", 0.6},
                   {"y_scale", 10.0},
                   {"x_scale", 10.0},
                   {"h_scale", 5.0},
                   {"w_scale", 5.0}};
  entry.is_custom = true;
  const int first = d.add(std::move(entry));
  // TFLite Micro does not write the rows that have no detection.
  const Tensor found = d.values(first + 3);
  for (const float count : found.values<float>())
    expect_fit(count == static_cast<float>(most), "it finds too few boxes");
  return first;
}

}  // namespace

std::vector<Sampler> control_flow_samplers() {
  constexpr std::string_view kTypes = "int8 int16 int32 float32";
  return {{"IF", kTypes, any_tensor, conditional},
          {"WHILE", kTypes, any_tensor, loop},
          {"CALL_ONCE", "float32", stateful_tensor, variable},
          {"VAR_HANDLE", "float32", stateful_tensor, variable},
          {"READ_VARIABLE", kTypes, stateful_tensor, variable},
          {"ASSIGN_VARIABLE", kTypes, stateful_tensor, variable},
          {formats::tflite::kDetectionPostProcess, "float32", box_encodings, detection}};
}

}  // namespace assay::cases::tflite
