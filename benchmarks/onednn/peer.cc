#include "peer.h"

#include "base/fail.h"
#include "ops/families/rescale.h"

namespace assay::benchmarks {
namespace {

namespace benchdnn = formats::benchdnn;
using Description = dnnl::memory::desc;
using Dims = dnnl::memory::dims;
using Type = dnnl::memory::data_type;

constexpr auto kDirect = dnnl::algorithm::convolution_direct;

Dims strides_of(const Shape& shape) {
  Dims strides(shape.size(), 1);
  for (size_t i = shape.size() - 1; i > 0; --i) strides[i - 1] = strides[i] * shape[i];
  return strides;
}

// A channels-last tensor in oneDNN's order of axes. `groups` splits the first, unless it is 0.
Description channels_last(Shape shape, Type type, int64_t groups = 0) {
  if (groups != 0) {
    shape[0] /= groups;
    shape.insert(shape.begin(), groups);
  }
  Dims strides = strides_of(shape);
  const int channel = groups != 0 ? 2 : 1;
  std::rotate(shape.begin() + channel, shape.end() - 1, shape.end());
  std::rotate(strides.begin() + channel, strides.end() - 1, strides.end());
  return {shape, type, strides};
}

Description any(const Description& plain) {
  if (plain.is_zero()) return plain;
  return {plain.get_dims(), plain.get_data_type(), dnnl::memory::format_tag::any};
}

Description vector_of(int64_t count, Type type) {
  return {{count}, type, dnnl::memory::format_tag::a};
}

dnnl::primitive_attr attributes_for(Type type, int scale_mask) {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  if (type == Type::s8) attributes.set_scales_mask(DNNL_ARG_WEIGHTS, scale_mask);
  return attributes;
}

struct Convolution {
  Convolution(const benchdnn::Descriptor& sizes, const benchdnn::Settings& settings, Type type)
      : source(channels_last(sizes.source_shape(), type)),
        weights(channels_last(sizes.weight_shape(), type, sizes.groups > 1 ? sizes.groups : 0)),
        destination(channels_last(sizes.destination_shape(), type)) {
    if (settings.bias_type()) {
      bias = vector_of(sizes.output_channels, Type::f32);
    }
    for (const benchdnn::Axis& axis : sizes.axes) {
      strides.push_back(axis.stride);
      gaps.push_back(axis.gap);
      before.push_back(axis.padding);
      after.push_back(axis.padding_after());
    }
    attributes = attributes_for(type, sizes.groups > 1 ? 3 : 1);
  }

  dnnl::convolution_forward::primitive_desc forward(const dnnl::engine& engine) const {
    return {engine,
            dnnl::prop_kind::forward_training,
            kDirect,
            any(source),
            any(weights),
            any(bias),
            any(destination),
            strides,
            gaps,
            before,
            after,
            attributes};
  }
  dnnl::deconvolution_forward::primitive_desc transposed(const dnnl::engine& engine) const {
    return {engine,
            dnnl::prop_kind::forward_inference,
            dnnl::algorithm::deconvolution_direct,
            any(source),
            any(weights),
            any(bias),
            any(destination),
            strides,
            gaps,
            before,
            after,
            attributes};
  }
  dnnl::convolution_backward_data::primitive_desc backward_data(const dnnl::engine& engine) const {
    return {engine, kDirect, any(source), any(weights),    any(destination), strides,
            gaps,   before,  after,       forward(engine), attributes};
  }
  dnnl::convolution_backward_weights::primitive_desc backward_weights(
      const dnnl::engine& engine) const {
    return {engine,  kDirect, any(source), any(weights), any(bias),       any(destination),
            strides, gaps,    before,      after,        forward(engine), attributes};
  }

