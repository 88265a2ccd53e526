// A program that is run once for each case, on a folder.
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <mutex>

#include "base/fail.h"
#include "formats/tensors/npy.h"
#include "formats/tensors/tensor_file.h"
#include "runtime/thread_pool.h"
#include "tools/hunt/process.h"
#include "tools/hunt/target.h"

namespace assay::tools {
namespace {

namespace fs = std::filesystem;
using cases::Fault;
using cases::Response;
using cases::Specimen;

class CaseFolder {
 public:
  explicit CaseFolder(const Specimen& specimen) {
    std::error_code error;
    path_ = fs::absolute(fs::temp_directory_path(error) / "assay-XXXXXX");
    if (error || mkdtemp(path_.data()) == nullptr)
      fail<FileError>("cannot make a temporary folder; see TMPDIR");
    Files files = {{std::string(specimen.file_name()), specimen.file()}};
    const std::vector<TensorView> inputs = specimen.shown(specimen.inputs);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const std::span<const std::byte> bytes = specimen.inputs[i].bytes();
      files.emplace_back(fmt::format("input_{}.npy", i), formats::write_npy(inputs[i]));
      files.emplace_back(fmt::format("input_{}.bin", i),
                         std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
    }
    write_folder(path_, files);
  }
  CaseFolder(const CaseFolder&) = delete;
  ~CaseFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Returns false if it has given the response a fault.
bool read_output(const std::string& stem, const TensorView& expected, Response& response) {
  const auto failed = [&](Fault fault, std::string symptom, std::string detail) {
    response = {fault, std::move(symptom), std::move(detail)};
    return false;
  };
  const std::string name = fs::path(stem).filename();
  const size_t size = graph::byte_count(expected.dtype, expected.shape);
  const Limits limits{.file_bytes = static_cast<int64_t>(16 * size + (1 << 20))};
  try {
    if (fs::exists(stem + ".npy")) {
      response.outputs.push_back(formats::read_tensor(stem + ".npy", limits));
      return true;
    }
    if (!fs::exists(stem + ".bin"))
      return failed(Fault::kRefused, "writes no output",
                    fmt::format("there is no {0}.npy or {0}.bin", name));
    const Bytes raw = read_file(stem + ".bin", limits.file_bytes);
    const std::string sizes =
        fmt::format("{}.bin has {} bytes, expected {}", name, raw.size(), size);
    if (raw.size() > size) return failed(Fault::kOverrun, "writes past the output", sizes);
    if (raw.size() < size) return failed(Fault::kWrong, "too short an output", sizes);
    response.outputs.emplace_back(TensorView{expected.dtype, expected.shape, raw.data()});
    return true;
  } catch (const Error& error) {
    return failed(Fault::kWrong, "an output that cannot be read", error.what());
  }
}

class Command : public Target {
 public:
  Command(const std::string& command, int threads)
      : command_(command), words_(words_of(command)), threads_(threads) {}

  std::vector<Response> run(std::span<const Specimen> specimens, double seconds) override {
    std::vector<Response> responses(specimens.size());
    std::mutex failing;
    std::exception_ptr failure;
    threads_.for_each(std::ssize(specimens), [&](int64_t i, int /*thread*/) {
      try {
        responses[i] = run_one(specimens[i], seconds);
      } catch (...) {
        const std::scoped_lock lock(failing);
        failure = std::current_exception();
      }
    });
    if (failure) std::rethrow_exception(failure);
    return responses;
  }

  Effort effort() const override {
    return {.least_shrunk = 2, .most_shrunk = 4, .most_runs = 200, .variants = 2};
  }

  std::string replay(const std::string& folder, int64_t tolerance) const override {
    return replay_command(folder, "--command", command_, tolerance);
  }

 private:
  Response run_one(const Specimen& specimen, double seconds) const {
    const CaseFolder folder(specimen);
    std::vector<std::string> words = words_;
    words.push_back(folder.path());
    const Clock::time_point start = Clock::now();
    Process process(words, false);
    std::string_view nothing;
    std::string ignored;
    if (process.exchange(nothing, ignored, after(seconds)) == Process::Event::kTimeout)
      return {Fault::kTimeout, "does not end", process.last_words()};
    Response response{.seconds = seconds_since(start)};
    if (process.status() != 0) {
      const bool has_crashed = process.ending().find("signal") != std::string::npos;
      const std::string said = has_crashed ? "" : cases::symptom_of(process.last_words());
      response.fault = has_crashed ? Fault::kCrash : Fault::kRefused;
      response.symptom = process.ending() + (said.empty() ? "" : " (" + said + ")");
      response.detail = process.last_words();
      return response;
    }
    const std::vector<TensorView> expected = specimen.shown(specimen.outputs);
    for (size_t i = 0; i < expected.size(); ++i) {
      if (!read_output(fmt::format("{}/output_{}", folder.path(), i), expected[i], response)) break;
    }
    return response;
  }

  std::string command_;
  std::vector<std::string> words_;
  runtime::ThreadPool threads_;
};

}  // namespace

std::unique_ptr<Target> command_target(const std::string& command, int threads) {
  return std::make_unique<Command>(command, threads);
}

}  // namespace assay::tools
