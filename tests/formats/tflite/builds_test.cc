// The table of builds, and docs/builds.md. ASSAY_UPDATE_DOCS=1 rewrites that page's tables.
#include "formats/tflite/builds.h"

#include <fmt/ranges.h>

#include <cstdlib>

#include "base/arithmetics.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/compression.h"
#include "formats/tflite/models.h"

namespace assay::formats::tflite {
namespace {

constexpr const char* kPage = "docs/builds.md";
constexpr std::string_view kMarker = "<!-- Made from the table of builds. -->\n";

std::string tables() {
  constexpr std::string_view kTitles[] = {"Other results that are as good",
                                          "Wrong results that Assay reproduces", "Failures",
                                          "Failures on some values, or with some settings"};
  const auto commas = [](std::string_view words) {
    return fmt::to_string(fmt::join(split(words, " "), ", "));
  };
  std::string text;
  for (const Departure::Kind kind :
       {Departure::kVariant, Departure::kReproduced, Departure::kFails, Departure::kMayFail}) {
    const bool is_fault = kind != Departure::kVariant;
    text += fmt::format(
        "\n## {}\n\n| Arithmetics | Operators | Condition | The build |{}\n|---|---|---|---|{}\n",
        kTitles[kind], is_fault ? " Only seen in | To avoid it |" : "", is_fault ? "---|---|" : "");
    for (const Departure& row : departures()) {
      if (row.kind != kind) continue;
      const bool has_all = split(row.arithmetics, " ").size() == kArithmeticNames.size();
      text += fmt::format("| {} | {} | {} | {} |", has_all ? "all" : commas(row.arithmetics),
                          commas(row.operators), row.condition, row.effect);
      if (is_fault)
        text += fmt::format(" {}{}{} | {} |", row.version, row.cores.empty() ? "" : ", on ",
                            row.cores, row.remedy);
      text += "\n";
    }
  }
  return text;
}

TEST(Builds, AreWhatTheDocsShow) {
  const std::string page(read_file(kPage).text());
  const std::string current = page.substr(0, page.find(kMarker) + kMarker.size()) + tables();
  if (std::getenv("ASSAY_UPDATE_DOCS") != nullptr) write_file(kPage, current);
  EXPECT_TRUE(read_file(kPage).text() == current) << "run this test with ASSAY_UPDATE_DOCS=1";
}

TEST(Builds, NameOnlyWhatExists) {
  for (const Departure& row : departures()) {
    for (const std::string_view name : split(row.arithmetics, " "))
      EXPECT_NO_THROW(arithmetic_named(name));
    for (const std::string_view name : split(row.operators, " "))
      EXPECT_NE(find_builtin({std::string(name)}), nullptr) << name;
    EXPECT_EQ(row.quirk != Quirk::kNone, row.kind <= Departure::kReproduced) << row.condition;
    EXPECT_EQ(row.remedy.empty(), row.kind == Departure::kVariant) << row.condition;
  }
}

// The sound and the failing sizes were seen with CMSIS-NN 99f736a6 on an emulated Cortex-M55.
TEST(Builds, TellAFaultyRowFromASoundOne) {
  const auto faults = [](int64_t width, int64_t channels, int64_t taps, int64_t stride,
                         Padding padding) {
    const Shape filters = {2, 1, taps, channels};
    const Tensor weights = holding(int8(filters, 1), Integers(graph::element_count(filters), 1));
    const Model model =
        one_layer("CONV_2D", {int8({1, 1, width, channels}, 1), weights, list({0, 0})},
                  int8({}, 64), {{"stride_w", stride}, {"padding", static_cast<int64_t>(padding)}});
    EXPECT_TRUE(lower(model, {}).faults.empty());
    return lower(model, {.arithmetic = Arithmetic::kCmsisNn}).faults.size();
  };
  EXPECT_EQ(faults(128, 8, 5, 2, Padding::kSame), 1);
  EXPECT_EQ(faults(128, 8, 5, 1, Padding::kSame), 0);
  EXPECT_EQ(faults(3, 2, 4, 2, Padding::kSame), 1);
  EXPECT_EQ(faults(3, 2, 3, 2, Padding::kSame), 0);
  EXPECT_EQ(faults(3, 1, 2, 4, Padding::kValid), 1);
  EXPECT_EQ(faults(3, 1, 2, 3, Padding::kValid), 0);
}

Bytes bytes_of(std::vector<uint8_t> bytes) { return Bytes::owning(std::move(bytes)); }

// The indices are 7, 0, 3 and 2.
TEST(Compression, LooksUpEachChannelsOwnTable) {
  const Compressed compressed{bytes_of({0b11100001, 0b10100000}), 3,
                              bytes_of({0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 15, 16, 17})};
  const auto elements = [&](const Quantization& quantization) {
    const Bytes data = decompress(
        compressed, {.dtype = DType::kInt8, .shape = {2, 2}, .quantization = quantization});
    return Integers(data.as<int8_t>().begin(), data.as<int8_t>().end());
  };
  EXPECT_EQ(elements({}), (Integers{7, 0, 3, 2}));
  EXPECT_EQ(elements({{1, 1}, {0, 0}, 0}), (Integers{7, 0, 13, 12}));
  EXPECT_EQ(elements({{1, 1}, {0, 0}, 1}), (Integers{7, 10, 3, 12}));
}

TEST(Compression, RefusesPartsThatDoNotFit) {
  const Tensor tensor = int8({4}, 1);
  const Bytes indices = bytes_of({0b11100001, 0b10100000}),
              table = bytes_of(std::vector<uint8_t>(8));
  EXPECT_THROW(decompress({indices, 0, table}, tensor), FileError);
  EXPECT_THROW(decompress({indices, 5, table}, tensor), FileError);
  EXPECT_THROW(decompress({indices, 3, table.slice(0, 7)}, tensor), FileError);
  EXPECT_THROW(
      decompress({indices, 3, table},
                 {.dtype = DType::kInt8, .shape = {4}, .quantization = {{1, 1}, {0, 0}, 3}}),
      FileError);
}

}  // namespace
}  // namespace assay::formats::tflite
