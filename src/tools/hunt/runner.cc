// A program built from runner/, which stays alive from case to case.
#include <cstring>

#include "base/fail.h"
#include "base/text.h"
#include "cases/generate/cmsis_layer.h"
#include "tools/hunt/frames.h"
#include "tools/hunt/process.h"
#include "tools/hunt/target.h"

namespace assay::tools {
namespace {

using cases::Fault;
using cases::Response;
using cases::Specimen;

constexpr double kStartSeconds = 20, kHelloSeconds = 0.25;
constexpr int kMostResends = 8;

std::string buffer_name(int32_t buffer) {
  constexpr const char* kNames[] = {"input",         "weights or second input",
                                    "other weights", "bias",
                                    "multipliers",   "shifts",
                                    "state",         "cell state",
                                    "output"};
  return buffer >= 0 && buffer < ASSAY_BUFFERS ? fmt::format("the {}", kNames[buffer])
                                               : "a scratch buffer";
}

class Runner : public Target {
 public:
  explicit Runner(const std::string& command) : command_(command), words_(words_of(command)) {
    start();
  }

  std::vector<Response> run(std::span<const Specimen> specimens, double seconds) override {
    std::vector<Response> responses;
    responses.reserve(specimens.size());
    for (const Specimen& specimen : specimens) {
      if (!process_) start();
      const Clock::time_point begin = Clock::now();
      Response& response = responses.emplace_back(run_one(specimen, seconds));
      response.seconds = seconds_since(begin);

      if (response.fault == Fault::kCrash || response.fault == Fault::kTimeout) process_.reset();
    }
    return responses;
  }

  // Small batches stay in the cache.
  Effort effort() const override {
    return {.least_shrunk = 16,
            .most_shrunk = 32,
            .most_runs = 1500,
            .variants = 12,
            .largest_batch = 32};
  }
  int64_t runner_bytes() const override { return arena_bytes_ / 2; }

  std::string replay(const std::string& folder, int64_t tolerance) const override {
    return replay_command(folder, "--runner", command_, tolerance);
  }

 private:
  struct Reply {
    /// kNone if there is one.
    Fault silence = Fault::kNone;
    assay_reply head{};
    Bytes contents;
  };

  // A board may still be starting, and miss the first greetings.
  void start() {
    process_ = std::make_unique<Process>(words_, true);
    received_.clear();
    const cases::RunnerCall hello{{.serial = ++serial_, .function = ASSAY_HELLO}};
    const Clock::time_point deadline = after(kStartSeconds);
    Reply reply;
    do {
      reply = ask(hello, kHelloSeconds);
    } while (reply.silence != Fault::kCrash &&
             (reply.silence != Fault::kNone || reply.head.verdict != ASSAY_RAN) &&
             Clock::now() < deadline);
    if (reply.silence != Fault::kNone || reply.head.verdict != ASSAY_RAN || reply.head.number < 2) {
      const std::string said = printable(process_->last_words());
      fail<InputError>(
          "the runner {} {}; it must be built from this version's `assay hunt --write-runner`{}",
          quote(command_), reply.silence == Fault::kCrash ? process_->ending() : "does not answer",
          said.empty() ? "" : ". It said: " + said);
    }
    arena_bytes_ = reply.head.number;
  }

  // Takes the frames that have come, up to the reply to `serial`. The rest is what the library
  // prints.
  std::optional<Reply> take_reply(uint32_t serial) {
    for (size_t end = 0;
         (end = received_.find(static_cast<char>(ASSAY_END))) != std::string::npos;) {
      const std::string frame = received_.substr(0, end);
      received_.erase(0, end + 1);
      const Bytes contents = contents_of(frame);
      assay_reply head{};
      if (contents.size() < sizeof head) {
        if (frame.starts_with(static_cast<char>(ASSAY_TAG)))
          return Reply{.head = {.verdict = ASSAY_DAMAGED}};
        process_->last_words() += frame;
        continue;
      }
      std::memcpy(&head, contents.data(), sizeof head);
      if (head.tag == ASSAY_TAG && (head.serial == serial || head.verdict == ASSAY_DAMAGED))
        return Reply{Fault::kNone, head, contents};
    }
    return std::nullopt;
  }

  Reply ask(cases::RunnerCall call, double seconds) {
    call.layer.tag = ASSAY_TAG;
    std::vector<std::span<const std::byte>> parts = {std::as_bytes(std::span(&call.layer, 1))};
    for (const Bytes& buffer : call.buffers) parts.push_back(buffer.span());
    const std::string frame = frame_of(parts);
    std::string_view unsent = frame;
    // A slow line gets more time as long as bytes move, but endless printing does not.
    int64_t allowance = 1024;
    for (const uint32_t bytes : call.layer.bytes) allowance += 2 * int64_t{bytes};
    for (Clock::time_point deadline = after(seconds);;) {
      const size_t before = received_.size();
      const Process::Event event = process_->exchange(unsent, received_, deadline);
      allowance -= static_cast<int64_t>(received_.size() - before);
      if (std::optional<Reply> reply = take_reply(call.layer.serial)) return std::move(*reply);
      if (allowance < 0) {
        process_->last_words() += received_;
        received_.clear();
      }
      if (event != Process::Event::kProgress || Clock::now() > deadline) {
        if (event == Process::Event::kEnded) process_->last_words() += received_;
        return {event == Process::Event::kEnded ? Fault::kCrash : Fault::kTimeout};
      }
      if (allowance > 0) deadline = after(seconds);
    }
  }

