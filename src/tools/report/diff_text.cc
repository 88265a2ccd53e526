#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "graph/graph.h"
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

std::string layer_text(const LayerInfo& layer) {
  return fmt::format("layer {} ({}){}", layer.index, layer.op, graph::at_location(layer.location));
}

std::string tensor_text(const TensorInfo& tensor, const std::optional<LayerInfo>& layer) {
  return fmt::format("{} of {}", quote(tensor.name), layer ? layer_text(*layer) : "the inputs");
}

void add_second_graph(const DiffResult& result, std::vector<std::string>& lines) {
  const std::optional<Counterpart>& counterpart = result.first()->counterpart;
  if (!result.departure || !counterpart) return;
  if (counterpart->layer) {
    lines.insert(lines.begin() + 1,
                 fmt::format("in {}: {}, tensor {}", result.against,
                             layer_text(*counterpart->layer), quote(counterpart->tensor.name)));
  }
  for (const LayerInfo& layer : result.departure->their_layers)
    lines.push_back("on the way there, theirs also has " + layer_text(layer));
  for (const size_t position : result.departure->last_agreeing) {
    const LayerFinding& agreeing = result.findings[position];
    if (!agreeing.counterpart) continue;
    lines.push_back(fmt::format(
        "last to agree: ours {}, and theirs {}", tensor_text(agreeing.tensor, agreeing.layer),
        tensor_text(agreeing.counterpart->tensor, agreeing.counterpart->layer)));
  }
}

std::vector<std::string> first_difference(const DiffResult& result) {
  const LayerFinding* first = result.first();
  if (first == nullptr && result.count(Blame::kInherited) == 0)
    return {"No difference from " + result.against};
  if (first == nullptr || !result.has_fault()) {
    return {"No layer is wrong in " + result.against,
            "floats are rounded otherwise, and the differences add up from layer to layer"};
  }
  const TensorInfo& tensor = first->tensor;
  const Difference& difference = first->total;
  const char* otherwise = result.departure ? "an output that no layer makes"
                                           : "an input, so their run was not given what ours was";
  std::vector<std::string> lines = {
      "First difference: " + (first->layer ? layer_text(*first->layer) : otherwise),
      fmt::format("tensor {} {}, {} {}", tensor.index, quote(tensor.name), name_of(tensor.dtype),
                  graph::to_string(tensor.shape)),
      fmt::format("at {}: ours {}, theirs {}", graph::to_string(difference.index),
                  number_text(difference.ours), number_text(difference.theirs)),
      fmt::format("{} of {} elements differ, by up to {:.6g}", difference.count,
                  graph::element_count(tensor.shape), difference.largest)};
  if (!first->path.empty()) lines.insert(lines.begin() + 2, "file " + first->path);
  add_second_graph(result, lines);
  return lines;
}

std::string text_table_of(const DiffResult& result) {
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
      text +=
          fmt::format("; or else a layer without a {} is: {}",
                      finding.counterpart ? "counterpart" : "dump", ranges_text(finding.undumped));
    }
  }
  if (!finding.matches.empty())
    text += fmt::format("; matches {}", fmt::join(finding.matches, " and "));
  const bool shows_location =
      finding.blame == Blame::kWrong && finding.layer && !finding.layer->location.empty();
  return shows_location ? text + ";" + graph::at_location(finding.layer->location) : text;
}

std::vector<std::string> headline_of(const DiffResult& result) {
  if (!result.passes) return first_difference(result);
  const PassFindings& passes = *result.passes;
  if (passes.culprit.empty()) return {"No pass changes the results in " + result.against};
  std::vector<std::string> lines = {passes.failure};
  if (passes.failure.empty()) lines = first_difference(result);
  lines.insert(lines.begin(),
               fmt::format("First pass that changes {}: {}, at line {} of the log",
                           passes.changes_outputs ? "the results"
                                                  : "a tensor, though no output for these inputs",
                           passes.culprit, passes.line));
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
  if (result.passes) {
    const std::vector<std::string>& skipped = result.passes->skipped;
    remarks.push_back(fmt::format("{} dumps compared, and {} not{}", result.passes->compared,
                                  skipped.size(),
                                  skipped.empty() ? "" : "; the first is " + skipped[0]));
    if (result.findings.empty()) return remarks;
  }
  remarks.push_back(
      fmt::format("{} same, {} wrong, {} inherited, {} undecided; {} of {} layers have no {}",
                  result.count(Blame::kSame), result.count(Blame::kWrong),
                  result.count(Blame::kInherited), result.count(Blame::kUndecided), result.undumped,
                  result.layers, result.departure ? "counterpart" : "dump"));
  return remarks;
}

std::string to_text(const DiffResult& result) {
  std::string text;
  for (const std::string& line : headline_of(result)) {
    text += (text.empty() ? "" : "  ") + printable(line) + "\n";
  }
  if (result.first() != nullptr && result.has_fault()) text += "\n" + text_table_of(result) + "\n";
  for (const std::string& remark : remarks_on(result)) text += printable(remark) + "\n";
  return text;
}

}  // namespace assay::tools
