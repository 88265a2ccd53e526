#include <algorithm>
#include <map>

#include "base/parse.h"
#include "cases/generate/cutting.h"

namespace assay::cases {
namespace {

namespace lite = formats::tflite;

class TfliteCutting : public Cutting {
 public:
  explicit TfliteCutting(const Cutting& cutting) : Cutting(cutting) {}

  lite::Model cut(const lite::Model& whole) {
    const lite::Subgraph& main = whole.subgraphs[0];
    const auto operators = std::span(main.operators).subspan(first_, end_ - first_);
    const bool has_state = std::ranges::any_of(operators, [](const lite::OperatorEntry& op) {
      return lists("SVDF UNIDIRECTIONAL_SEQUENCE_LSTM", op.name);
    });
    if (fresh_ && has_state && !result_.shows_steps && fresh_->steps_with_state > 0)
      result_.steps = fresh_->steps_with_state, result_.shows_steps = true;
    lite::Subgraph part{main.name};
    std::map<int, int> places;
    const auto declare = [&](int index, lite::Tensor tensor) {
      tensor.signature.clear();
      part.tensors.push_back(std::move(tensor));
      return places[index] = static_cast<int>(part.tensors.size()) - 1;
    };
    const auto take = [&](int index, const std::string& name) {
      const size_t inputs = result_.inputs.size();
      if (!places.contains(index)) declare(index, operand(main, index, name));
      if (result_.inputs.size() > inputs) part.inputs.push_back(places[index]);
      return places[index];
    };
    bool calls = false;
    for (int64_t layer = first_; layer < end_; ++layer) {
      lite::OperatorEntry op = main.operators[layer];
      for (size_t i = 0; i < op.inputs.size(); ++i) {
        int& index = op.inputs[i];
        if (index == lite::kAbsent) continue;
        expect_fit(!main.tensors[index].is_resource || places.contains(index),
                   "it needs a variable of other layers");
        index = take(index, role(layer, i));
      }
      for (int& index : op.outputs) index = declare(index, main.tensors[index]);
      for (int& index : op.intermediates) index = declare(index, main.tensors[index]);
      if (crops_)
        simplify_options(op, end_ - first_ > 1 ? fmt::format("layer {} ", layer - first_) : "");
      if (layer == first_ && op.name == "TRANSPOSE_CONV") resize_transposed(op, part);
      if (layer == first_) make_consistent(op, part);
      calls = calls || lists("IF WHILE CALL_ONCE", op.name);
      part.operators.push_back(std::move(op));
    }
    for (const int output : outputs()) part.outputs.push_back(take(output, "output"));
    lite::Model model{.version = whole.version};
    if (calls) model = whole;
    model.subgraphs[0] = std::move(part);
    return model;
  }

 private:
  void simplify_options(lite::OperatorEntry& op, const std::string& prefix) {
    const auto simplify = [&](std::string_view name, int64_t simplest) {
      if (op.options.find(name) == nullptr) return;
      op.options.set(name, draws_.kept(prefix + std::string(name), op.options.integer(name),
                                       simplest, Aspect::kAttribute));
    };
    for (const char* name : {"stride_h", "stride_w", "dilation_h_factor", "dilation_w_factor",
                             "filter_height", "filter_width"})
      simplify(name, 1);
    if (op.name != "UNIDIRECTIONAL_SEQUENCE_LSTM" && op.name != "SVDF")
      simplify("fused_activation_function", 0);
    if (op.options.find("padding") != nullptr && op.options.integer("padding") == 0)
      op.options.set("padding",
                     int64_t{draws_.kept_flag(prefix + "VALID|" + prefix + "SAME") ? 0 : 1});
  }

