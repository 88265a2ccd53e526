#include "tools/report/eval_reports.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "graph/tensor_type.h"
#include "tools/json.h"

namespace assay::tools {
namespace {

double share(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

double rate(int64_t samples, double seconds) {
  return static_cast<double>(samples) / std::max(seconds, 1e-9);
}

std::string clock_time(double seconds) {
  const int64_t whole = std::llround(std::ceil(seconds));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string accuracy_line(std::string_view name, int64_t hits, int64_t samples) {
  return fmt::format("{}: {:.2f}% ({} of {})\n", name, 100 * share(hits, samples), hits, samples);
}

struct ClassTally {
  int64_t right = 0;
  int64_t samples = 0;
};

std::map<int64_t, ClassTally> tallies_of(const Hits& hits) {
  std::map<int64_t, ClassTally> tallies;
  for (const auto& [verdict, count] : hits.verdicts) {
    tallies[verdict.first].samples += count;
    if (verdict.first == verdict.second) tallies[verdict.first].right += count;
  }
  return tallies;
}

struct Confusion {
  int64_t label;
  int64_t taken_for;
  int64_t count;
};

// The most frequent first.
std::vector<Confusion> confusions_of(const Hits& hits, size_t most) {
  std::vector<Confusion> confusions;
  for (const auto& [verdict, count] : hits.verdicts) {
    if (verdict.first != verdict.second && verdict.second != Hits::kNoClass)
      confusions.push_back({verdict.first, verdict.second, count});
  }
  std::ranges::stable_sort(confusions, std::greater(), &Confusion::count);
  confusions.resize(std::min(confusions.size(), most));
  return confusions;
}

std::string class_text(const EvalResult& result, int64_t number) {
  if (number >= std::ssize(result.class_names)) return fmt::format("class {}", number);
  return fmt::format("class {} ({})", number, printable(result.class_names[number]));
}

std::string classes_text(const EvalResult& result, const Hits& hits) {
  constexpr size_t kMostClasses = 40, kMostConfusions = 5;
  const std::map<int64_t, ClassTally> tallies = tallies_of(hits);
  std::vector<std::pair<int64_t, ClassTally>> shown(tallies.begin(), tallies.end());
  std::string text;
  if (shown.size() > kMostClasses) {
    text = fmt::format("The worst {} of {} classes; --json has all\n", kMostClasses, shown.size());
    std::ranges::stable_sort(shown, {}, [](const auto& entry) {
      return share(entry.second.right, entry.second.samples);
    });
    shown.resize(kMostClasses);
  }
  for (const auto& [number, tally] : shown)
    text += accuracy_line(class_text(result, number), tally.right, tally.samples);
  for (const auto& [label, taken_for, count] : confusions_of(hits, kMostConfusions)) {
    text += fmt::format("{} was taken for {} in {}\n", class_text(result, label),
                        class_text(result, taken_for), counted(count, "sample"));
  }
  return text;
}

}  // namespace

std::string to_text(const EvalResult& result) {
  std::string text = fmt::format(
      "{} in {:.2f} s on {}: {:.1f} samples/s\n", counted(result.samples, "sample"), result.seconds,
      counted(result.threads, "thread"), rate(result.samples, result.seconds));
  for (const StackedOutput& output : result.outputs) {
    if (output.path.empty()) continue;
    text += fmt::format("{}: {} {} -> {}\n", printable(output.name), name_of(output.dtype),
                        graph::to_string(output.shape), output.path);
  }
  if (!result.hits) return text;
  return text + classes_text(result, *result.hits) +
         accuracy_line("top-1", result.hits->top1, result.samples) +
         accuracy_line("top-5", result.hits->top5, result.samples);
}

std::string to_json(const EvalResult& result) {
  Json outputs = Json::array();
  for (const StackedOutput& output : result.outputs) {
    outputs.push_back({{"name", output.name},
                       {"dtype", name_of(output.dtype)},
                       {"shape", output.shape},
                       {"file", output.path.empty() ? Json() : Json(output.path)}});
  }
  const std::optional<Hits>& hits = result.hits;
  Json classes = Json::array(), confusions = Json::array();
  for (const auto& [number, tally] : tallies_of(hits.value_or(Hits()))) {
    const bool has_name = number < std::ssize(result.class_names);
    classes.push_back({{"class", number},
                       {"name", has_name ? Json(result.class_names[number]) : Json()},
                       {"samples", tally.samples},
                       {"accuracy", share(tally.right, tally.samples)}});
  }
  for (const auto& [label, taken_for, count] : confusions_of(hits.value_or(Hits()), SIZE_MAX))
    confusions.push_back({{"label", label}, {"predicted", taken_for}, {"count", count}});
  return json_line({{"samples", result.samples},
                    {"accuracy", hits ? Json(share(hits->top1, result.samples)) : Json()},
                    {"top5", hits ? Json(share(hits->top5, result.samples)) : Json()},
                    {"threads", result.threads},
                    {"seconds", result.seconds},
                    {"outputs", outputs},
                    {"classes", classes},
                    {"confusions", confusions}});
}

std::string progress_line(int64_t done, int64_t total, std::string_view unit, double seconds,
                          int columns) {
  constexpr int64_t kLongestBar = 30;
  const std::string percent = fmt::format("{:3}% ", 100 * done / total);
  std::string figures = fmt::format("{}/{}", done, total);
  if (done > 0) {
    figures += fmt::format(", {:.1f} {}/s, {} left", rate(done, seconds), unit,
                           clock_time(seconds * share(total - done, done)));
  }
  const int64_t room = columns - std::ssize(percent) - std::ssize(figures) - 3;
  if (room < 1) return (percent + figures).substr(0, columns);
  const int64_t length = std::min(room, kLongestBar);
  const std::string filled(length * done / total, '#');
  return fmt::format("{}[{:.<{}}] {}", percent, filled, length, figures);
}

}  // namespace assay::tools
