#include "formats/benchdnn/options.h"

#include <algorithm>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/benchdnn/values.h"

namespace assay::formats::benchdnn {
namespace {

using Value = std::string_view;
using enum Policies;

constexpr size_t kMaxCombinations = 100'000;

// These steer oneDNN or benchdnn's printing, and change no problem.
constexpr std::string_view kIgnored =
    "allow-enum-tags-only attr-same-pd-check canonical check-ref-impl cpu-isa-hints ctx-exe "
    "ctx-init execution-mode fast-ref global-impl global-skip-impl impl mem-check memory-kind "
    "mode-modifier skip-impl stream-kind verbose";

int64_t parse_count(Value value) {
  const int64_t count = parse_integer(value);
  if (count < 0) fail<InputError>("it must not be negative");
  return count;
}

void set_direction(Settings& settings, Value value) {
  using enum Direction;
  if (is_one_of(value, "bwd_dw")) fail<UnsupportedError>("it is not a direction of convolutions");
  constexpr std::pair<Direction, bool> kDirections[] = {
      {kForward, true},       {kForward, false},         {kForward, false},
      {kBackwardData, false}, {kBackwardWeights, false}, {kBackwardWeights, true}};
  std::tie(settings.direction, settings.implies_bias) =
      kDirections[parse_choice(value, "fwd_b fwd_d fwd_i bwd_d bwd_w bwd_wb")];
}

void set_types(Settings& settings, Value value) {
  std::vector<Value> types = fields(value, ':');
  if (types.size() == 1) types.resize(3, value);
  if (types.size() != 3) fail<InputError>("the form is TYPE or SRC:WEI:DST");
  settings.source_type = parse_type(types[0]);
  settings.weight_type = parse_type(types[1]);
  settings.destination_type = parse_type(types[2]);
}

void set_bias_type(Settings& settings, Value value) {
  if (value != "undef") settings.stated_bias_type = parse_type(value);
}

void refuse_unless(bool is_default) {
  if (!is_default) fail<UnsupportedError>("it is not supported");
}

void refuse(Settings& /*settings*/, Value /*value*/) { refuse_unless(false); }

// Assay prepares each problem for its sizes, so it is the same one whichever are left open.
void check_runtime_masks(Settings& /*settings*/, Value value) {
  const std::vector<Value> masks = fields(value, ':');
  if (masks.size() > 2) fail<InputError>("the form is SRC[:WEI]");
  for (const Value mask : masks) {
    if (!mask.empty()) parse_count(mask);
  }
}

enum class Scope { kAllDrivers, kImages, kMatrices, kWholeRun };
using enum Scope;

struct Option {
  std::string_view name;
  void (*apply)(Settings&, Value);
  Scope scope = kAllDrivers;