  Description source, weights, destination, bias;
  Dims strides, gaps, before, after;
  dnnl::primitive_attr attributes;
};

void expect_supported(const benchdnn::Settings& settings) {
  const DType dtype = settings.source_type;
  const bool is_f32 = dtype == DType::kFloat32 && settings.scales == benchdnn::kUnitScales;
  const bool is_s8 = dtype == DType::kInt8 && settings.scales.weights.per_channel;
  if (!(is_f32 || is_s8) || settings.weight_type != dtype || settings.destination_type != dtype ||
      settings.zero_points != benchdnn::Parameters{} || !settings.post_ops.empty() ||
      !settings.source_tag.is_any() || !settings.weight_tag.is_any() ||
      !settings.destination_tag.is_any()) {
    fail<UnsupportedError>("only plain --dt=f32 and --dt=s8 --attr-scales=wei:per_oc are compared");
  }
}

// The node that multiplies. Its second input is the weights, and a convolution's third the bias.
const graph::Node& product_of(const graph::Graph& graph) {
  return *std::ranges::find_if(graph.main().nodes,
                               [](const graph::Node& node) { return node.op != Op::kReshape; });
}

const void* constant_of(const tools::Workload& workload, size_t input) {
  return workload.graph.values[product_of(workload.graph).inputs[input]].data.data();
}

std::vector<float> real_scales(const graph::Graph& graph) {
  const graph::Node& node = *std::ranges::find(graph.main().nodes, Op::kRescale, &graph::Node::op);
  const ops::RescaleSpec rescale = ops::constant_rescale(graph, node).value();
  std::vector<float> scales;
  scales.reserve(rescale.scales.size());
  for (const Scale scale : rescale.scales) {
    scales.push_back(std::ldexp(static_cast<float>(scale.multiplier), -scale.shift));
  }
  return scales;
}

// Assay adds an integer bias before it scales the sums, and oneDNN a real one afterwards.
std::vector<float> real_bias(const tools::Workload& workload) {
  const graph::Value& bias = workload.graph.values[product_of(workload.graph).inputs[2]];
  const std::span<const float> reals = bias.data.as<float>();
  if (is_float(bias.type.dtype)) return {reals.begin(), reals.end()};
  std::vector<float> scaled = real_scales(workload.graph);
  for (size_t i = 0; i < scaled.size(); ++i)
    scaled[i] *= static_cast<float>(bias.data.as<int32_t>()[i]);
  return scaled;
}

}  // namespace

Peer::Peer(const benchdnn::Problem& problem, const tools::Workload& workload)
    : dtype_(problem.settings->source_type) {
  expect_supported(*problem.settings);
  problem.with_sizes([&](const auto& sizes) { set_up(sizes, *problem.settings, workload); });
  if (dtype_ != DType::kInt8) return;
  const std::vector<float> scales = real_scales(workload.graph);
  const dnnl::memory& memory =
      memories_.emplace_back(vector_of(std::ssize(scales), Type::f32), engine_);
  std::copy(scales.begin(), scales.end(), static_cast<float*>(memory.get_data_handle()));
  arguments_.push_back({DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS, memory.get()});
}

void Peer::set_up(const benchdnn::Matrices& sizes, const benchdnn::Settings& settings,
                  const tools::Workload& workload) {
  if (settings.bias_type()) fail<UnsupportedError>("matrix products are compared without a bias");
  const Type type = dtype_ == DType::kInt8 ? Type::s8 : Type::f32;
  const Shape shape = sizes.destination_shape();
  const Description source(sizes.source, type, strides_of(sizes.source)),
      destination(shape, type, strides_of(shape));
  Dims weight_strides = strides_of(sizes.weights);
  if (product_of(workload.graph).op != Op::kMatmul) {  // A convolution has a row for each column.
    weight_strides.end()[-2] = 1;
    weight_strides.back() = sizes.source.back();
  }
  const Description weights(sizes.weights, type, weight_strides);
  create(dnnl::matmul::primitive_desc(engine_, any(source), any(weights), any(destination),
                                      attributes_for(type, 1 << (shape.size() - 1))));
  bind_input(DNNL_ARG_SRC, source, workload.inputs[0].bytes().data());
  bind_input(DNNL_ARG_WEIGHTS, weights, constant_of(workload, 1));
  outputs_.push_back({bind(DNNL_ARG_DST), destination, shape});
}

void Peer::set_up(const benchdnn::Descriptor& shapes, const benchdnn::Settings& settings,
                  const tools::Workload& workload) {
  if (shapes.is_transposed && settings.direction != benchdnn::Direction::kForward) {
    fail<UnsupportedError>("deconvolutions are compared only going forward");
  }
  const Convolution plain(shapes, settings, dtype_ == DType::kInt8 ? Type::s8 : Type::f32);
  const auto input = [&](size_t index) { return workload.inputs[index].bytes().data(); };
  const auto constant = [&](size_t index) { return constant_of(workload, index); };
  switch (settings.direction) {
    case benchdnn::Direction::kForward:
      shapes.is_transposed ? create(plain.transposed(engine_)) : create(plain.forward(engine_));
      bind_input(DNNL_ARG_SRC, plain.source, input(0));
      bind_input(DNNL_ARG_WEIGHTS, plain.weights, constant(1));
      if (!plain.bias.is_zero()) bind_input(DNNL_ARG_BIAS, plain.bias, real_bias(workload).data());
      outputs_.push_back({bind(DNNL_ARG_DST), plain.destination, shapes.destination_shape()});
      break;
    case benchdnn::Direction::kBackwardData:
      create(plain.backward_data(engine_));
      bind_input(DNNL_ARG_DIFF_DST, plain.destination, input(0));
      bind_input(DNNL_ARG_WEIGHTS, plain.weights, constant(1));
      outputs_.push_back({bind(DNNL_ARG_DIFF_SRC), plain.source, shapes.source_shape()});
      break;
    case benchdnn::Direction::kBackwardWeights:
      create(plain.backward_weights(engine_));
      bind_input(DNNL_ARG_DIFF_DST, plain.destination, input(0));
      bind_input(DNNL_ARG_SRC, plain.source, input(1));
      outputs_.push_back({bind(DNNL_ARG_DIFF_WEIGHTS), plain.weights, shapes.weight_shape()});
      if (!plain.bias.is_zero()) {
        outputs_.push_back({bind(DNNL_ARG_DIFF_BIAS), plain.bias, {shapes.output_channels}});
      }
      break;
  }
}

void Peer::create(const dnnl::primitive_desc& description) {
  description_ = description;
  primitive_ = dnnl::primitive(description);
  kernel_ = description.impl_info_str();
  bind(DNNL_ARG_SCRATCHPAD);
}

dnnl::memory Peer::bind(int argument) {
  memories_.emplace_back(description_.query_md(dnnl::query::exec_arg_md, argument), engine_);
  arguments_.push_back({argument, memories_.back().get()});
  return memories_.back();
}

void Peer::bind_input(int argument, const Description& plain, const void* data) {
  dnnl::memory from(plain, engine_, const_cast<void*>(data));
  dnnl::memory to = bind(argument);
  dnnl::reorder(from, to).execute(stream_, from, to);
}

void Peer::run() {
  dnnl::error::wrap_c_api(
      dnnl_primitive_execute(primitive_.get(), stream_.get(), static_cast<int>(arguments_.size()),
                             arguments_.data()),
      "oneDNN could not run the problem");
}

std::vector<Tensor> Peer::outputs() {
  std::vector<Tensor> tensors;
  for (Output& output : outputs_) {
    dnnl::memory to(output.plain, engine_,
                    tensors.emplace_back(dtype_, output.shape).bytes().data());
    dnnl::reorder(output.memory, to).execute(stream_, output.memory, to);
  }
  return tensors;
}

}  // namespace assay::benchmarks