  Reply ask_until_whole(cases::RunnerCall& call, double seconds) {
    int complaints_of_room = 0;
    for (int resends = 0; resends <= kMostResends; ++resends) {
      call.layer.serial = ++serial_;
      Reply reply = ask(call, seconds);
      // The runner says so before it reaches the checksum, so a size may only have been damaged.
      if (reply.head.verdict == ASSAY_NO_ROOM && ++complaints_of_room < 3) continue;
      if (reply.silence != Fault::kNone || reply.head.verdict != ASSAY_DAMAGED) return reply;
      // One damaged byte may have made two frames, and so two complaints.
      const cases::RunnerCall hello{{.serial = ++serial_, .function = ASSAY_HELLO}};
      for (int tries = 0; tries < kMostResends && ask(hello, kHelloSeconds).head.serial != serial_;)
        ++tries;
    }
    return {.head = {.verdict = ASSAY_DAMAGED}};
  }

  Response without_outputs(const Reply& reply) const {
    const std::string& said = process_->last_words();
    if (reply.silence == Fault::kTimeout) return {Fault::kTimeout, "does not end", said};
    if (reply.silence == Fault::kCrash) return {Fault::kCrash, process_->ending(), said};
    switch (reply.head.verdict) {
      case ASSAY_CRASHED:
        return {Fault::kCrash, "a processor fault",
                fmt::format("its number is {:#x}", static_cast<uint32_t>(reply.head.number))};
      case ASSAY_NO_ROOM:
        return {Fault::kSkipped, "its buffers do not fit the runner's arena"};
      case ASSAY_NO_ADAPTER:
        return {Fault::kSkipped, "the runner has no adapter for it"};
      case ASSAY_DAMAGED:
        return {Fault::kSkipped, "its frames were damaged again and again"};
      default:
        return {Fault::kCrash, "a reply that makes no sense"};
    }
  }

  static Response with_outputs(const assay_reply& head) {
    if (head.verdict == ASSAY_RAN && head.number == 0) return {};
    if (head.verdict == ASSAY_RAN)
      return {Fault::kRefused, fmt::format("returns status {}", head.number)};
    const char* verb = head.verdict == ASSAY_WROTE_PAST     ? "writes past"
                       : head.verdict == ASSAY_WROTE_BEFORE ? "writes before"
                                                            : "changes";
    return {Fault::kOverrun, fmt::format("{} {}", verb, buffer_name(head.number))};
  }

  Response run_one(const Specimen& specimen, double seconds) {
    try {
      expect_cmsis_layer(specimen, false);
    } catch (const UnsupportedError& error) {
      return {Fault::kSkipped, error.what()};
    }
    process_->last_words().clear();
    const TensorView expected = specimen.shown(specimen.outputs)[0];
    Tensor output(expected.dtype, {expected.shape.begin(), expected.shape.end()});
    std::array<Bytes, 2> state;
    Response response;
    for (int64_t step = 0; step < specimen.steps && !response.has_failed(); ++step) {
      cases::RunnerCall call = runner_call(specimen, step);
      if (step > 0) std::ranges::copy(state, call.buffers.begin() + ASSAY_STATE);
      const Reply reply = ask_until_whole(call, seconds);
      const uint32_t* bytes = call.layer.bytes;
      const size_t start = sizeof reply.head + bytes[ASSAY_STATE] + bytes[ASSAY_CELL];
      const bool has_run = reply.head.verdict >= ASSAY_RAN && reply.head.verdict <= ASSAY_CHANGED;
      if (!has_run || reply.contents.size() != start + bytes[ASSAY_OUTPUT])
        return without_outputs(reply);
      const Bytes& contents = reply.contents;
      state = {contents.slice(sizeof reply.head, bytes[ASSAY_STATE]),
               contents.slice(start - bytes[ASSAY_CELL], bytes[ASSAY_CELL])};
      std::memcpy(output.bytes().data() + step * bytes[ASSAY_OUTPUT], contents.data() + start,
                  bytes[ASSAY_OUTPUT]);
      response = with_outputs(reply.head);
    }
    response.outputs.push_back(std::move(output));
    return response;
  }

  std::string command_;
  std::vector<std::string> words_;
  std::unique_ptr<Process> process_;
  std::string received_;
  uint32_t serial_ = 0;
  int64_t arena_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Target> runner_target(const std::string& command) {
  return std::make_unique<Runner>(command);
}

Files runner_sources() {
  return {
#include "runner_sources.inc"
  };
}

}  // namespace assay::tools
