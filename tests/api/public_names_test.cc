// The released C++ and C APIs. This compiles only while each name keeps its type and its value.
// Add to it; never change a line.
#include <gtest/gtest.h>

#include <cstddef>
#include <type_traits>

#include "assay/assay.h"
#include "assay/assay.hpp"

namespace assay {
namespace {

// Picks the overload of exactly this type.
template <class Type>
void pin(std::type_identity_t<Type*> function) {
  EXPECT_NE(function, nullptr);
}

template <class Type, class Class>
void pin(std::type_identity_t<Type Class::*> member) {
  EXPECT_NE(member, nullptr);
}

template <class... Enumerators>
constexpr bool count_up(Enumerators... enumerators) {
  int next = 0;
  return ((static_cast<int>(enumerators) == next++) && ...);
}

template <class... Errors>
constexpr bool kAreErrors = (std::is_base_of_v<Error, Errors> && ...);

using Text = const std::string&;
using Infos = const std::vector<TensorInfo>&;
using Views = std::span<const TensorView>;
using Tensors = std::vector<Tensor>;

TEST(PublicNames, Enumerators) {
  using enum DType;
  static_assert(count_up(kBool, kInt4, kInt8, kInt16, kInt32, kInt48, kInt64, kUint8, kUint16,
                         kUint32, kUint64, kFloat16, kBFloat16, kFloat32, kFloat64, kFloat8E4M3,
                         kFloat8E5M2, kFloat8E8M0, kFloat6E2M3, kFloat6E3M2, kFloat4E2M1, kMxInt8,
                         kShape));
  static_assert(count_up(Engine::kFast, Engine::kReference));
  static_assert(count_up(Arithmetic::kTflm, Arithmetic::kLitert, Arithmetic::kSingleRounding,
                         Arithmetic::kCmsisNn, Arithmetic::kTflm202602));
  static_assert(count_up(Level::k8K, Level::kNone));
  static_assert(count_up(Floats::kRounded, Floats::kPrecise, Floats::kBounds));
  static_assert(kUnknownDimension == -1);

  std::string names;
  for (int dtype = 0; dtype <= static_cast<int>(kShape); ++dtype) {
    names += std::string(name_of(static_cast<DType>(dtype))) + " ";
  }
  EXPECT_EQ(names,
            "bool int4 int8 int16 int32 int48 int64 uint8 uint16 uint32 uint64 float16 bfloat16 "
            "float32 float64 float8_e4m3fn float8_e5m2 float8_e8m0fnu float6_e2m3fn float6_e3m2fn "
            "float4_e2m1fn mxint8 shape ");
}

TEST(PublicNames, Functions) {
  pin<std::string_view(DType)>(name_of);
  pin<std::optional<DType>(std::string_view)>(dtype_named);
  pin<size_t(DType)>(size_of);
  pin<int(DType)>(bits_of);
  pin<bool(DType)>(is_float);
  pin<Engine(std::string_view)>(engine_named);
  pin<Arithmetic(std::string_view)>(arithmetic_named);
  pin<Level(std::string_view)>(level_named);
  pin<Tensor(Text)>(load_tensor);
  pin<Tensor(Text, const TensorInfo&)>(load_tensor);
  pin<void(Text, const TensorView&)>(save_tensor);
  pin<Tensor(const TensorView&, const TensorInfo&)>(quantize);
  pin<Tensor(const TensorView&, const TensorInfo&)>(dequantize);
  pin<void(Text, CustomOperator, Text)>(register_custom_operator);
  pin<std::string_view()>(version);
  pin<std::string()>(target);
}

TEST(PublicNames, Classes) {
  static_assert(std::is_base_of_v<std::runtime_error, Error>);
  static_assert(kAreErrors<GraphError, UnpredictableError, UnsupportedError, FileError, InputError,
                           LimitError>);
  static_assert(std::is_same_v<CustomOperator, std::function<Tensors(Views, std::string_view)>>);
  static_assert(std::is_same_v<Shape, std::vector<int64_t>>);

  pin<Model(Text, const Options&)>(Model::load);
  pin<Model(std::span<const std::byte>, const Options&)>(Model::from_bytes);
  pin<Infos() const, Model>(&Model::inputs);
  pin<Infos() const, Model>(&Model::outputs);
  pin<Infos() const, Model>(&Model::tensors);
  pin<Infos() const, Model>(&Model::variables);
  pin<const Options&() const, Model>(&Model::options);
  pin<Session() const, Model>(&Model::session);

  pin<Tensors(Views), Session>(&Session::run);
  pin<Tensors(std::initializer_list<TensorView>), Session>(&Session::run);
  pin<Tensors(Views, std::span<const int>), Session>(&Session::run);
  pin<void(Views, std::span<const MutableTensorView>), Session>(&Session::run_into);
  pin<Profile(Views), Session>(&Session::profile);
  pin<void(), Session>(&Session::reset);
  pin<Tensor(Text), Session>(&Session::variable);
  pin<void(Text, const TensorView&), Session>(&Session::set_variable);

  static_assert(std::is_constructible_v<Tensor, DType, Shape>);
  static_assert(std::is_constructible_v<Tensor, TensorView>);
  static_assert(std::is_convertible_v<Tensor, TensorView> && std::equality_comparable<Tensor>);
  pin<DType() const, Tensor>(&Tensor::dtype);
  pin<const Shape&() const, Tensor>(&Tensor::shape);
  pin<int64_t() const, Tensor>(&Tensor::size);
  pin<std::span<std::byte>(), Tensor>(&Tensor::bytes);
  pin<std::span<const std::byte>() const, Tensor>(&Tensor::bytes);
  pin<MutableTensorView(), Tensor>(&Tensor::mutable_view);
  pin<std::span<float>(), Tensor>(&Tensor::values<float>);
  pin<std::span<const float>() const, Tensor>(&Tensor::values<float>);
}

// Designated initializers must name the fields in their order.
TEST(PublicNames, Fields) {
  const Quantization quantization{.scales = {0.5F}, .zero_points = {1}, .axis = 0};
  const TensorInfo info{.name = "x",
                        .index = 1,
                        .dtype = DType::kInt8,
                        .shape = {2},
                        .ranked = true,
                        .quantization = quantization};
  [[maybe_unused]] const TensorView view{.dtype = info.dtype, .shape = info.shape, .data = nullptr};
  [[maybe_unused]] const MutableTensorView target{
      .dtype = info.dtype, .shape = info.shape, .data = nullptr};
  const LayerInfo layer{.index = 1, .name = "y", .op = "ADD", .location = "loc(unknown)"};
  [[maybe_unused]] const Profile profile{
      .steps = {StepProfile{.layers = {layer}, .kernel = "k", .seconds = 1}},
      .arena_bytes = 2,
      .scratch_bytes = 1};
  constexpr Options kDefaults;
  static_assert(kDefaults.engine == Engine::kFast && kDefaults.threads == 1 &&
                kDefaults.arithmetic == Arithmetic::kTflm && kDefaults.level == Level::k8K &&
                kDefaults.floats == Floats::kRounded && !kDefaults.strict);
  [[maybe_unused]] constexpr Options kOptions{.engine = {},
                                              .threads = 1,
                                              .arithmetic = {},
                                              .level = {},
                                              .floats = {},
                                              .limits = {.file_bytes = 1,
                                                         .tensor_bytes = 1,
                                                         .nesting = 1,
                                                         .loop_iterations = 1,
                                                         .run_bytes = 1},
                                              .strict = true,
                                              .signature = ""};
}

TEST(PublicNames, CConstantsAndFields) {
  static_assert(count_up(ASSAY_OK, ASSAY_UNPREDICTABLE, ASSAY_GRAPH_ERROR, ASSAY_UNSUPPORTED,
                         ASSAY_FILE_ERROR, ASSAY_INPUT_ERROR, ASSAY_LIMIT_ERROR,
                         ASSAY_OTHER_ERROR));
  static_assert(count_up(ASSAY_BOOL, ASSAY_INT4, ASSAY_INT8, ASSAY_INT16, ASSAY_INT32, ASSAY_INT48,
                         ASSAY_INT64, ASSAY_UINT8, ASSAY_UINT16, ASSAY_UINT32, ASSAY_UINT64,
                         ASSAY_FLOAT16, ASSAY_BFLOAT16, ASSAY_FLOAT32, ASSAY_FLOAT64,
                         ASSAY_FLOAT8_E4M3, ASSAY_FLOAT8_E5M2, ASSAY_FLOAT8_E8M0, ASSAY_FLOAT6_E2M3,
                         ASSAY_FLOAT6_E3M2, ASSAY_FLOAT4_E2M1, ASSAY_MXINT8, ASSAY_SHAPE));
  const assay_options options{.engine = "",
                              .arithmetic = "",
                              .level = "",
                              .threads = 1,
                              .max_file_bytes = 1,
                              .max_tensor_bytes = 1,
                              .max_nesting = 1,
                              .max_loop_iterations = 1,
                              .strict = 1,
                              .signature = "",
                              .max_run_bytes = 1};
  const assay_tensor tensor{
      .dtype = ASSAY_INT8, .rank = 0, .shape = nullptr, .data = nullptr, .bytes = 0};
  const assay_tensor_info info{.name = "",
                               .index = 0,
                               .dtype = ASSAY_INT8,
                               .rank = 0,
                               .shape = nullptr,
                               .bytes = 0,
                               .scale_count = 0,
                               .scales = nullptr,
                               .zero_points = nullptr,
                               .axis = 0};
  // Compiled callers depend on the sizes, here those of 64-bit systems.
  EXPECT_EQ(offsetof(assay_options, strict), 64);  // Where it ends for the first symbols.
  EXPECT_EQ(sizeof options, 88);
  EXPECT_EQ(sizeof tensor, 32);
  EXPECT_EQ(sizeof info, 72);
}

TEST(PublicNames, CFunctions) {
  pin<const char*()>(assay_version);
  pin<const char*()>(assay_last_error);
  pin<const char*(assay_dtype)>(assay_dtype_name);
  pin<assay_status(const char*, const assay_options*, assay_model**)>(assay_model_load);
  pin<assay_status(const void*, size_t, const assay_options*, assay_model**)>(
      assay_model_from_bytes);
  pin<void(assay_model*)>(assay_model_free);
  for (const auto count :
       {assay_model_input_count, assay_model_output_count, assay_model_tensor_count}) {
    pin<size_t(const assay_model*)>(count);
  }
  for (const auto describe : {assay_model_input, assay_model_output, assay_model_tensor}) {
    pin<const assay_tensor_info*(const assay_model*, size_t)>(describe);
  }
  pin<assay_status(const assay_model*, assay_session**)>(assay_session_create);
  pin<void(assay_session*)>(assay_session_free);
  pin<assay_status(assay_session*, const assay_tensor*, size_t)>(assay_session_run);
  pin<assay_status(assay_session*, const assay_tensor*, size_t, const int*, size_t)>(
      assay_session_run_tensors);
  pin<const assay_tensor*(const assay_session*, size_t)>(assay_session_output);
  pin<assay_status(assay_session*)>(assay_session_reset);
}

}  // namespace
}  // namespace assay
