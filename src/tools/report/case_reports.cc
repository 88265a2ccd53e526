#include "tools/report/case_reports.h"

#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "tools/json.h"
#include "tools/report/markup.h"

namespace assay::tools {
namespace {

struct StatusNames {
  std::string_view label;
  std::string_view json;
  std::string_view junit_element;
};

const StatusNames& names_of(cases::Status status) {
  static constexpr StatusNames kNames[] = {
      {"PASS", "passed", ""}, {"FAIL", "failed", "failure"}, {"SKIP", "skipped", "skipped"}};
  return kNames[static_cast<int>(status)];
}

std::string junit_case(const cases::CaseResult& result, std::string_view suite) {
  const cases::Verdict& verdict = result.verdict;
  std::string body;
  if (verdict.status != cases::Status::kPassed) {
    body = fmt::format("<{0} message=\"{1}\">{1}</{0}>", names_of(verdict.status).junit_element,
                       markup_text(verdict.message));
  }
  if (!verdict.note.empty()) body += "<system-out>" + markup_text(verdict.note) + "</system-out>";
  return fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.6f}\">{}</testcase>\n",
                     markup_text(suite), markup_text(result.name), result.seconds, body);
}

}  // namespace

std::string_view name_of(cases::Status status) { return names_of(status).json; }

std::string to_text(const cases::CaseResult& result) {
  const cases::Verdict& verdict = result.verdict;
  return fmt::format("{} {}{}{}\n", names_of(verdict.status).label, printable(result.name),
                     verdict.message.empty() ? "" : ": ", printable(verdict.message));
}

std::string summary_text(std::span<const cases::CaseResult> results) {
  std::map<std::string_view, int> notes;
  for (const cases::CaseResult& result : results) {
    if (!result.verdict.note.empty()) ++notes[result.verdict.note];
  }
  std::string text;
  for (const auto& [note, cases] : notes) {
    text += fmt::format("Note on {} {}: {}\n", cases, cases == 1 ? "case" : "cases", note);
  }
  return text + fmt::format("{} passed, {} failed, {} skipped\n",
                            count(results, cases::Status::kPassed),
                            count(results, cases::Status::kFailed),
                            count(results, cases::Status::kSkipped));
}

std::string to_json(std::span<const cases::CaseResult> results) {
  Json report;
  for (const cases::Status status :
       {cases::Status::kPassed, cases::Status::kFailed, cases::Status::kSkipped}) {
    report[names_of(status).json] = count(results, status);
  }
  Json& cases = report["cases"] = Json::array();
  for (const cases::CaseResult& result : results) {
    cases.push_back({{"name", result.name},
                     {"status", names_of(result.verdict.status).json},
                     {"message", result.verdict.message},
                     {"note", result.verdict.note},
                     {"seconds", result.seconds}});
  }
  return json_line(report);
}

std::string to_junit(std::span<const cases::CaseResult> results, std::string_view suite) {
  std::string cases;
  double seconds = 0;
  for (const cases::CaseResult& result : results) {
    cases += junit_case(result, suite);
    seconds += result.seconds;
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuites {0}>\n  <testsuite name=\"{1}\" {0}>\n{2}  </testsuite>\n</testsuites>\n",
      fmt::format(R"(tests="{}" failures="{}" errors="0" skipped="{}" time="{:.6f}")",
                  results.size(), count(results, cases::Status::kFailed),
                  count(results, cases::Status::kSkipped), seconds),
      markup_text(suite), cases);
}

}  // namespace assay::tools
