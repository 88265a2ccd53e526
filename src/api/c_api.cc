#include <cstring>

#include "api/ports.h"
#include "assay/assay.h"
#include "assay/model.h"
#include "assay/version.h"
#include "base/fail.h"
#include "graph/tensor_type.h"

namespace assay::api {
namespace {

static_assert(ASSAY_SHAPE == static_cast<int>(DType::kShape), "assay.h must list every DType");

thread_local std::string last_error;

template <class Exception>
bool is_a(const std::exception& error) {
  return dynamic_cast<const Exception*>(&error) != nullptr;
}

assay_status status_of(const std::exception& error) {
  if (is_a<UnpredictableError>(error)) return ASSAY_UNPREDICTABLE;
  if (is_a<GraphError>(error)) return ASSAY_GRAPH_ERROR;
  if (is_a<UnsupportedError>(error)) return ASSAY_UNSUPPORTED;
  if (is_a<FileError>(error)) return ASSAY_FILE_ERROR;
  if (is_a<InputError>(error)) return ASSAY_INPUT_ERROR;
  if (is_a<LimitError>(error) || is_a<std::bad_alloc>(error)) return ASSAY_LIMIT_ERROR;
  return ASSAY_OTHER_ERROR;
}

template <class Work>
assay_status guarded(const Work& work) {
  try {
    work();
    return ASSAY_OK;
  } catch (const std::exception& error) {
    last_error = error.what();
    return status_of(error);
  }
}

template <class T>
T* required(T* pointer, std::string_view name) {
  if (pointer == nullptr) fail<InputError>("`{}` must not be NULL", name);
  return pointer;
}

template <class T>
std::span<const T> array_of(const T* items, size_t count, std::string_view name) {
  return {count == 0 ? items : required(items, name), count};
}

// Gives the caller a new `make()` in `*handle`.
template <class Handle, class Make>
assay_status create(Handle** handle, std::string_view name, const Make& make) {
  return guarded([&] {
    *required(handle, name) = nullptr;
    *handle = new Handle(make());
  });
}

template <class T>
const T* element_or_null(const std::vector<T>& list, size_t position) {
  return position < list.size() ? &list[position] : nullptr;
}

bool is_dtype(assay_dtype dtype) { return dtype >= 0 && dtype <= ASSAY_SHAPE; }

Options options_of(const assay_options* given) {
  Options options;
  if (given == nullptr) return options;
  if (given->engine != nullptr) options.engine = engine_named(given->engine);
  if (given->arithmetic != nullptr) options.arithmetic = arithmetic_named(given->arithmetic);
  if (given->level != nullptr) options.level = level_named(given->level);
  if (given->threads != 0) options.threads = given->threads;
  options.strict = given->strict != 0;
  if (given->signature != nullptr) options.signature = given->signature;
  Limits& limits = options.limits;
  limits.run_bytes = given->max_run_bytes;
  if (given->max_file_bytes != 0) limits.file_bytes = given->max_file_bytes;
  if (given->max_tensor_bytes != 0) limits.tensor_bytes = given->max_tensor_bytes;
  if (given->max_nesting != 0) limits.nesting = given->max_nesting;
  if (given->max_loop_iterations != 0) limits.loop_iterations = given->max_loop_iterations;
  return options;
}

// Of a caller whose assay_options ends before `strict`.
assay_options completed(const assay_options* shorter) {
  assay_options options{};
  if (shorter != nullptr) std::memcpy(&options, shorter, offsetof(assay_options, strict));
  return options;
}

TensorView view_of(const assay_tensor& tensor) {
  if (!is_dtype(tensor.dtype)) fail<InputError>("{} is not an assay_dtype", tensor.dtype);
  if (tensor.rank < 0 || tensor.rank > graph::kMaxRank) {
    fail<InputError>("the rank must be 0 to {}, but is {}", graph::kMaxRank, tensor.rank);
  }
  const TensorView view{static_cast<DType>(tensor.dtype),
                        array_of(tensor.shape, tensor.rank, "shape"),
                        tensor.bytes == 0 ? tensor.data : required(tensor.data, "data")};
  const size_t bytes = graph::byte_count(view.dtype, view.shape);
  if (tensor.bytes != bytes) {
    fail<InputError>("{} {} takes {} bytes, but `bytes` is {}", name_of(view.dtype),
                     graph::to_string(view.shape), bytes, tensor.bytes);
  }
  return view;
}

std::vector<TensorView> views_of(const assay_tensor* inputs, size_t count) {
  std::vector<TensorView> views;
  for (const assay_tensor& input : array_of(inputs, count, "inputs")) {
    try {
      views.push_back(view_of(input));
    } catch (const Error&) {
      rethrow_in(fmt::format("input {}", views.size()));
    }
  }
  return views;
}

}  // namespace

// C's descriptions of some tensors, with the memory that they point into.
class Descriptions {
 public:
  explicit Descriptions(std::vector<TensorInfo> tensors) : tensors_(std::move(tensors)) {
    for (TensorInfo& tensor : tensors_) list_.push_back(describe(tensor));
  }
  Descriptions(const Descriptions&) = delete;
  Descriptions& operator=(const Descriptions&) = delete;

  size_t size() const { return list_.size(); }
  const assay_tensor_info* at(size_t position) const { return element_or_null(list_, position); }

