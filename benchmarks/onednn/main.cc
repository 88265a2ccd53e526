// Times Assay's kernels against oneDNN's. Every figure is oneDNN's time over Assay's.
#include <fmt/ranges.h>

#include <cstdio>
#include <oneapi/dnnl/dnnl.hpp>

#include "assay/version.h"
#include "base/parse.h"
#include "formats/benchdnn/batch.h"
#include "formats/benchdnn/values.h"
#include "race.h"
#include "table.h"

namespace assay::benchmarks {
namespace {

constexpr std::string_view kUsage = R"(usage:
  --table=DIR        the targets' table, for benchdnn's conv folder DIR and those beside it
  --full-table=DIR   the same with the gradients and two threads
  [--conv | --deconv | --matmul] [--threads=N] [benchdnn options]
  [--batch=FILE | DESCRIPTOR | --random=SEED]...
                     a line for each problem; --mb=1 and --max-ms-per-prb=100 are the defaults
)";

int race_each(std::span<const std::string> words) {
  int threads = 1;
  const bool names_driver = !words.empty() && lists("--deconv --matmul", words[0]);
  const auto& driver = formats::benchdnn::driver_named(names_driver ? words[0].substr(2) : "conv");
  std::vector<std::string> arguments = {"--max-ms-per-prb=100"};
  if (driver.has_images) arguments.emplace_back("--mb=1");
  for (const std::string& word : words) {
    const auto number = [&] {
      return static_cast<int>(formats::benchdnn::parse_integer(word.substr(word.find('=') + 1)));
    };
    if (word.starts_with("--threads=")) {
      threads = number();
    } else if (word.starts_with("--random=")) {
      for (const std::string& layer : random_layers(number())) arguments.push_back(layer);
    } else {
      arguments.push_back(word);
    }
  }
  const formats::benchdnn::Batch batch = formats::benchdnn::read_batch(driver, arguments);
  if (batch.problems.empty()) {
    fmt::print(stderr, "{}", kUsage);
    return 3;
  }
  fmt::print("ratio  oneDNN us   Assay us  difference  problem, and the two kernels\n");
  std::vector<Race> races;
  for (const formats::benchdnn::Problem& problem : batch.problems) {
    const Race& result = races.emplace_back(race(problem, threads, batch.mode.max_milliseconds));
    fmt::print("{:5.2f} {:10.3f} {:10.3f} {:11.1e}  {}  {}  {}\n", result.ratio(),
               result.peer_seconds * 1e6, result.our_seconds * 1e6, result.difference,
               fmt::join(arguments_of(problem), " "), result.peer_kernel, result.our_kernel);
  }
  fmt::print("{:5.2f} geometric mean of {}\n", mean_ratio(races), races.size());
  return 0;
}

int run(std::span<const std::string> words) {
  const dnnl::version_t* peer = dnnl::version();
  fmt::print("oneDNN {}.{}.{}, Assay {} on {}\n\n", peer->major, peer->minor, peer->patch,
             version(), target());
  const bool everything = words.size() == 1 && words[0].starts_with("--full-table=");
  if (everything || (words.size() == 1 && words[0].starts_with("--table="))) {
    return print_table(words[0].substr(words[0].find('=') + 1), everything) ? 0 : 1;
  }
  return race_each(words);
}

}  // namespace
}  // namespace assay::benchmarks

int main(int argc, char** argv) {
  try {
    return assay::benchmarks::run(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 3;
  }
}
