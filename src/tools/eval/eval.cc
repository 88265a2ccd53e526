#include "tools/eval/eval.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>

#include "api/model_state.h"
#include "base/fail.h"
#include "cases/inputs.h"
#include "runtime/thread_pool.h"
#include "tools/data_set.h"
#include "tools/eval/labels.h"
#include "tools/eval/output_files.h"
#include "tools/model_file.h"

namespace assay::tools {
namespace {

// Calls `work(index, thread)` for `first` and those after it, below `end`. They start in order, so
// the error that this throws is that of the first to fail, whatever the threads' speeds.
void share_out(int64_t first, int64_t end, int threads, FunctionRef<void(int64_t, int)> work) {
  std::atomic<int64_t> next = first;
  std::mutex failing;
  int64_t first_failed = end;
  std::exception_ptr failure;
  runtime::ThreadPool(threads).for_each(threads, [&](int64_t /*task*/, int thread) {
    for (int64_t index = next++; index < end; index = next++) {
      try {
        work(index, thread);
      } catch (...) {
        next = end;
        const std::scoped_lock lock(failing);
        if (index < first_failed) failure = std::current_exception();
        first_failed = std::min(first_failed, index);
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

template <class Work>
auto for_sample(int64_t index, const Work& work) {
  try {
    return work();
  } catch (const Error&) {
    rethrow_in(fmt::format("sample {}", index));
  }
}

// What one thread works with, and has counted.
struct Worker {
  Session session;
  Hits hits;

  std::vector<Tensor> run(const DataSet& data, int64_t index) {
    session.reset();
    return for_sample(index, [&] { return session.run(cases::views_of(data.sample(index))); });
  }
};

std::vector<int64_t> labels_for(const EvalRequest& request, const ClassNames& names,
                                const DataSet& data) {
  if (!request.labels) return {};
  Labels labels = read_labels(*request.labels, names, request.options.limits);
  if (!labels.files.empty() && !data.files().empty())
    return in_context(*request.labels, [&] { return labels_by_name(labels, data.files()); });
  if (std::ssize(labels.classes) != data.size()) {
    fail<InputError>("{}: there are {} labels for {} samples", *request.labels,
                     labels.classes.size(), data.size());
  }
  return std::move(labels.classes);
}

void check_labels(std::span<const int64_t> labels, const Model& model,
                  std::span<const Tensor> outputs) {
  if (outputs.empty()) fail<InputError>("the model has no output to take as the scores");
  for (int64_t i = 0; i < std::ssize(labels); ++i) {
    for_sample(i, [&] { check_label(labels[i], model.outputs()[0], outputs[0].size()); });
  }
}

std::vector<StackedOutput> stacked(const Model& model, std::span<const Tensor> outputs,
                                   int64_t samples, const std::string& destination) {
  const std::vector<std::string> paths = output_paths(model, destination);
  std::vector<StackedOutput> stacks;
  for (size_t i = 0; i < outputs.size(); ++i) {
    Shape shape = outputs[i].shape();
    shape.insert(shape.begin(), samples);
    stacks.push_back({model.outputs()[i].name, outputs[i].dtype(), shape, paths[i]});
  }
  return stacks;
}

Hits total_hits(std::span<const Worker> workers) {
  Hits total;
  for (const Worker& worker : workers) total.add(worker.hits);
  return total;
}

}  // namespace

EvalResult evaluate(const EvalRequest& request, FunctionRef<void(int64_t, int64_t)> on_progress) {
  const ModelFile file = open_model_file(request.model, request.options.limits);
  const Model model = api::model_of(file.path, file.bytes, request.options);
  std::vector<DataSource> sources;
  sources.reserve(request.inputs.size());
  for (const std::string& argument : request.inputs) sources.push_back({argument});
  const DataSet data(model, sources, request.quantize, request.labels.value_or(""));
  const ClassNames names =
      request.classes ? read_class_names(*request.classes, request.options.limits) : ClassNames();
  const std::vector<int64_t> labels = labels_for(request, names, data);
  EvalResult result{data.size(), static_cast<int>(std::min<int64_t>(request.threads, data.size()))};
  result.class_names = names;
  std::vector<Worker> workers;
  while (std::ssize(workers) < result.threads) workers.push_back({model.session()});

  // The first sample shows the outputs' shapes, and so which labels there can be.
  const auto start = std::chrono::steady_clock::now();
  on_progress(0, data.size());
  const std::vector<Tensor> first = workers[0].run(data, 0);
  if (request.labels) in_context(*request.labels, [&] { check_labels(labels, model, first); });
  result.outputs = stacked(model, first, data.size(), request.output);

  const OutputFiles files(result.outputs);
  std::atomic<int64_t> done = 0;
  const auto record = [&](int64_t index, int thread, std::span<const Tensor> outputs) {
    if (request.labels) {
      for_sample(index,
                 [&] { workers[thread].hits.add(outputs[0], model.outputs()[0], labels[index]); });
    }
    files.write(index, outputs);
    ++done;
    if (thread == 0) on_progress(done, data.size());
  };
  record(0, 0, first);
  share_out(1, data.size(), result.threads, [&](int64_t index, int thread) {
    record(index, thread, workers[thread].run(data, index));
  });
  on_progress(done, data.size());
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (request.labels) result.hits = total_hits(workers);
  files.publish();
  return result;
}

}  // namespace assay::tools
