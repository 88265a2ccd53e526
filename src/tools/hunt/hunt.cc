#include "tools/hunt/hunt.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include <fmt/ranges.h>
#include "base/drafts.h"
#include "base/fail.h"
#include "cases/generate/original.h"
#include "tools/hunt/examiner.h"
#include "tools/hunt/groups.h"
#include "tools/hunt/process.h"

namespace assay::tools {
namespace {

using cases::Failure;
using cases::Fault;
using cases::Response;
using cases::Specimen;

constexpr int64_t kUsualCount = 1000, kUsualCountOnRunner = 20'000;
constexpr int64_t kMostBatchBytes = 64 << 20;
constexpr double kBatchSeconds = 0.5;

// Before hours of work, and not after.
void expect_writable(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error = {errno, std::generic_category()};
  if (error) fail<FileError>("{}: cannot write: {}", folder, error.message());
}

void count(HuntResult& result, const std::string& op, const Specimen& specimen,
           const Response& response) {
  for (Tally* tally : {&result.total, &result.coverage[{op, specimen.type}]}) {
    ++tally->cases;
    tally->failed += response.has_failed() ? 1 : 0;
    tally->skipped += response.fault == Fault::kSkipped ? 1 : 0;
  }
  if (response.fault == Fault::kSkipped) ++result.skips[response.symptom];
}

// What was found is saved however `work` ends.
template <class Work, class Conclude>
void keep_findings(HuntResult& result, const Target& target, const TrialOptions& options,
                   const Work& work, const Conclude& conclude) {
  if (!options.folder.empty()) expect_writable(options.folder);
  std::exception_ptr failure;
  try {
    work();
  } catch (const cases::Interrupted&) {
    result.is_interrupted = true;
  } catch (const Error&) {
    failure = std::current_exception();
  }
  conclude();
  for (Finding& finding : result.findings) {
    if (finding.summary.empty()) finding.summary = summary_of(finding.failure);
    if (const std::vector<std::string>& also = finding.also; !also.empty()) {
      finding.summary += also.size() > 6
                             ? fmt::format("; the same in {} more operators", also.size())
                             : fmt::format("; the same in {}", fmt::join(also, ", "));
    }
    if (options.folder.empty()) continue;
    finding.folder = std::filesystem::path(options.folder) / folder_name(finding);
    finding.replay = target.replay(finding.folder, options.tolerance);
    write_folder(finding.folder, finding_files(finding));
  }
  if (failure) std::rethrow_exception(failure);
  if (!result.is_interrupted && result.total.skipped == result.total.cases && !result.skips.empty())
    fail<InputError>("no case could be run: {}", result.skips.begin()->first);
}

class Hunter {
 public:
  Hunter(const HuntRequest& request, Target& target, const TrialOptions& options)
      : request_(request),
        examiner_(target, options),
        effort_(target.effort()),
        generator_(make_generator(request.cases, target.runner_bytes())),
        count_(request.count.value_or(request.seconds             ? INT64_MAX
                                      : target.runner_bytes() > 0 ? kUsualCountOnRunner
                                                                  : kUsualCount)) {
    result.seed = request.cases.seed;
    result.left_out = generator_.left_out();
  }

  void search(FunctionRef<void(int64_t, int64_t)> progress) {
    const Clock::time_point start = Clock::now();
    const double seconds = request_.seconds.value_or(INFINITY);
    progress(0, std::min<int64_t>(count_, INT32_MAX));
    for (int64_t batch = 2; result.total.cases < count_ && result.seconds < seconds;) {
      const Clock::time_point batch_start = Clock::now();
      const std::vector<Specimen> specimens = next_cases(batch);
      std::vector<Response> responses = examiner_.run(specimens);
      batch = seconds_since(batch_start) > kBatchSeconds
                  ? std::max<int64_t>(batch / 2, 2)
                  : std::min(2 * batch, effort_.largest_batch);
      for (size_t i = 0; i < specimens.size(); ++i) record(specimens[i], std::move(responses[i]));
      // One of each group is shrunk at once, so that an interrupted hunt has it.
      for (Group& group : groups_) {
        if (group.findings.empty()) shrink_next(group);
      }
      result.seconds = seconds_since(start) - result.shrinking_seconds;
      const double share =
          std::max(result.seconds / seconds,
                   static_cast<double>(result.total.cases) / static_cast<double>(count_));
      progress(result.total.cases,
               std::max(result.total.cases, static_cast<int64_t>(std::llround(
                                                static_cast<double>(result.total.cases) / share))));
    }
  }

  void shrink_more() {
    for (Group& group : groups_) {
      // Each failing run of a hang takes the whole timeout.
      const bool is_slow = group.first.response.fault == Fault::kTimeout;
      const int least = is_slow ? 2 : effort_.least_shrunk,
                most = is_slow ? 2 : effort_.most_shrunk;
      while (group.tried < most &&
             (group.tried < least ? !group.suspects.empty() : group.has_unexplained()))
        shrink_next(group);
    }
  }

  void conclude() {
    for (Group& group : groups_) {
      if (group.findings.empty()) group.findings.push_back({group.first});
      for (Finding& finding : group.findings) {
        finding.count = group.count;
        result.findings.push_back(std::move(finding));
      }
    }
    result.unlisted = keep_distinct(result.findings);
  }

  HuntResult result;