  // What a file states twice must still agree.
  static void make_consistent(lite::OperatorEntry& op, lite::Subgraph& part) {
    const auto shape = [&](size_t input) { return part.tensors[op.inputs[input]].shape; };
    if (op.name == "DEPTHWISE_CONV_2D" && shape(0).size() == 4 && shape(1).size() == 4)
      op.options.set("depth_multiplier", shape(1)[3] / shape(0)[3]);
    if (op.name == "RESHAPE" && op.inputs.size() > 1) op.options = {};
    const size_t bias = op.name == "TRANSPOSE_CONV" ? 3 : 2;
    if (!lists("CONV_2D DEPTHWISE_CONV_2D TRANSPOSE_CONV FULLY_CONNECTED", op.name) ||
        op.inputs.size() <= bias || op.inputs[bias] == lite::kAbsent)
      return;
    expect_fit(
        graph::element_count(shape(bias)) == shape(1)[op.name == "DEPTHWISE_CONV_2D" ? 3 : 0],
        "its bias does not fit");
  }

  // The output of a transposed convolution is given, and must be one that leads back to the input.
  static void resize_transposed(const lite::OperatorEntry& op, lite::Subgraph& part) {
    lite::Tensor& sizes = part.tensors[op.inputs[0]];
    const Shape &weights = part.tensors[op.inputs[1]].shape, &in = part.tensors[op.inputs[2]].shape;
    if (!sizes.data || sizes.dtype != DType::kInt32 || sizes.shape != Shape{4} || in.size() != 4)
      return;
    std::vector<int32_t> out(sizes.data.as<int32_t>().begin(), sizes.data.as<int32_t>().end());
    for (const int axis : {1, 2}) {
      const int64_t stride = op.options.integer(axis == 1 ? "stride_h" : "stride_w");
      const int64_t least =
          (in[axis] - 1) * stride + (op.options.integer("padding") == 0 ? 1 : weights[axis]);
      out[axis] = static_cast<int32_t>(std::clamp<int64_t>(out[axis], least, least + stride - 1));
    }
    out[0] = static_cast<int32_t>(in[0]), out[3] = static_cast<int32_t>(weights[0]);
    sizes.data = Bytes::owning(std::move(out));
  }

  lite::Tensor operand(const lite::Subgraph& main, int index, const std::string& name) {
    lite::Tensor tensor = main.tensors[index];
    tensor.signature.clear();
    if (const auto known = original_.known().find(index); known != original_.known().end())
      tensor.data = known->second;
    Quantization& quantization = tensor.quantization;
    const bool is_quantized = !quantization.scales.empty();
    if (tensor.is_variable) {
      tensor.shape = part_of(name, tensor.shape, false).size;
    } else if (!tensor.data) {
      tensor.shape = add_input(index, name, is_quantized && bits_of(tensor.dtype) <= 16,
                               is_quantized ? static_cast<double>(quantization.zero_points[0]) : 0);
    } else {
      const bool is_sizes =
          !is_quantized && !is_float(tensor.dtype) && graph::element_count(tensor.shape) <= 8;
      const Part part = is_sizes ? Part{Shape(tensor.shape.size()), tensor.shape}
                                 : part_of(name, tensor.shape, false);
      tensor.data = Bytes::copy_of(
          constant(name, {tensor.dtype, tensor.shape, tensor.data.data()}, part, is_sizes).bytes());
      const size_t axis = tensor.shape.size() == 1 ? 0 : quantization.axis;
      if (axis < tensor.shape.size() && std::ssize(quantization.scales) == tensor.shape[axis]) {
        const auto crop = [&](auto& list) {
          list = {list.begin() + part.start[axis],
                  list.begin() + part.start[axis] + part.size[axis]};
        };
        crop(quantization.scales), crop(quantization.zero_points);
      }
      tensor.shape = part.size;
    }
    return tensor;
  }
};

}  // namespace

Specimen cut(const Cutting& cutting, const lite::Model& whole) {
  TfliteCutting of_format(cutting);
  return of_format.finish(of_format.cut(whole));
}

}  // namespace assay::cases
