#include "table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <random>
#include <span>

#include "base/text.h"
#include "formats/benchdnn/batch.h"
#include "race.h"

namespace assay::benchmarks {
namespace {

struct Row {
  /// After "shapes_". Empty for the random layers.
  std::string_view file;
  double f32_target;
  double s8_target;
  double s8_target_with_vnni;
  double milliseconds;
  std::string_view driver = "conv";
  /// Of the file's problems, those whose line has this.
  std::string_view match = "";
};

// The rows of those files for a batch of one, which have only their 12 or 16 heads.
constexpr std::string_view kOneSample = "1[26]x[0-9]*x[0-9]*:";

constexpr Row kRows[] = {
    {"dilated_2d_unit-stride_padding", 1.5, 1.5, 1.5, 5},
    {"dilated_rfcn", 1.3, 1.3, 1.3, 1000},
    {"resnet_50_v1_5", 1.1, 1.0, 1.2, 200},
    {"mobilenet", 1.1, 0.95, 1.2, 200},
    {"mobilenet_dw", 1.3, 1.5, 1.5, 200},
    {"", 1.1, 1.1, 1.1, 100},
    {"2d", 1.2, 1.2, 1.2, 100, "deconv"},
    {"bert", 0.85, 0.75, 0.85, 100, "matmul", kOneSample},
    {"transformer", 0.85, 0.75, 0.85, 100, "matmul", kOneSample},
    {"llama3_8b", 0.85, 0.75, 0.85, 100, "matmul"},
};

struct Column {
  std::string_view title;
  std::string_view options;
  int threads = 1;
  double Row::* target = nullptr;
};

constexpr std::string_view kS8 = "--dt=s8:s8:s8 --attr-scales=wei:per_oc";
constexpr Column kColumns[] = {
    {"f32", "--dt=f32", 1, &Row::f32_target},
    {"s8", kS8, 1, &Row::s8_target},
    {"f32 BWD_D", "--dir=BWD_D"},
    {"f32 BWD_WB", "--dir=BWD_WB"},
    {"f32, 2 threads", "--dt=f32", 2},
    {"s8, 2 threads", kS8, 2},
};

std::vector<Race> measure(const std::string& folder, const Row& row, const Column& column) {
  const auto& driver = formats::benchdnn::driver_named(row.driver);
  std::vector<std::string> arguments = {fmt::format("--match={}", row.match)};
  if (driver.has_images) arguments.emplace_back("--mb=1");
  for (const std::string_view option : split(column.options, " ")) arguments.emplace_back(option);
  if (row.file.empty()) {
    for (const std::string& layer : random_layers(0)) arguments.push_back(layer);
  } else {
    arguments.push_back(fmt::format("--batch={}/../{}/shapes_{}", folder, row.driver, row.file));
  }
  std::vector<Race> races;
  for (const auto& problem : formats::benchdnn::read_batch(driver, arguments).problems) {
    races.push_back(race(problem, column.threads, row.milliseconds));
  }
  return races;
}

// A row of the second table: how the ratios spread, what oneDNN ran on how many problems, and how
// its integers compare.
std::string describe_races(std::string_view shapes, const Column& column,
                           std::span<const Race> races) {
  std::map<std::string, int> counts;
  double unequal = 0;
  for (const Race& each : races) {
    ++counts[each.peer_kernel];
    unequal += each.unequal / static_cast<double>(races.size());
  }
  std::vector<std::string> kernels;
  kernels.reserve(counts.size());
  for (const auto& [kernel, count] : counts)
    kernels.push_back(fmt::format("`{}` ({})", kernel, count));
  std::vector<double> ratios;
  for (const Race& each : races) ratios.push_back(each.ratio());
  std::ranges::sort(ratios);
  const double median = (ratios[(ratios.size() - 1) / 2] + ratios[ratios.size() / 2]) / 2;
  return fmt::format("| {} | {} | {:.2f} | {:.2f} | {} | {} |\n", shapes, column.title, median,
                     ratios.front(), fmt::join(kernels, ", "),
                     column.options == kS8 ? fmt::format("{:.0f}%", 100 * unequal) : "");
}

}  // namespace

std::vector<std::string> random_layers(unsigned seed) {
  constexpr int kLayers = 60;
  std::mt19937 random(seed);
  const auto between = [&](int low, int high) {
    return low + static_cast<int>(random() % static_cast<unsigned>(high - low + 1));
  };
  std::vector<std::string> layers;
  while (layers.size() < kLayers) {
    const int inputs = between(12, 200), outputs = between(12, 200);
    const int height = between(9, 65), width = between(9, 65);
    const int kernel = 1 + 2 * between(0, 2);
    const int stride = between(0, 3) == 0 ? 2 : 1;
    const int gap = kernel > 1 && between(0, 3) == 0 ? between(1, 2) : 0;
    const bool depthwise = kernel > 1 && between(0, 3) == 0;
    layers.push_back(
        fmt::format("g{0}ic{1}oc{2}_ih{3}iw{4}_kh{5}kw{5}_sh{6}sw{6}_dh{7}dw{7}_ph{8}pw{8}",
                    depthwise ? inputs : 1, inputs, depthwise ? inputs : outputs, height, width,
                    kernel, stride, gap, kernel / 2 * (gap + 1)));
  }
  return layers;
}

bool print_table(const std::string& folder, bool everything) {
  const std::span<const Column> columns =
      std::span(kColumns).first(everything ? std::size(kColumns) : 2);
  fmt::print("| Shapes |");
  for (const Column& column : columns) {
    fmt::print(" {}{} |", column.title, column.target != nullptr ? " (target)" : "");
  }
  fmt::print("\n|---|");
  for (size_t i = 0; i < columns.size(); ++i) fmt::print("---|");
  bool all_met = true;
  std::string peer_rows;
  for (const Row& row : kRows) {
    const std::string shapes = row.file.empty()
                                   ? "Random convolutions"
                                   : fmt::format("`{}/shapes_{}`", row.driver, row.file);
    fmt::print("\n| {} |", shapes);
    for (const Column& column : columns) {
      if (row.driver != "conv" && column.options.starts_with("--dir")) {
        fmt::print(" |");
        continue;
      }
      const std::vector<Race> races = measure(folder, row, column);
      peer_rows += describe_races(shapes, column, races);
      const double ratio = mean_ratio(races);
      fmt::print(" {:.2f}", ratio);
      if (column.target != nullptr) {
        const bool with_vnni = column.options == kS8 && peer_has_vnni();
        const double target = with_vnni ? row.s8_target_with_vnni : row.*column.target;
        const bool met = ratio >= target;
        fmt::print(" ({}{})", target, met ? "" : ", missed");
        all_met = all_met && met;
      }
      fmt::print(" |");
      std::fflush(stdout);
    }
  }
  fmt::print(
      "\n\n| Shapes | Work | Median | Least | oneDNN's kernels (problems) | Unequal results "
      "|\n|---|---|---|---|---|---|\n{}",
      peer_rows);
  return all_met;
}

}  // namespace assay::benchmarks
