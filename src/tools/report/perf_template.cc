#include "tools/report/perf_template.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/benchdnn/values.h"

namespace assay::tools {
namespace {

namespace benchdnn = formats::benchdnn;

constexpr std::string_view kStart = "perf,%engine%,%impl%,%name%";
constexpr std::string_view kFigures = "%Gops%,%+ctime%,%-time%,%-Gflops%,%0time%,%0Gflops%";

// Those of other drivers, which benchdnn leaves empty for these.
constexpr std::string_view kEmptyFields =
    "activation axis cfg ddt direction dt flags group prop stat_tag tag";

// What a line is made from. `nanoseconds` is the least, mean or largest time, as the field asks.
struct Facts {
  const benchdnn::Problem& problem;
  const Timing& timing;
  size_t index;
  double nanoseconds = 0;

  // As the user gave it.
  std::string option(std::string_view name, std::string_view usual) const {
    const std::string start = fmt::format("--{}=", name);
    for (const std::string& word : problem.settings->words) {
      if (word.starts_with(start)) return word.substr(start.size());
    }
    return std::string(usual);
  }
  std::string of_images(std::string_view name, std::string_view usual) const {
    return problem.driver->has_images ? option(name, usual) : "";
  }
  double per_second(double amount) const { return amount * 1e9 / std::max(nanoseconds, 1.0); }
  double bytes() const { return static_cast<double>(timing.input_bytes + timing.output_bytes); }
  double load_milliseconds() const { return static_cast<double>(timing.load_nanoseconds) / 1e6; }
};

std::string types(const Facts& facts) {
  const std::string given = facts.option("dt", "f32");
  return given.find(':') == std::string::npos ? fmt::format("{0}:{0}:{0}", given) : given;
}

std::string attributes(const Facts& facts) {
  std::vector<std::string> words = facts.problem.settings->words;
  std::erase_if(words, [](const std::string& word) { return !word.starts_with("--attr-"); });
  return fmt::to_string(fmt::join(words, " "));
}

struct TextField {
  std::string_view name;
  std::string (*text)(const Facts&);
};

constexpr TextField kTextFields[] = {
    {"alg", [](const Facts& f) { return f.of_images("alg", "direct"); }},
    {"attr", attributes},
    {"bia_dt",
     [](const Facts& f) {
       return f.problem.settings->implies_bias ? "f32" : f.option("bia-dt", "undef");
     }},
    {"ctx-exe", [](const Facts&) { return std::string("auto"); }},
    {"ctx-init", [](const Facts&) { return std::string("auto"); }},
    {"desc", [](const Facts& f) { return arguments_of(f.problem).back(); }},
    {"dir", [](const Facts& f) { return f.of_images("dir", "FWD_B"); }},
    {"driver", [](const Facts& f) { return std::string(f.problem.driver->name); }},
    {"dtag", [](const Facts& f) { return f.option("dtag", "any"); }},
    {"engine", [](const Facts&) { return std::string("cpu"); }},
    {"idx", [](const Facts& f) { return std::to_string(f.index); }},
    {"impl", [](const Facts& f) { return f.timing.kernel; }},
    {"mb", [](const Facts& f) { return f.of_images("mb", "0"); }},
    {"name", [](const Facts& f) { return f.problem.name(); }},
    {"prb",
     [](const Facts& f) {
       return fmt::format("--mode=P --{} {}", f.problem.driver->name,
                          fmt::join(arguments_of(f.problem), " "));
     }},
    {"sdt", types},
    {"stag", [](const Facts& f) { return f.option("stag", "any"); }},
    {"wtag", [](const Facts& f) { return f.option("wtag", "any"); }},
};

struct NumberField {
  std::string_view name;
  double (*number)(const Facts&);
};

// Assay counts no clock cycles, and prepares a problem in one step.
constexpr NumberField kNumberFields[] = {
    {"bw", [](const Facts& f) { return f.per_second(f.bytes()); }},
    {"clocks", [](const Facts&) { return 0.0; }},
    {"cpdtime", [](const Facts&) { return 0.0; }},
    {"cptime", [](const Facts& f) { return f.load_milliseconds(); }},
    {"ctime", [](const Facts& f) { return f.load_milliseconds(); }},
    {"flops", [](const Facts& f) { return f.per_second(f.problem.operations()); }},
    {"freq", [](const Facts&) { return 0.0; }},
    {"ibytes", [](const Facts& f) { return static_cast<double>(f.timing.input_bytes); }},
    {"iobytes", [](const Facts& f) { return f.bytes(); }},
    {"obytes", [](const Facts& f) { return static_cast<double>(f.timing.output_bytes); }},
    {"ops", [](const Facts& f) { return f.problem.operations(); }},
    {"time", [](const Facts& f) { return f.nanoseconds / 1e6; }},
};

// What stands between two percent signs: a statistic, a unit and a name.
class Field {
 public:
  explicit Field(std::string_view text) {
    std::string_view name = text;
    const auto take = [&](std::string_view letters) -> size_t {
      const size_t found = name.empty() ? letters.npos : letters.find(name.front());
      if (found == letters.npos) return 0;
      name.remove_prefix(1);
      return found + 1;
    };
    statistic_ = take("-0+");
    unit_ = std::pow(1000.0, static_cast<double>(take("KMG")));
    text_ = std::ranges::find(kTextFields, name, &TextField::name);
    number_ = std::ranges::find(kNumberFields, name, &NumberField::name);
    if (text_ == std::end(kTextFields) && number_ == std::end(kNumberFields) &&
        !lists(kEmptyFields, name)) {
      fail<InputError>("--perf-template has no field {}", quote(text));
    }
  }

  std::string value(Facts facts) const {
    const Timing& timing = facts.timing;
    const auto least = static_cast<double>(timing.min_nanoseconds);
    facts.nanoseconds = std::array{least, least, timing.mean_nanoseconds,
                                   static_cast<double>(timing.max_nanoseconds)}[statistic_];
    if (text_ != std::end(kTextFields)) return printable(text_->text(facts));
    return number_ == std::end(kNumberFields) ? ""
                                              : fmt::format("{:g}", number_->number(facts) / unit_);
  }

 private:
  size_t statistic_;
  double unit_;
  const TextField* text_;
  const NumberField* number_;
};

}  // namespace

PerfTemplate::PerfTemplate(std::string_view text, const benchdnn::Driver& driver) : text_(text) {
  if (text == "def") text_ = fmt::format("{},%prb%,{}", kStart, kFigures);
  if (text == "csv")
    text_ = fmt::format("{},{},%attr%,%desc%,{}", kStart, driver.csv_columns, kFigures);
  const std::vector<std::string_view> parts = benchdnn::fields(text_, '%');
  if (parts.size() % 2 == 0) fail<InputError>("the last field of --perf-template has no closing %");
  for (size_t i = 1; i < parts.size(); i += 2) Field{parts[i]};
}

std::string PerfTemplate::header() const { return fmt::format("Template entries: {}\n", text_); }

std::string PerfTemplate::line(const benchdnn::Problem& problem, const Timing& timing,
                               size_t index) const {
  const std::vector<std::string_view> parts = benchdnn::fields(text_, '%');
  std::string line;
  for (size_t i = 0; i < parts.size(); ++i) {
    line += i % 2 == 0 ? std::string(parts[i]) : Field(parts[i]).value({problem, timing, index});
  }
  return line + "\n";
}

}  // namespace assay::tools
