#include "cases/generate/generator.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "base/parse.h"
#include "formats/tensors/npy.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/parse.h"
#include "formats/tflite/schema.h"
#include "formats/tflite/write.h"
#include "formats/tosa/schema.h"

namespace assay::cases {
namespace {

namespace tflite = formats::tflite;

std::set<std::string> operators_in(const CaseRequest& request) {
  const Generator generator(request);
  std::set<std::string> names;
  for (int index = 0; index < 130; ++index) names.insert(generator.at(index).op);
  return names;
}

TEST(Generator, HasEveryBuiltinThatAssayRunsButThoseThatItsDocsExcept) {
  constexpr std::string_view kLacking =
      "ATAN2 BITWISE_XOR COMPLEX_ABS CONV_3D CONV_3D_TRANSPOSE DENSIFY IMAG "
      "LOCAL_RESPONSE_NORMALIZATION NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 ONE_HOT RANGE "
      "REAL REDUCE_PROD REVERSE_SEQUENCE RFFT2D RIGHT_SHIFT SCATTER_ND SIGN STABLEHLO_COMPOSITE "
      "TOPK_V2 WHERE";
  const std::set<std::string> of_tflm = operators_in({}),
                              of_litert = operators_in({.bounds = {Arithmetic::kLitert}});
  for (const std::string_view name : tflite::builtin_names()) {
    const tflite::Builtin* builtin = tflite::find_builtin({std::string(name)});
    EXPECT_EQ(of_litert.contains(std::string(name)), builtin != nullptr && !lists(kLacking, name))
        << name;
    EXPECT_EQ(of_tflm.contains(std::string(name)),
              builtin != nullptr && builtin->tflm_lacks != tflite::kAllTypes)
        << name;
  }
}

TEST(Generator, HasEveryOperatorOfTosa10ThatHasAResult) {
  const std::set<std::string> names = operators_in({Format::kTosa});
  std::vector<std::string_view> missing;
  for (const std::string_view name : formats::tosa::operator_names({}).subspan(1)) {
    if (!names.contains(std::string(name))) missing.push_back(name);
    if (name == "CONST_SHAPE") break;  // The last of 1.0.
  }
  EXPECT_EQ(missing, (std::vector<std::string_view>{"CUSTOM", "VARIABLE"}));
}

// These pin nothing but that compilers and libraries agree: CI builds them with GCC and with Clang.
TEST(Generator, GivesTheSameCasesEverywhere) {
  const auto digest = [](const CaseRequest& request, int count) {
    const Generator generator(request);
    uint64_t hash = 0;
    for (int index = 0; index < count; ++index) {
      const Specimen specimen = generator.at(index);
      hash = mix(hash, specimen.file());
      for (const Tensor& input : specimen.inputs) hash = mix(hash, formats::write_npy(input));
    }
    return hash >> 32;
  };
  EXPECT_EQ(digest({.seed = 1}, 600), 2416637617U);
  EXPECT_EQ(digest({.seed = 1, .bounds = {Arithmetic::kLitert}}, 200), 26787193U);
  EXPECT_EQ(digest({.format = Format::kTosa, .seed = 1}, 400), 2288255454U);
  EXPECT_EQ(digest({.format = Format::kTosa, .is_invalid = true}, 200), 3176940717U);
  EXPECT_EQ(digest({.layers = 7}, 45), 912050001U);
  EXPECT_EQ(digest({.format = Format::kTosa, .layers = 7}, 45), 799731355U);
}

TEST(Generator, ARecipeGivesItsCaseAgain) {
  for (const CaseRequest& request :
       {CaseRequest{}, {Format::kTosa}, {.layers = 5}, {.format = Format::kTosa, .layers = 5}}) {
    const Generator generator(request);
    for (int index = 0; index < (request.layers > 1 ? 40 : 250); ++index) {
      const Specimen first = generator.at(index), again = generator.remake(first, first.recipe);
      ASSERT_TRUE(first.file() == again.file() && first.inputs == again.inputs)
          << first.op << " " << index;
    }
  }
}

TEST(Generator, SeeksCornersAndSeldomHasAConstantOutput) {
  const Generator generator({.operators = {"CONV_2D"}, .types = {"int8"}});
  constexpr int kCount = 1500;
  std::map<std::string, int> seen;
  for (int index = 0; index < kCount; ++index) {
    const Specimen specimen = generator.at(index);
    const auto& tensors = std::get<tflite::Model>(specimen.model).subgraphs[0].tensors;
    const Shape &in = tensors[0].shape, &filter = tensors[1].shape;
    const auto option = [&](const char* name) {
      return specimen.first_layer.options.integer(name);
    };
    const auto [lowest, highest] = std::ranges::minmax(specimen.outputs[0].values<int8_t>());
    const int shift = specimen.first_layer.stated.multipliers[0].exponent;
    for (const auto& [corner, holds] : std::map<std::string, bool>{
             {"deep", filter[3] > 1024},
             {"long", in[1] > 32768 || in[2] > 32768},
             {"groups", in[3] != filter[3]},
             {"no bias", specimen.first_layer.inputs.size() == 2},
             {"wide window", filter[2] > in[2]},
             {"long stride", option("stride_w") > filter[2]},
             {"zero point", tensors[0].quantization.zero_points[0] == 127},
             {"left shift", shift > 0},
             {"long shift", shift < -21},
             {"constant", lowest == highest && specimen.outputs[0].size() > 2},
             {"wide range", highest - lowest > 60}}) {
      seen[corner] += holds ? 1 : 0;
    }
  }
  for (const auto& [corner, count] : seen) EXPECT_GT(count, 3) << corner;
  EXPECT_LT(seen["constant"], kCount / 12);
  EXPECT_GT(seen["wide range"], kCount / 2);
}

TEST(TfliteWriter, WritesWhatIsReadAgain) {
  const Generator generator({.bounds = {Arithmetic::kLitert}});
  for (int index = 0; index < 160; ++index) {
    // Reading fills in the options that were left out.
    const std::string once =
        tflite::write(tflite::parse(Bytes::owning(generator.at(index).file())));
    EXPECT_TRUE(once == tflite::write(tflite::parse(Bytes::owning(once)))) << index;
  }
}

}  // namespace
}  // namespace assay::cases