 private:
  static assay_tensor_info describe(TensorInfo& tensor) {
    Quantization& quantization = tensor.quantization;
    std::vector<int64_t>& zero_points = quantization.zero_points;
    zero_points.resize(quantization.scales.size(), zero_points.empty() ? 0 : zero_points[0]);
    return {.name = tensor.name.c_str(),
            .index = tensor.index,
            .dtype = static_cast<assay_dtype>(tensor.dtype),
            .rank = tensor.ranked ? static_cast<int>(tensor.shape.size()) : -1,
            .shape = tensor.shape.data(),
            .bytes = has_unknown_shape(tensor) ? 0 : graph::byte_count(tensor.dtype, tensor.shape),
            .scale_count = quantization.scales.size(),
            .scales = quantization.scales.data(),
            .zero_points = zero_points.data(),
            .axis = quantization.axis};
  }

  std::vector<TensorInfo> tensors_;
  std::vector<assay_tensor_info> list_;
};

}  // namespace assay::api

using namespace assay;
using namespace assay::api;

struct assay_model {
  explicit assay_model(Model loaded) : model(std::move(loaded)) {}

  Model model;
  Descriptions inputs{model.inputs()};
  Descriptions outputs{model.outputs()};
  Descriptions tensors{model.tensors()};
};

struct assay_session {
  explicit assay_session(Session made) : session(std::move(made)) {}

  // The last results stay where they are while `run` may be reading them.
  template <class Run>
  void keep_results_of(const Run& run) {
    try {
      results = run(session);
    } catch (const std::exception&) {
      outputs.clear();
      throw;
    }
    outputs.clear();
    for (const Tensor& result : results) {
      outputs.push_back({static_cast<assay_dtype>(result.dtype()),
                         static_cast<int>(result.shape().size()), result.shape().data(),
                         result.bytes().data(), result.bytes().size()});
    }
  }

  Session session;
  std::vector<Tensor> results;
  std::vector<assay_tensor> outputs;
};

// Both of these views are of string literals.
const char* assay_version() { return std::data(version()); }

const char* assay_dtype_name(assay_dtype dtype) {
  return is_dtype(dtype) ? std::data(name_of(static_cast<DType>(dtype))) : nullptr;
}

const char* assay_last_error() { return last_error.c_str(); }

assay_status assay_model_load(const char* path, const assay_options* options, assay_model** model) {
  return create(model, "model",
                [&] { return Model::load(required(path, "path"), options_of(options)); });
}

assay_status assay_model_from_bytes(const void* file, size_t bytes, const assay_options* options,
                                    assay_model** model) {
  return create(model, "model", [&] {
    return Model::from_bytes(array_of(static_cast<const std::byte*>(file), bytes, "file"),
                             options_of(options));
  });
}

#undef assay_model_load
#undef assay_model_from_bytes
#pragma GCC visibility push(default)
extern "C" {

assay_status assay_model_load(const char* path, const assay_options* options, assay_model** model) {
  const assay_options whole = completed(options);
  return assay_model_load_2(path, &whole, model);
}

assay_status assay_model_from_bytes(const void* file, size_t bytes, const assay_options* options,
                                    assay_model** model) {
  const assay_options whole = completed(options);
  return assay_model_from_bytes_2(file, bytes, &whole, model);
}
}
#pragma GCC visibility pop

void assay_model_free(assay_model* model) { delete model; }

size_t assay_model_input_count(const assay_model* model) {
  return model != nullptr ? model->inputs.size() : 0;
}

size_t assay_model_output_count(const assay_model* model) {
  return model != nullptr ? model->outputs.size() : 0;
}

size_t assay_model_tensor_count(const assay_model* model) {
  return model != nullptr ? model->tensors.size() : 0;
}

const assay_tensor_info* assay_model_input(const assay_model* model, size_t position) {
  return model != nullptr ? model->inputs.at(position) : nullptr;
}

const assay_tensor_info* assay_model_output(const assay_model* model, size_t position) {
  return model != nullptr ? model->outputs.at(position) : nullptr;
}

const assay_tensor_info* assay_model_tensor(const assay_model* model, size_t position) {
  return model != nullptr ? model->tensors.at(position) : nullptr;
}

assay_status assay_session_create(const assay_model* model, assay_session** session) {
  return create(session, "session", [&] { return required(model, "model")->model.session(); });
}

void assay_session_free(assay_session* session) { delete session; }

assay_status assay_session_run(assay_session* session, const assay_tensor* inputs,
                               size_t input_count) {
  return guarded([&] {
    required(session, "session")->keep_results_of([&](Session& runner) {
      return runner.run(views_of(inputs, input_count));
    });
  });
}

assay_status assay_session_run_tensors(assay_session* session, const assay_tensor* inputs,
                                       size_t input_count, const int* indices, size_t index_count) {
  return guarded([&] {
    required(session, "session")->keep_results_of([&](Session& runner) {
      return runner.run(views_of(inputs, input_count), array_of(indices, index_count, "indices"));
    });
  });
}

const assay_tensor* assay_session_output(const assay_session* session, size_t position) {
  return session != nullptr ? element_or_null(session->outputs, position) : nullptr;
}

assay_status assay_session_reset(assay_session* session) {
  return guarded([&] { required(session, "session")->session.reset(); });
}
