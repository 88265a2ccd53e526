// Classifies a drawing with the network of make_shapes.py, on both engines.
#include <algorithm>
#include <assay/assay.hpp>
#include <chrono>
#include <cstdio>

namespace {

constexpr const char* kClasses[] = {"disc", "square", "cross", "triangle"};

struct Result {
  assay::Tensor scores;
  double milliseconds;
};

Result classify(const char* model_path, const assay::Tensor& image, assay::Engine engine) {
  assay::Session session = assay::Model::load(model_path, {.engine = engine}).session();
  Result result{session.run({image})[0], 1e9};
  for (int repeat = 0; repeat < 20; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    session.run({image});
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    result.milliseconds = std::min(result.milliseconds, time.count());
  }
  return result;
}

int demonstrate(const char* model_path, const char* image_path) {
  const assay::Tensor image = assay::load_tensor(image_path);
  const Result fast = classify(model_path, image, assay::Engine::kFast);
  const Result reference = classify(model_path, image, assay::Engine::kReference);

  const std::span<const int8_t> scores = fast.scores.values<int8_t>();
  if (scores.size() != std::size(kClasses)) throw assay::InputError("this is another network");
  std::printf("\n%s on %s\n", model_path, image_path);
  for (size_t i = 0; i < scores.size(); ++i) std::printf("  %-9s %4d\n", kClasses[i], scores[i]);
  std::printf("Result: %s\n",
              kClasses[std::max_element(scores.begin(), scores.end()) - scores.begin()]);

  const bool agree = fast.scores == reference.scores;
  std::puts(agree ? "Both engines agree bit for bit." : "The engines DIFFER.");
  std::printf("  fast      %8.3f ms (%s)\n", fast.milliseconds, assay::target().c_str());
  std::printf("  reference %8.3f ms\n\n", reference.milliseconds);
  return agree ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw assay::InputError("usage: assay_demo shapes.tosa IMAGE.npy");
    return demonstrate(argv[1], argv[2]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 3;
  }
}
