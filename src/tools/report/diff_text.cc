#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "graph/tensor_type.h"
#include "tools/report/diff_reports.h"

namespace assay::tools {
namespace {

std::string number_text(const Number& number) {
  if (const auto* integer = std::get_if<int64_t>(&number)) return fmt::to_string(*integer);
  return fmt::format("{:.9g}", std::get<double>(number));
}

// "1, 4-7", of numbers in order.
std::string ranges_text(const std::vector<int>& numbers) {
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    ranges.push_back(first == last ? fmt::to_string(numbers[first])
                                   : fmt::format("{}-{}", numbers[first], numbers[last]));
  }
  return fmt::to_string(fmt::join(ranges, ", "));
}

std::string table_of(const DiffResult& result) {
  constexpr std::string_view kRow = "{:>5}  {:<20.20} {:>20} {:>9}  {}\n";
  std::string text =
      fmt::format(kRow, "layer", "operator", "elements that differ", "by up to", "verdict");
  for (const LayerFinding& finding : result.findings) {
    if (finding.blame == Blame::kSame) continue;
    text += fmt::format(
        kRow, layer_number_of(finding), printable(operator_of(finding)),
        fmt::format("{} of {}", finding.total.count, graph::element_count(finding.tensor.shape)),
        fmt::format("{:.6g}", finding.total.largest), printable(verdict_of(finding)));
  }
  return text;
}

}  // namespace

std::string_view name_of(Blame blame) {
  constexpr std::string_view kNames[] = {"same", "wrong", "inherited", "undecided"};
  return kNames[static_cast<int>(blame)];
}

std::string operator_of(const LayerFinding& finding) {
  return finding.layer ? finding.layer->op : "input";
}

std::string layer_number_of(const LayerFinding& finding) {
  return finding.layer ? fmt::to_string(finding.layer->index) : "-";
}

std::string verdict_of(const LayerFinding& finding) {
  std::string text(name_of(finding.blame));
  if (finding.blame == Blame::kUndecided) text += ": " + finding.note;
  if (finding.blame == Blame::kWrong) {
    text += fmt::format(" in {} by up to {:.6g}", finding.own.count, finding.own.largest);
    if (!finding.where.empty()) text += ", " + finding.where;
    if (!finding.undumped.empty()) {
      text += fmt::format("; or else a layer without a dump is: {}", ranges_text(finding.undumped));
    }
  }
  if (finding.matches.empty()) return text;
  return fmt::format("{}; matches {}", text, fmt::join(finding.matches, " and "));
}

std::vector<std::string> headline_of(const DiffResult& result) {
  const LayerFinding* first = result.first();
  if (first == nullptr) return {"No difference from " + result.against};
  const TensorInfo& tensor = first->tensor;
  const Difference& difference = first->total;
  std::vector<std::string> lines = {
      first->layer
          ? fmt::format("First difference: layer {} ({})", first->layer->index, first->layer->op)
          : "First difference: an input, so their run was not given what ours was",
      fmt::format("tensor {} {}, {} {}", tensor.index, quote(tensor.name), name_of(tensor.dtype),
                  graph::to_string(tensor.shape)),
      fmt::format("at {}: ours {}, theirs {}", graph::to_string(difference.index),
                  number_text(difference.ours), number_text(difference.theirs)),
      fmt::format("{} of {} elements differ, by up to {:.6g}", difference.count,
                  graph::element_count(tensor.shape), difference.largest)};
  if (!first->path.empty()) lines.insert(lines.begin() + 2, "file " + first->path);
  return lines;
}

std::vector<std::string> remarks_on(const DiffResult& result) {
  std::vector<std::string> remarks;
  remarks.reserve(result.unmatched.size());
  for (const std::string& path : result.unmatched) remarks.push_back("No tensor matches " + path);
  for (const LayerFinding& finding : result.findings) {
    if (!finding.short_size) continue;
    remarks.push_back(fmt::format("{} is short: only the first {} of {} elements are compared",
                                  finding.path, *finding.short_size,
                                  graph::element_count(finding.tensor.shape)));
  }
  if (result.runs > result.steps) {
    remarks.push_back(fmt::format("The log has {} runs, and run {} is compared; --steps chooses",
                                  result.runs, result.steps));
  }
  for (const std::string& name : result.matches) {
    remarks.push_back(
        fmt::format("Their run matches {0}: with --arithmetic {0} no layer is wrong", name));
  }
  if (result.has_state && result.steps == 1 && result.first() != nullptr) {
    remarks.emplace_back(
        "The model has state, and ours is its first run; --steps compares a later one");
  }
  const auto wrong = std::ranges::find_if(result.findings, [](const LayerFinding& finding) {
    return finding.layer && finding.blame == Blame::kWrong;
  });
  if (wrong != result.findings.end() && result.matches.empty()) {
    remarks.push_back(fmt::format(
        "For a unit test, give `assay export` the same model and inputs, and --layer {}",
        wrong->layer->index));
  }
  remarks.push_back(fmt::format(
      "{} same, {} wrong, {} inherited, {} undecided; {} of {} layers have no dump",
      result.count(Blame::kSame), result.count(Blame::kWrong), result.count(Blame::kInherited),
      result.count(Blame::kUndecided), result.undumped, result.layers));
  return remarks;
}

std::string to_text(const DiffResult& result) {
  std::string text;
  for (const std::string& line : headline_of(result)) {
    text += (text.empty() ? "" : "  ") + printable(line) + "\n";
  }
  if (result.first() != nullptr) text += "\n" + table_of(result) + "\n";
  for (const std::string& remark : remarks_on(result)) text += printable(remark) + "\n";
  return text;
}

}  // namespace assay::tools
