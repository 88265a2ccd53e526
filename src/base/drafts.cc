#include "base/drafts.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <initializer_list>
#include <stdexcept>

namespace assay {
namespace {

std::atomic<const char*> open_draft = nullptr;
std::atomic<int> postponements = 0;
std::atomic<int> postponed_signal = 0;

void remove_draft_and_end(int signal) {
  if (postponements > 0) {
    postponed_signal = signal;
    return;
  }
  if (const char* path = open_draft) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

OpenDraft::OpenDraft(const char* path) { open_draft = path; }

OpenDraft::~OpenDraft() { open_draft = nullptr; }

PostponedEnd::PostponedEnd() { ++postponements; }

PostponedEnd::~PostponedEnd() {
  if (--postponements == 0 && postponed_signal != 0) remove_draft_and_end(postponed_signal);
}

bool PostponedEnd::is_due() { return postponed_signal != 0; }

// Not an Error, which work may catch and carry on from.
void PostponedEnd::check() {
  if (postponed_signal != 0) throw std::runtime_error("interrupted");
}

void remove_draft_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal, remove_draft_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace assay
