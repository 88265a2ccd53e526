#include "layers.h"

#include <dlfcn.h>

#include <memory>

#include "assay/cmsis_nn/Include/arm_nnfunctions.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/parse.h"
#include "formats/tflite/lower.h"
#include "formats/tflite/parse.h"

namespace assay::benchmarks {
namespace {

namespace tflite = formats::tflite;

int32_t narrow(int64_t value) { return static_cast<int32_t>(value); }

cmsis_nn_dims dims_of(const Shape& shape) {
  return {narrow(shape.at(0)), narrow(shape.at(1)), narrow(shape.at(2)), narrow(shape.at(3))};
}

// What a layer's arguments point to.
struct Operands {
  Operands(const tflite::Subgraph& file, const tflite::OperatorEntry& op, Tensor values,
           const Shape& result)
      : op(op),
        filter(file.tensors[op.inputs[1]]),
        bias(op.inputs.size() > 2 && op.inputs[2] != tflite::kAbsent
                 ? file.tensors[op.inputs[2]].data
                 : Bytes()),
        input(std::move(values)),
        output(DType::kInt8, result),
        input_offset(-narrow(file.tensors[op.inputs[0]].quantization.zero_points.at(0))),
        output_offset(narrow(file.tensors[op.outputs[0]].quantization.zero_points.at(0))) {
    if (input.dtype() != DType::kInt8 || filter.dtype != DType::kInt8) {
      fail<UnsupportedError>("only int8 layers are timed");
    }
    for (int64_t channel = 0; channel < result.back(); ++channel) {
      const tflite::Multiplier& multiplier =
          op.stated.multipliers[channel % op.stated.multipliers.size()];
      multipliers.push_back(multiplier.fraction);
      shifts.push_back(multiplier.exponent);
    }
    const tflite::Range range = op.stated.output_range.value_or(tflite::Range{INT8_MIN, INT8_MAX});
    activation = {narrow(range.lowest), narrow(range.highest)};
  }

  cmsis_nn_tile option(const char* width, const char* height) const {
    return {narrow(op.options.integer(width)), narrow(op.options.integer(height))};
  }
  cmsis_nn_tile stride() const { return option("stride_w", "stride_h"); }
  cmsis_nn_tile dilation() const { return option("dilation_w_factor", "dilation_h_factor"); }
  cmsis_nn_tile padding() const {
    return {narrow(op.stated.padding.value()[1]), narrow(op.stated.padding.value()[0])};
  }

  tflite::OperatorEntry op;
  tflite::Tensor filter;
  Bytes bias;
  Tensor input;
  Tensor output;
  int32_t input_offset;
  int32_t output_offset;
  cmsis_nn_activation activation{};
  std::vector<int32_t> multipliers;
  std::vector<int32_t> shifts;
  std::vector<std::byte> scratch;
};

struct Dimensions {
  cmsis_nn_dims input, filter, output;
};

template <class Function, class Params, class Scaling>
std::function<void()> call_of(Function* function, const std::shared_ptr<Operands>& operands,
                              const Params& params, const Scaling& scaling,
                              const Dimensions& dims) {
  const cmsis_nn_context context = {operands->scratch.data(),
                                    narrow(std::ssize(operands->scratch))};
  const cmsis_nn_dims bias_dims = {1, 1, 1, dims.output.c};
  const auto* input = reinterpret_cast<const int8_t*>(operands->input.bytes().data());
  auto* output = reinterpret_cast<int8_t*>(operands->output.bytes().data());
  return [=] {
    const arm_cmsis_nn_status status =
        function(&context, &params, &scaling, &dims.input, input, &dims.filter,
                 operands->filter.data.as<int8_t>().data(), &bias_dims,
                 operands->bias.as<int32_t>().data(), &dims.output, output);
    if (status != ARM_CMSIS_NN_SUCCESS)
      fail<Error>("{} gave the status {}", operands->op.name, int{status});
  };
}

#define ASSAY_FUNCTION(name) reinterpret_cast<decltype(&(name))>(library.function(#name))

std::function<void()> call_of(const Library& library, const std::shared_ptr<Operands>& operands) {
  Operands& layer = *operands;
  if (layer.op.name == "FULLY_CONNECTED") {
    const int32_t channels = narrow(layer.filter.shape[0]), depth = narrow(layer.filter.shape[1]);
    const int32_t rows = narrow(layer.input.size() / depth);
    const cmsis_nn_quant_params scaling = {layer.multipliers.data(), layer.shifts.data(),
                                           layer.op.stated.multipliers.size() > 1 ? 1 : 0};
    return call_of(ASSAY_FUNCTION(arm_fully_connected_wrapper_s8), operands,
                   cmsis_nn_fc_params{layer.input_offset, 0, layer.output_offset, layer.activation},
                   scaling, {{rows, 1, 1, depth}, {depth, 1, 1, channels}, {rows, 1, 1, channels}});
  }
  const Dimensions dims = {dims_of(layer.input.shape()), dims_of(layer.filter.shape),
                           dims_of(layer.output.shape())};
  const auto with_scratch = [&](auto* function, auto* size, const auto& params) {
    layer.scratch.resize(size(&params, &dims.input, &dims.filter, &dims.output));
    return call_of(function, operands, params,
                   cmsis_nn_per_channel_quant_params{layer.multipliers.data(), layer.shifts.data()},
                   dims);
  };
  if (layer.op.name == "CONV_2D") {
    return with_scratch(
        ASSAY_FUNCTION(arm_convolve_wrapper_s8),
        ASSAY_FUNCTION(arm_convolve_wrapper_s8_get_buffer_size),
        cmsis_nn_conv_params{layer.input_offset, layer.output_offset, layer.stride(),
                             layer.padding(), layer.dilation(), layer.activation});
  }
  return with_scratch(
      ASSAY_FUNCTION(arm_depthwise_conv_wrapper_s8),
      ASSAY_FUNCTION(arm_depthwise_conv_wrapper_s8_get_buffer_size),
      cmsis_nn_dw_conv_params{layer.input_offset, layer.output_offset, dims.output.c / dims.input.c,
                              layer.stride(), layer.padding(), layer.dilation(), layer.activation});
}

}  // namespace

Library::Library(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) fail<FileError>("{}", dlerror());
}

void* Library::function(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) fail<FileError>("{}", dlerror());
  return address;
}

std::vector<LayerCall> layer_calls(const Library& library, const std::string& path,
                                   const Model& model, std::span<const TensorView> inputs) {
  const tflite::Model file = tflite::parse(read_file(path, Limits().file_bytes));
  Session session = model.session();
  const auto tensor = [&](int index) {
    if (index == model.inputs()[0].index) return Tensor(inputs[0]);
    return session.run(inputs, std::array{index})[0];
  };
  std::vector<LayerCall> calls;
  for (const graph::Layer& layer : tflite::lower(file, {}).layers) {
    if (!lists("CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED", layer.op)) continue;
    const auto& op = std::any_cast<const tflite::OperatorEntry&>(layer.details);
    const Tensor expected = tensor(op.outputs[0]);
    const auto operands =
        std::make_shared<Operands>(file.subgraphs[0], op, tensor(op.inputs[0]), expected.shape());
    calls.push_back({layer.index, call_of(library, operands)});
    calls.back().run();
    if (operands->output != expected)
      fail<Error>("{}: layer {} gives other values", path, layer.index);
  }
  return calls;
}

}  // namespace assay::benchmarks
