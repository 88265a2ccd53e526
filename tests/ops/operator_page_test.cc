// Keeps docs/operators.md in step with the operator table. ASSAY_UPDATE_DOCS=1 rewrites it.
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/tosa/schema.h"
#include "ops/operator.h"

namespace assay::ops {
namespace {

constexpr const char* kPage = "docs/operators.md";
constexpr std::string_view kMarker = "<!-- Made from the operator table. -->\n";

std::string_view first_version(const Operator& op) {
  if (lists(op.needs, kExtra)) return "extra";
  const auto is_draft = [](const TypeRule& rule) { return lists(rule.needs, "1.1"); };
  const bool only_draft =
      !op.types.empty() && std::all_of(op.types.begin(), op.types.end(), is_draft);
  if (only_draft || lists(op.needs, "1.1")) return "1.1";
  const formats::tosa::Enumerators legacy = formats::tosa::operator_names({.major = 0});
  const auto found = std::find(legacy.begin(), legacy.end(), name_of(op.id));
  if (found == legacy.end()) return "1.0";
  return found < std::find(legacy.begin(), legacy.end(), "FFT2D") ? "0.30" : "0.80";
}

std::string describe(const TypeRule& rule) {
  std::vector<std::string> variables;
  for (const std::string_view choices : split(rule.types, " ")) {
    variables.push_back(fmt::to_string(fmt::join(split(choices, "|"), "/")));
  }
  const std::string needs = rule.needs == kExtra ? "extra" : std::string(rule.needs);
  return fmt::format("{}{}", fmt::join(variables, ", "), needs.empty() ? "" : " (" + needs + ")");
}

std::string tables() {
  std::string text;
  for (const Family& family : operator_table()) {
    text += fmt::format(
        "\n## {}\n\n| Operator | Since | Operands | Attributes | Types |\n|---|---|---|---|---|\n",
        family.name);
    for (const Operator& op : family.operators) {
      std::vector<std::string> rules(op.types.size());
      std::transform(op.types.begin(), op.types.end(), rules.begin(), describe);
      std::vector<std::string_view> attributes(op.attributes.size());
      std::ranges::transform(op.attributes, attributes.begin(), &graph::AttributeKey::name);
      text += fmt::format("| {} | {} | `{}` | {} | {} |\n", op.id, first_version(op), op.signature,
                          fmt::join(attributes, ", "), fmt::join(rules, "<br>"));
    }
  }
  return text;
}

TEST(OperatorTable, IsWhatTheDocsShow) {
  const std::string page(read_file(kPage).text());
  const std::string current = page.substr(0, page.find(kMarker) + kMarker.size()) + tables();
  if (std::getenv("ASSAY_UPDATE_DOCS") != nullptr) write_file(kPage, current);
  EXPECT_TRUE(read_file(kPage).text() == current) << "run this test with ASSAY_UPDATE_DOCS=1";
}

TEST(OperatorTable, HasOneRowForEachEnumerator) {
  std::vector<std::string_view> names;
  for (const Family& family : operator_table()) {
    for (const Operator& op : family.operators) names.push_back(name_of(op.id));
  }
  EXPECT_TRUE(std::ranges::is_permutation(names, kOpNames));
}

TEST(OperatorTable, HasEveryOperatorOfTheSchema) {
  for (const std::string_view name : formats::tosa::operator_names({}).subspan(1)) {
    if (name != "VARIABLE") {
      ASSERT_TRUE(op_named(name)) << name;
      EXPECT_EQ(name_of(operator_of(*op_named(name)).id), name);
    }
  }
}

}  // namespace
}  // namespace assay::ops
