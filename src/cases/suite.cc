#include "cases/suite.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <chrono>
#include <filesystem>
#include <mutex>
#include <set>

#include "base/fail.h"
#include "formats/cmsis/read.h"
#include "runtime/thread_pool.h"

namespace assay::cases {
namespace {

namespace fs = std::filesystem;

constexpr const CaseKind* kKinds[] = {&kTosaCase, &kOracleCase, &kGoldenCase, &kMlirCase,
                                      &kCmsisCase};

class Finder {
 public:
  void add(const fs::path& path) {
    if (fs::is_directory(path)) return add_folder(path.has_filename() ? path : parent_of(path));
    if (!fs::exists(path)) fail<FileError>("{}: there is no such file or folder", path.string());
    const fs::path parent = parent_of(path);
    add_file(list(parent).folder, fs::canonical(parent), path.filename().string());
  }

  std::vector<Case> cases;

 private:
  struct Listing {
    std::shared_ptr<const Folder> folder;
    std::set<fs::path> subfolders;
  };

  static fs::path parent_of(const fs::path& path) {
    return path.has_parent_path() ? path.parent_path() : ".";
  }

  static Listing list(const fs::path& path) {
    Folder folder{path.string()};
    std::set<fs::path> subfolders;
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
      folder.entries.push_back(entry.path().filename().string());
      std::error_code broken_link;
      if (entry.is_directory(broken_link)) subfolders.insert(entry.path());
    }
    std::sort(folder.entries.begin(), folder.entries.end());
    return {std::make_shared<const Folder>(std::move(folder)), std::move(subfolders)};
  }

  void add_folder(const fs::path& path) {
    const fs::path identity = fs::canonical(path);
    if (!seen_.insert(identity.string()).second) return;
    const Listing listing = list(path);
    for (const std::string& file : listing.folder->entries)
      add_file(listing.folder, identity, file);
    for (const fs::path& subfolder : listing.subfolders) add_folder(subfolder);
  }

  void add_file(const std::shared_ptr<const Folder>& folder, const fs::path& identity,
                const std::string& file) {
    for (const CaseKind* kind : kKinds) {
      if (kind->recognizes(*folder, file) && seen_.insert((identity / file).string()).second) {
        cases.push_back(
            {kind->shares_folder ? folder->path_of(file) : folder->path, kind, folder, file});
      }
    }
  }

  // Paths may overlap, and links may form a cycle.
  std::set<std::string> seen_;
};

bool matches_any(const std::string& name, std::span<const std::string> filters) {
  return std::any_of(filters.begin(), filters.end(), [&](const std::string& filter) {
    return fnmatch(("*" + filter + "*").c_str(), name.c_str(), 0) == 0;
  });
}

}  // namespace

std::vector<Case> find_cases(std::span<const std::string> paths,
                             std::span<const std::string> filters) {
  Finder finder;
  try {
    for (const std::string& path : paths) finder.add(path);
  } catch (const fs::filesystem_error& error) {
    fail<FileError>("{}: cannot read: {}", error.path1().string(), error.code().message());
  }
  std::vector<Case> cases = std::move(finder.cases);
  const size_t found = cases.size();
  if (found == 0) {
    std::vector<std::string_view> kinds;
    for (const CaseKind* kind : kKinds) kinds.push_back(kind->description);
    fail<FileError>("found no case in {}; a case is {}", fmt::join(paths, ", "),
                    fmt::join(kinds, ", or "));
  }
  if (filters.empty()) return cases;
  std::erase_if(cases, [&](const Case& entry) { return !matches_any(entry.name, filters); });
  if (cases.empty()) {
    fail<FileError>("no case among the {} found matches {}", found, fmt::join(filters, " or "));
  }
  return cases;
}

CaseResult judge_case(std::string name, FunctionRef<Verdict()> judge) {
  const auto start = std::chrono::steady_clock::now();
  CaseResult result{std::move(name)};
  try {
    result.verdict = judge();
  } catch (const std::exception& error) {
    result.verdict = {Status::kFailed, error.what()};
  }
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

std::vector<CaseResult> judge_cases(std::span<const Case> cases, const TestSettings& settings,
                                    int threads, FunctionRef<void(const CaseResult&)> on_result) {
  check_tolerances(settings.rtol, settings.atol);
  if (!settings.operator_name.empty()) formats::cmsis::check_operator_name(settings.operator_name);
  std::vector<CaseResult> results(cases.size());
  std::mutex reporting;
  std::exception_ptr cannot_report;
  runtime::ThreadPool(threads).for_each(std::ssize(cases), [&](int64_t i, int /*thread*/) {
    const Case& entry = cases[i];
    results[i] = judge_case(entry.name,
                            [&] { return entry.kind->judge(*entry.folder, entry.file, settings); });
    const std::scoped_lock lock(reporting);
    try {
      on_result(results[i]);
    } catch (const Error&) {
      cannot_report = std::current_exception();
    }
  });
  if (cannot_report) std::rethrow_exception(cannot_report);
  return results;
}

}  // namespace assay::cases