 private:
  std::vector<Specimen> next_cases(int64_t batch) const {
    std::vector<Specimen> specimens;
    const int64_t first = result.total.cases, end = first + std::min(batch, count_ - first);
    specimens.reserve(end - first);
    for (int64_t index = first, bytes = 0; index < end && bytes < kMostBatchBytes; ++index) {
      if (PostponedEnd::is_due()) throw cases::Interrupted();
      bytes += specimens.emplace_back(generator_.at(index)).bytes();
    }
    return specimens;
  }

  void record(const Specimen& specimen, Response response) {
    const std::string op =
        specimen.layers > 1 ? fmt::format("{} layers", request_.cases.layers) : specimen.op;
    count(result, op, specimen, response);
    if (!response.has_failed()) return;
    auto group = std::ranges::find_if(groups_, [&](const Group& each) {
      return each.op == op && each.first.response.fault == response.fault &&
             each.first.response.symptom == response.symptom;
    });
    if (group == groups_.end())
      group = groups_.insert(group, {op, {specimen, std::move(response)}});
    group->add(specimen);
  }

  void shrink_next(Group& group) {
    const Clock::time_point start = Clock::now();
    const int64_t index = group.take();
    Failure failure =
        index == group.first.specimen.index ? group.first : Failure{generator_.at(index)};
    Response again = examiner_.run(failure.specimen);
    if (again.has_failed()) {
      failure.response = std::move(again);
      shrink(group.findings.emplace_back(std::move(failure)).failure);
    } else if (group.findings.empty()) {
      // An earlier case may have left the implementation in a bad state.
      group.findings.push_back(
          {failure, fmt::format("{} {}: {} once, but not when it was run again", group.op,
                                failure.specimen.type, failure.response.symptom)});
    }
    result.shrinking_seconds += seconds_since(start);
  }

  void shrink(Failure& failure) {
    const cases::Shrinking how = examiner_.shrinking();
    const Specimen first{.seed = failure.specimen.seed, .index = failure.specimen.index};
    const bool is_like = !request_.cases.like.empty() || request_.cases.like_bytes;
    if (!is_like)
      shrink_recipe(
          failure,
          [&](const cases::CaseRecipe& recipe) { return generator_.remake(first, recipe); }, how);
    if (is_like || (request_.cases.layers > 1 && !request_.cases.is_invalid))
      shrink_model(failure, how);
  }

  const HuntRequest& request_;
  Examiner examiner_;
  Effort effort_;
  cases::Generator generator_;
  int64_t count_;
  std::vector<Group> groups_;
};

// The runner takes one layer at a time.
std::vector<Specimen> parts_for(const cases::Original& original, const Target& target,
                                HuntResult& result) {
  if (target.runner_bytes() == 0) return {original.whole()};
  std::vector<Specimen> layers;
  for (int64_t layer = 0; layer < std::ssize(original.layers()); ++layer) {
    const cases::CaseRecipe unchanged;
    cases::Draws draws(unchanged);
    try {
      layers.push_back(original.excerpt(layer, 1, draws));
    } catch (const Error& error) {
      result.left_out.push_back(
          fmt::format("layer {} ({}): {}", layer, original.layers()[layer].op, error.what()));
    }
  }
  return layers;
}

}  // namespace

HuntResult hunt(const HuntRequest& request, Target& target, const TrialOptions& options,
                FunctionRef<void(int64_t done, int64_t total)> progress) {
  if (request.count.value_or(1) < 1)
    fail<InputError>("count must be 1 or more, but is {}", *request.count);
  if (!(request.seconds.value_or(1) > 0))
    fail<InputError>("seconds must be above 0, but is {}", *request.seconds);
  Hunter hunter(request, target, options);
  keep_findings(
      hunter.result, target, options, [&] { hunter.search(progress), hunter.shrink_more(); },
      [&] { hunter.conclude(); });
  return std::move(hunter.result);
}

HuntResult shrink(const TraceRequest& request, Target& target, const TrialOptions& options) {
  const Subject subject = open_subject(request);
  const cases::Original original = in_context(
      subject.file.path, [&] { return cases::Original(specimen_of(subject, request.steps > 0)); });
  HuntResult result{.seed = request.inputs.seed};
  Examiner examiner(target, options);
  const auto work = [&] {
    for (Specimen& specimen : parts_for(original, target, result)) {
      specimen.seed = result.seed;
      Response response = examiner.run(specimen);
      count(result, specimen.layers > 1 ? fmt::format("{} layers", specimen.layers) : specimen.op,
            specimen, response);
      if (!response.has_failed()) continue;
      return shrink_model(
          result.findings.emplace_back(Failure{std::move(specimen), std::move(response)}).failure,
          examiner.shrinking());
    }
  };
  const Clock::time_point start = Clock::now();
  keep_findings(result, target, options, work, [&] { result.seconds = seconds_since(start); });
  return result;
}

HuntResult replay(const std::string& folder, Target& target, const TrialOptions& options) {
  const Specimen specimen = read_finding(folder);
  HuntResult result;
  const auto work = [&] {
    Response response = Examiner(target, options).run(specimen);
    count(result, specimen.op, specimen, response);
    result.seconds = response.seconds;
    const std::string summary =
        fmt::format("{} {}: {}", specimen.op, specimen.type, response.symptom);
    if (response.has_failed())
      result.findings.push_back({{specimen, std::move(response)},
                                 summary,
                                 1,
                                 folder,
                                 target.replay(folder, options.tolerance)});
  };
  keep_findings(result, target, {}, work, [] {});
  return result;
}

}  // namespace assay::tools
