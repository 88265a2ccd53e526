#include "base/drafts.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace assay {
namespace {

std::atomic<const char*> open_draft = nullptr;

void remove_draft_and_end(int signal) {
  if (const char* path = open_draft) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

OpenDraft::OpenDraft(const char* path) { open_draft = path; }

OpenDraft::~OpenDraft() { open_draft = nullptr; }

void remove_draft_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal, remove_draft_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace assay
