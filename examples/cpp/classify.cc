// Prints the class that a model gives each input file, with its score.
#include <algorithm>
#include <assay/assay.hpp>
#include <cstdio>

namespace {

void classify(const assay::Model& model, std::span<char*> paths) {
  if (model.outputs().empty()) throw assay::InputError("the model has no output");
  // Without a scale, as in TOSA, the integers themselves are the scores.
  assay::TensorInfo output = model.outputs()[0];
  if (output.quantization.scales.empty()) output.quantization = {.scales = {1}, .zero_points = {0}};

  assay::Session session = model.session();
  for (const char* path : paths) {
    session.reset();
    const std::vector<assay::Tensor> outputs = session.run({assay::load_tensor(path)});
    const assay::Tensor reals = assay::dequantize(outputs[0], output);
    const std::span<const float> scores = reals.values<float>();
    const auto best = std::max_element(scores.begin(), scores.end());
    if (best == scores.end()) throw assay::InputError("the model's output is empty");
    std::printf("%s: class %td, score %g\n", path, best - scores.begin(), *best);
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw assay::InputError("usage: classify MODEL INPUT.npy...");
    classify(assay::Model::load(argv[1]), {argv + 2, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
