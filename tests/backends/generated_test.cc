// On generated cases, the fast engine gives the reference engine's results on every target.
#include <gtest/gtest.h>

#include "backends/both_engines.h"
#include "cases/generate/generator.h"
#include "cases/shrink/response.h"

namespace assay {
namespace {

using cases::Format;
using testing::KernelCounts;

// Floats are held to the case's accuracy rule.
void expect_stated_outputs(const cases::Specimen& specimen, const Bytes& file, Options options,
                           KernelCounts& counts) {
  options.arithmetic = specimen.arithmetic;
  const Model model = api::model_of("the case", file, options);
  const std::vector<TensorView> inputs = specimen.shown(specimen.inputs);
  if (options.engine == Engine::kFast)
    counts.add(kernels::active_target() + std::to_string(options.threads),
               model.session().profile(inputs));
  cases::Response response{.outputs = model.session().run(inputs)};
  judge(specimen, response, 0);
  EXPECT_FALSE(response.has_failed()) << response.detail;
}

KernelCounts expect_engines_agree(cases::CaseRequest request, int count) {
  request.bounds.most_bytes = 6000;
  const cases::Generator generator(request);
  KernelCounts counts;
  for (int index = 0; index < count && !::testing::Test::HasFailure(); ++index) {
    const cases::Specimen specimen = generator.at(index);
    SCOPED_TRACE(specimen.op + " " + specimen.type + ", case " + std::to_string(index));
    const Bytes file = Bytes::owning(specimen.file());
    expect_stated_outputs(specimen, file, {.engine = Engine::kReference}, counts);
    testing::for_each_target(
        [&] { expect_stated_outputs(specimen, file, {.threads = 1 + index % 2}, counts); });
  }
  return counts;
}

TEST(Generated, TfliteLayers) {
  for (const Arithmetic arithmetic :
       {Arithmetic::kTflm, Arithmetic::kLitert, Arithmetic::kSingleRounding})
    expect_engines_agree({.seed = static_cast<uint64_t>(arithmetic), .bounds = {arithmetic}}, 350);
}

TEST(Generated, TosaLayers) { expect_engines_agree({Format::kTosa}, 800); }

TEST(Generated, Graphs) {
  for (const Format format : {Format::kTflite, Format::kTosa})
    expect_engines_agree({.format = format, .layers = 6}, 60);
}

TEST(Generated, CopiesAndGathersRunTheirKernels) {
  const KernelCounts counts = expect_engines_agree(
      {Format::kTosa,
       {"CONCAT", "PAD", "RESHAPE", "REVERSE", "SLICE", "TILE", "TRANSPOSE", "GATHER", "SCATTER"}},
      400);
  EXPECT_GT(counts.fewest("scatter"), 5);
  EXPECT_GT(counts.fewest("strided_copy"), 80);
  EXPECT_GT(counts.fewest("gather"), 5);
  EXPECT_EQ(counts.most("reference"), 0);
}

TEST(Generated, ConvolutionsOfAllKindsRunTheirKernels) {
  const KernelCounts counts =
      expect_engines_agree({Format::kTosa,
                            {"CONV2D", "CONV3D", "DEPTHWISE_CONV2D", "TRANSPOSE_CONV2D"},
                            {"int8", "int16", "float32"}},
                           400);
  EXPECT_EQ(counts.most("reference"), 0);
}

}  // namespace
}  // namespace assay
