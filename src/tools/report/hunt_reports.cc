#include "tools/report/hunt_reports.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "tools/json.h"
#include "tools/report/case_reports.h"

namespace assay::tools {
namespace {

std::string left_out_text(const std::vector<std::string>& reasons) {
  std::map<std::string_view, int64_t> counts;
  for (const std::string& reason : reasons) ++counts[reason];
  std::string text;
  for (const auto& [reason, count] : counts)
    text += fmt::format("Left out {}: {}\n", counted(count, "layer"), printable(reason));
  return text;
}

std::string coverage_table(const HuntResult& result) {
  std::map<std::string_view, std::pair<Tally, std::vector<std::string_view>>> rows;
  size_t width = std::string_view("operator").size();
  for (const auto& [kind, tally] : result.coverage) {
    auto& [sum, types] = rows[kind.first];
    sum = {sum.cases + tally.cases, sum.failed + tally.failed, sum.skipped + tally.skipped};
    types.push_back(kind.second);
    width = std::max(width, kind.first.size());
  }
  std::string text = fmt::format("{:{}}    cases   failed  types\n", "operator", width);
  for (const auto& [op, row] : rows) {
    const auto& [sum, types] = row;
    text += fmt::format("{:{}} {:8} {:8}  {}\n", op, width, sum.cases, sum.failed,
                        types.size() > 8 ? counted(std::ssize(types), "type")
                                         : fmt::to_string(fmt::join(types, " ")));
  }
  return text;
}

std::string finding_text(const Finding& finding) {
  const cases::Response& response = finding.failure.response;
  std::string text = fmt::format("{}: {}\n", name_of(response.fault), printable(finding.summary));
  const std::vector<std::string_view> lines = split(response.detail, "\r\n");
  if (!lines.empty()) text += fmt::format("  {}\n", printable(lines.back()));

  if (!finding.replay.empty()) text += fmt::format("  {}\n", printable(finding.replay));
  return text;
}

Json json_of(const Tally& tally) {
  return {{"cases", tally.cases}, {"failed", tally.failed}, {"skipped", tally.skipped}};
}

}  // namespace

std::string to_text(const GenerateResult& result) {
  const std::string folder =
      result.cases.empty() ? "" : std::filesystem::path(result.cases[0].folder).parent_path();
  return left_out_text(result.left_out) + fmt::format("Wrote {} to {}\n",
                                                      counted(std::ssize(result.cases), "case"),
                                                      printable(folder));
}

std::string to_json(const GenerateResult& result) {
  Json report = {{"cases", Json::array()}, {"left_out", result.left_out}};
  for (const GeneratedCase& each : result.cases)
    report["cases"].push_back(
        {{"folder", each.folder}, {"operator", each.op}, {"type", each.type}});
  return json_line(report);
}

std::string to_text(const HuntResult& result) {
  std::string text = coverage_table(result) + "\n";
  for (const Finding& finding : result.findings) text += finding_text(finding) + "\n";
  if (result.unlisted > 0)
    text +=
        fmt::format("Not listed: {} like these\n", counted(result.unlisted, "more shrunk case"));
  text += left_out_text(result.left_out);
  for (const auto& [reason, count] : result.skips)
    text += fmt::format("Skipped {}: {}\n", counted(count, "case"), reason);
  return text + fmt::format("{}{} in {:.1f} s, {} failed, {}\n",
                            result.is_interrupted ? "Interrupted after " : "",
                            counted(result.total.cases, "case"),
                            result.seconds + result.shrinking_seconds, result.total.failed,
                            counted(std::ssize(result.findings), "finding"));
}

std::string to_json(const HuntResult& result) {
  Json report = json_of(result.total);
  report.update({{"seed", result.seed},
                 {"seconds", result.seconds},
                 {"shrinking_seconds", result.shrinking_seconds},
                 {"interrupted", result.is_interrupted},
                 {"findings", Json::array()},
                 {"unlisted", result.unlisted},
                 {"coverage", Json::array()},
                 {"skips", Json::array()},
                 {"left_out", result.left_out}});
  for (const Finding& finding : result.findings) {
    const cases::Specimen& specimen = finding.failure.specimen;
    const cases::Response& response = finding.failure.response;
    report["findings"].push_back({{"kind", name_of(response.fault)},
                                  {"summary", finding.summary},
                                  {"operator", specimen.op},
                                  {"type", specimen.type},
                                  {"symptom", response.symptom},
                                  {"detail", response.detail},
                                  {"count", finding.count},
                                  {"also", finding.also},
                                  {"index", specimen.index < 0 ? Json() : Json(specimen.index)},
                                  {"folder", finding.folder},
                                  {"replay", finding.replay}});
  }
  for (const auto& [kind, tally] : result.coverage) {
    Json& row =
        report["coverage"].emplace_back(Json{{"operator", kind.first}, {"type", kind.second}});
    row.update(json_of(tally));
  }
  for (const auto& [reason, count] : result.skips)
    report["skips"].push_back({{"reason", reason}, {"count", count}});
  return json_line(report);
}

std::string to_junit(const HuntResult& result, std::string_view suite) {
  std::vector<cases::CaseResult> tests;
  for (const auto& [kind, tally] : result.coverage) {
    cases::Verdict& verdict = tests.emplace_back(kind.first + " " + kind.second).verdict;
    verdict.note = fmt::format("{}, {} failed, {} skipped", counted(tally.cases, "case"),
                               tally.failed, tally.skipped);
    if (tally.skipped == tally.cases) verdict = {cases::Status::kSkipped, verdict.note};
    if (tally.failed == 0) continue;
    verdict = {cases::Status::kFailed, verdict.note};
    for (const Finding& finding : result.findings) {
      const cases::Specimen& shrunk = finding.failure.specimen;
      if (kind.first.ends_with(" layers") ||
          (shrunk.op == kind.first && shrunk.type.starts_with(kind.second)))
        verdict.message += fmt::format("; {} ({})", finding.summary, finding.folder);
    }
  }
  return to_junit(tests, suite);
}

}  // namespace assay::tools
