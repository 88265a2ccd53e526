#include "formats/benchdnn/batch.h"

#include <fmt/ranges.h>
#include <regex.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/benchdnn/options.h"
#include "formats/benchdnn/values.h"
#include "formats/sniff.h"
#include "graph/limits.h"

namespace assay::formats::benchdnn {
namespace {

namespace fs = std::filesystem;

// Of words and problems together. Files that include each other twice over can have any number.
constexpr size_t kMaxItems = 5'000'000;

struct Word {
  std::string text;
  int line = 0;
};

// "#" at the start of a word begins a comment, and "\" at or after its end joins the next one.
std::vector<Word> words_of(std::string_view file) {
  std::vector<Word> words;
  bool joins = false;
  int number = 0;
  for (const std::string_view line : fields(file, '\n')) {
    ++number;
    for (std::string_view text : split(line, " \t\r\v\f")) {
      if (text.front() == '#') break;
      if (words.empty() || (!joins && text != "\\")) words.push_back({"", number});
      joins = text.back() == '\\';
      if (joins) text.remove_suffix(1);
      words.back().text += text;
    }
  }
  std::erase_if(words, [](const Word& word) { return word.text.empty(); });
  return words;
}

// A basic POSIX expression, as benchdnn's --match takes.
class Pattern {
 public:
  explicit Pattern(const std::string& text) {
    if (regcomp(&compiled_, text.c_str(), REG_NOSUB) != 0) {
      fail<InputError>("it is not a regular expression");
    }
  }
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern() { regfree(&compiled_); }

  bool occurs_in(const std::string& text) const {
    return regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_;
};

// Batch files have names in quotes, which benchdnn keeps.
std::string text_to_match(Problem problem) {
  std::string& name =
      std::visit([](auto& sizes) -> std::string& { return sizes.name; }, problem.sizes);
  if (!name.empty()) name = '"' + name + '"';
  return fmt::to_string(fmt::join(arguments_of(problem), " "));
}

class Reader {
 public:
  Reader(const Driver& driver, const Limits& limits)
      : driver_(driver), limits_(limits), options_(driver) {}

  void read(std::string_view word) {
    count_item();
    if (word.starts_with("-v")) return;  // benchdnn's verbosity.
    if (!word.starts_with('-')) return add_problems(driver_.parse(word));
    if (word.starts_with("--") && word.substr(2) == driver_.name) return;
    const size_t equals = std::min(word.find('='), word.size());
    const std::string_view option = word.substr(0, equals);
    const std::string value(word.substr(std::min(equals + 1, word.size())));
    if (option == "--batch") return read_file_named(value);
    in_context(quote(word), [&] {
      if (option == "--reset") {
        options_.reset();
        pattern_.reset();
      } else if (option == "--match") {
        pattern_.emplace(value);
      } else {
        options_.set(option.starts_with("--") ? option.substr(2) : option, value);
        if (equals == word.size()) fail<InputError>("=VALUE must follow");
      }
    });
  }

  Batch finish() {
    const Mode& mode = options_.mode();
    problems_.erase(problems_.begin(),
                    problems_.begin() + std::min<int64_t>(mode.start, std::ssize(problems_)));
    return {mode, std::move(problems_)};
  }

 private:
  void count_item() {
    if (++items_ > kMaxItems) fail<LimitError>("there are over {} words and problems", kMaxItems);
  }

  void add_problems(const Sizes& sizes) {
    for (const std::shared_ptr<const Settings>& settings : options_.combinations()) {
      count_item();
      Problem problem{&driver_, sizes, settings};
      if (settings->batch != 0) std::get<Descriptor>(problem.sizes).batch = settings->batch;
      if (!pattern_ || pattern_->occurs_in(text_to_match(problem))) {
        problems_.push_back(std::move(problem));
      }
    }
  }

  // Beside the file that names it, in the working folder, or beside any file read so far.
  fs::path locate(const fs::path& name) const {
    std::vector<fs::path> candidates;
    if (!open_files_.empty()) candidates.push_back(open_files_.back().parent_path() / name);
    candidates.push_back(name);
    for (const fs::path& folder : folders_) candidates.push_back(folder / name);
    std::error_code ignored;
    const auto found =
        std::find_if(candidates.begin(), candidates.end(),
                     [&](const fs::path& path) { return fs::exists(path, ignored); });
    return found == candidates.end() ? name : *found;
  }

  void read_file_named(const std::string& name) {
    if (name.empty()) fail<InputError>("--batch must be followed by =FILE");
    const fs::path path = locate(name);
    const Bytes file = read_file(path.string(), limits_.file_bytes);
    for (const fs::path& open : open_files_) {
      std::error_code ignored;
      if (fs::equivalent(open, path, ignored))
        fail<InputError>("{} includes itself", path.string());
    }
    graph::check_nesting("batch files", std::ssize(open_files_), limits_);
    if (std::find(folders_.begin(), folders_.end(), path.parent_path()) == folders_.end()) {
      folders_.push_back(path.parent_path());
    }
    open_files_.push_back(path);
    for (const Word& word : words_of(text_of(file, path.string()))) {
      in_context(fmt::format("{}:{}", path.string(), word.line), [&] { read(word.text); });
    }
    open_files_.pop_back();
  }

  const Driver& driver_;
  const Limits& limits_;
  OptionValues options_;
  std::optional<Pattern> pattern_;
  std::vector<fs::path> open_files_;
  std::vector<fs::path> folders_;
  std::vector<Problem> problems_;
  size_t items_ = 0;
};

}  // namespace

Batch read_batch(const Driver& driver, std::span<const std::string> arguments,
                 const Limits& limits) {
  Reader reader(driver, limits);
  for (const std::string& argument : arguments) reader.read(argument);
  Batch batch = reader.finish();
  for (const std::string& argument : arguments) {
    const std::string name = argument.substr(0, argument.find('='));
    if (name == "--batch" || !name.starts_with('-')) batch.late_option.clear();
    if (name == "--match" || (name.starts_with("--") && describes_problems(name.substr(2)))) {
      batch.late_option = argument;
    }
  }
  return batch;
}

std::vector<std::string> arguments_of(const Problem& problem) {
  std::vector<std::string> arguments = problem.settings->words;
  std::erase_if(arguments, [](const std::string& word) { return word.starts_with("--mb="); });
  arguments.push_back(problem.with_sizes([](const auto& sizes) { return short_form(sizes); }));
  return arguments;
}

}  // namespace assay::formats::benchdnn
