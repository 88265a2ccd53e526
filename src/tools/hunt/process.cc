#include "tools/hunt/process.h"

#include <pthread.h>
#include <reproc/reproc.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "base/drafts.h"
#include "base/fail.h"
#include "base/text.h"
#include "cases/shrink/shrinker.h"

namespace assay::tools {
namespace {

constexpr size_t kMostWords = 4000;
constexpr int kSignalled = 128, kPollMilliseconds = 50;

// reproc cannot give a child a process group of its own. With one, a script that hangs is killed
// with all that it started, and Ctrl-C reaches only Assay.
thread_local bool is_starting = false;

void lead_a_group() {
  if (is_starting) setpgid(0, 0);
}

std::string for_shell(const std::string& word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word)
    quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

}  // namespace

std::vector<std::string> words_of(const std::string& command) {
  wordexp_t expansion{};
  if (wordexp(command.c_str(), &expansion, WRDE_NOCMD) != 0) {
    fail<InputError>(
        "the command {} has an open quote, or needs a shell, which Assay does not start; put it "
        "into a script",
        quote(command));
  }
  std::vector<std::string> words(expansion.we_wordv, expansion.we_wordv + expansion.we_wordc);
  wordfree(&expansion);
  if (words.empty()) fail<InputError>("the command is empty");
  return words;
}

std::string replay_command(const std::string& folder, std::string_view flag,
                           const std::string& command, int64_t tolerance) {
  return fmt::format("assay hunt --replay {} {} {}{}", for_shell(folder), flag, for_shell(command),
                     tolerance > 0 ? fmt::format(" --tolerance {}", tolerance) : "");
}

Process::Process(const std::vector<std::string>& words, bool talks)
    : process_(reproc_new()), talks_(talks) {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, lead_a_group);
  std::signal(SIGPIPE, SIG_IGN);
  std::vector<const char*> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string& word : words) arguments.push_back(word.c_str());
  arguments.push_back(nullptr);
  reproc_options options{};
  options.redirect.in.type = talks ? REPROC_REDIRECT_PIPE : REPROC_REDIRECT_DISCARD;
  options.redirect.err.type = talks ? REPROC_REDIRECT_PIPE : REPROC_REDIRECT_STDOUT;
  options.stop.first = {REPROC_STOP_KILL, 500};
  options.nonblocking = true;
  is_starting = true;
  const int result = reproc_start(process_, arguments.data(), options);
  is_starting = false;
  if (result < 0) {
    reproc_destroy(process_);
    fail<InputError>("cannot start {}: {}", quote(words[0]), reproc_strerror(result));
  }
  id_ = reproc_pid(process_);
}

Process::~Process() {
  if (!status_) kill(-id_, SIGKILL);
  reproc_destroy(process_);
}

// reproc waits for a pipe, which a server that the program has started would keep open.
bool Process::has_ended(bool waits) {
  siginfo_t info{};
  if (!status_ && waitid(P_PID, id_, &info, WEXITED | WNOWAIT | WNOHANG) == 0 && info.si_pid != 0)
    status_ = info.si_status + (info.si_code == CLD_EXITED ? 0 : kSignalled);
  if (!status_ && waits) std::this_thread::sleep_for(std::chrono::microseconds(200));
  return status_.has_value();
}

bool Process::read(int stream, std::string& text) {
  thread_local std::vector<uint8_t> buffer(1 << 16);
  const int count =
      reproc_read(process_, static_cast<REPROC_STREAM>(stream), buffer.data(), buffer.size());
  if (count > 0) text.append(reinterpret_cast<const char*>(buffer.data()), count);
  if (last_words_.size() > 2 * kMostWords) last_words_.erase(0, last_words_.size() - kMostWords);
  return count > 0;
}

Process::Event Process::exchange(std::string_view& unsent, std::string& output,
                                 Clock::time_point deadline) {
  for (bool may_end = false;;) {
    if (PostponedEnd::is_due()) throw cases::Interrupted();
    const int written =
        unsent.empty() ? 0
                       : reproc_write(process_, reinterpret_cast<const uint8_t*>(unsent.data()),
                                      unsent.size());
    if (written > 0) {
      unsent.remove_prefix(written);
      return Event::kProgress;
    }
    const int interests = REPROC_EVENT_OUT | REPROC_EVENT_ERR |
                          (unsent.empty() || written == REPROC_EPIPE ? 0 : REPROC_EVENT_IN);
    reproc_event_source source{process_, interests, 0};
    const int ready = reproc_poll(&source, 1, may_end ? 0 : kPollMilliseconds);
    const bool has_said = ready > 0 && (source.events & REPROC_EVENT_ERR) != 0 &&
                          read(REPROC_STREAM_ERR, last_words_);
    const bool has_written = ready > 0 && (source.events & REPROC_EVENT_OUT) != 0 &&
                             read(REPROC_STREAM_OUT, talks_ ? output : last_words_);
    if (has_written && talks_) return Event::kProgress;
    // What it wrote just before its end is still read.
    if (may_end && !has_said && !has_written) return Event::kEnded;
    may_end = has_ended(ready < 0);
    if (Clock::now() > deadline) return may_end ? Event::kEnded : Event::kTimeout;
  }
}

std::string Process::ending() const {
  const int signal = *status_ - kSignalled;
  if (signal <= 0 || signal > SIGSYS) return fmt::format("ends with status {}", *status_);
  return fmt::format("ends with signal {} ({})", signal, strsignal(signal));
}

}  // namespace assay::tools