  bool survives_reset() const { return scope == kWholeRun; }
  bool belongs_to(const Driver& driver) const {
    return scope != (driver.has_images ? kMatrices : kImages);
  }
};

// In the order of benchdnn's loops, the outermost first. An empty value is the default.
constexpr Option kOptions[] = {
    {"dir", set_direction, kImages},
    {"dt", set_types},
    {"bia-dt", set_bias_type, kImages},
    {"stag", [](Settings& s, Value v) { s.source_tag = Tag(v); }},
    {"wtag", [](Settings& s, Value v) { s.weight_tag = Tag(v); }},
    {"dtag", [](Settings& s, Value v) { s.destination_tag = Tag(v); }},
    {"encoding", [](Settings&, Value v) { refuse_unless(v == "::"); }, kMatrices},
    {"grouped", refuse, kMatrices},
    {"strides", [](Settings&, Value v) { refuse_unless(v == "::"); }},
    {"runtime_dims_masks", check_runtime_masks, kMatrices},
    {"alg",
     [](Settings&, Value v) {
       parse_choice(v,
                    "direct wino auto convolution_direct convolution_winograd convolution_auto "
                    "deconvolution_direct deconvolution_wino");
     },
     kImages},
    {"attr-scales", [](Settings& s, Value v) { s.scales = parse_scales(v, kOfImages); }, kImages},
    {"attr-scales", [](Settings& s, Value v) { s.scales = parse_scales(v, kOfMatrices); },
     kMatrices},
    {"attr-zero-points",
     [](Settings& s, Value v) { s.zero_points = parse_zero_points(v, kOfImages); }, kImages},
    {"attr-zero-points",
     [](Settings& s, Value v) { s.zero_points = parse_zero_points(v, kOfMatrices); }, kMatrices},
    {"attr-post-ops", [](Settings& s, Value v) { s.post_ops = parse_post_ops(v); }},
    {"attr-scratchpad", [](Settings&, Value v) { parse_choice(v, "library user"); }},
    {"attr-fpmath",
     [](Settings&, Value v) { parse_choice(fields(v, ':')[0], "strict bf16 f16 tf32 any"); }},
    {"attr-acc-mode",
     [](Settings&, Value v) { parse_choice(v, "strict relaxed any f32 s32 f16"); }},
    {"attr-deterministic", [](Settings&, Value v) { parse_choice(v, "true false 1 0"); }},
    {"attr-rounding-mode",
     [](Settings&, Value v) { refuse_unless(v.find("stochastic") == Value::npos); }},
    {"attr-dropout", refuse},
    {"attr-precomputed-reductions", refuse},
    {"cfg", refuse},
    {"mb", [](Settings& s, Value v) { s.batch = parse_count(v); }, kImages},
    {"bia-dt", set_bias_type, kMatrices},
    {"bia_mask", [](Settings& s, Value v) { s.bias_mask = parse_count(v); }, kMatrices},
    {"engine",
     [](Settings&, Value v) { refuse_unless(parse_choice(fields(v, ':')[0], "cpu gpu") == 0); },
     kWholeRun},
    {"cold-cache", [](Settings&, Value v) { refuse_unless(v == "none"); }, kWholeRun},
    {"num-streams", [](Settings&, Value v) { refuse_unless(parse_count(v) == 1); }, kWholeRun},
    {"repeats-per-prb", [](Settings&, Value v) { refuse_unless(parse_count(v) == 1); }, kWholeRun},
    {"buffer-prefix", refuse, kWholeRun},
    {"mode", [](Settings&, Value v) { refuse_unless(parse_choice(v, "c p cp f l i r b s") <= 3); },
     kWholeRun},
};

void apply_option(const Option& option, const std::string& value, Settings& settings) {
  if (value.empty()) return;
  const std::string word = fmt::format("--{}={}", option.name, value);
  if (!option.survives_reset()) settings.words.push_back(word);
  try {
    option.apply(settings, value);
  } catch (const UnsupportedError& error) {
    if (settings.skip_reason.empty()) {
      settings.skip_reason = fmt::format("{}: {}", printable(word), error.what());
    }
  }
}

// Returns whether the option is the mode's alone.
bool set_mode(Mode& mode, std::string_view name, Value value) {
  if (name == "mode") {
    mode.time = is_one_of(value, "p cp f");
    mode.check = !mode.time || is_one_of(value, "cp");
    if (is_one_of(value, "f")) mode.max_milliseconds = 10;
    return false;
  }
  if (name == "max-ms-per-prb") {
    mode.max_milliseconds = value.empty() ? Mode().max_milliseconds : parse_real(value);
    if (mode.max_milliseconds < 0) fail<InputError>("it must not be negative");
  } else if (name == "fix-times-per-prb") {
    mode.runs = value.empty() ? 0 : parse_count(value);
  } else if (name == "start") {
    mode.start = value.empty() ? 0 : parse_count(value);
  } else if (name == "perf-template") {
    mode.perf_template = value.empty() ? "def" : value;
  } else if (name == "summary") {
    // The other values choose parts of benchdnn's summary that Assay does not print.
    if (is_one_of(value, "benchdnn")) mode.prints_counts = true;
  } else {
    return false;
  }
  return true;
}

}  // namespace

bool only_steers(std::string_view argument) {
  return lists(
      "--alg --attr-acc-mode --attr-deterministic --attr-fpmath --attr-scratchpad "
      "--runtime_dims_masks",
      argument.substr(0, argument.find('=')));
}

bool describes_problems(std::string_view name) {
  return std::ranges::any_of(kOptions, [&](const Option& option) {
    return option.name == name && !option.survives_reset();
  });
}

void OptionValues::set(std::string_view name, std::string_view value) {
  if (is_one_of(name, kIgnored) || set_mode(mode_, name, value)) return;
  if (name == "bia_dt") name = "bia-dt";  // Its older spelling.
  const Option* option = std::find_if(
      std::begin(kOptions), std::end(kOptions),
      [&](const Option& known) { return known.name == name && known.belongs_to(driver_); });
  if (option == std::end(kOptions)) fail<InputError>("there is no such option");
  std::vector<std::string>& list = lists_[option - kOptions];
  list.clear();
  for (const Value item : fields(value, ',')) {
    Settings trial;  // A misspelling is an error on this line, whether a problem follows or not.
    apply_option(*option, list.emplace_back(item), trial);
  }
  combinations_.clear();
}

void OptionValues::reset() {
  std::erase_if(lists_, [](const auto& entry) { return !kOptions[entry.first].survives_reset(); });
  combinations_.clear();
}

const std::vector<std::shared_ptr<const Settings>>& OptionValues::combinations() {
  if (!combinations_.empty()) return combinations_;
  std::vector<Settings> partial = {{.implies_bias = driver_.has_images}};
  for (const auto& [row, values] : lists_) {
    if (partial.size() * values.size() > kMaxCombinations) {
      fail<LimitError>("the options have more than {} combinations", kMaxCombinations);
    }
    std::vector<Settings> extended;
    for (const Settings& settings : partial) {
      // benchdnn does not repeat a problem for the masks of a bias that it lacks.
      if (kOptions[row].name == "bia_mask" && !settings.bias_type()) {
        extended.push_back(settings);
        continue;
      }
      for (const std::string& value : values) {
        apply_option(kOptions[row], value, extended.emplace_back(settings));
      }
    }
    partial = std::move(extended);
  }
  for (Settings& settings : partial) {
    combinations_.push_back(std::make_shared<const Settings>(std::move(settings)));
  }
  return combinations_;
}

}  // namespace assay::formats::benchdnn
