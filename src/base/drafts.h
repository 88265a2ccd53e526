// write_file fills a draft and then renames it. A program that is stopped should not leave that.
#pragma once

namespace assay {

/// While it lives, `path` is the draft that a signal removes. It may be null.
class OpenDraft {
 public:
  explicit OpenDraft(const char* path);
  OpenDraft(const OpenDraft&) = delete;
  OpenDraft& operator=(const OpenDraft&) = delete;
  ~OpenDraft();
};

/// For a draft of several files, which a signal handler cannot remove. While it lives, such a
/// signal makes check() throw, and the program ends only once this is destroyed.
class PostponedEnd {
 public:
  PostponedEnd();
  PostponedEnd(const PostponedEnd&) = delete;
  PostponedEnd& operator=(const PostponedEnd&) = delete;
  ~PostponedEnd();

  static void check();
  /// Whether such a signal has come.
  static bool is_due();
};

/// For a program that writes one file at a time, never for a library: SIGINT, SIGTERM and SIGHUP
/// remove the open draft before they end it, and a limit on file size becomes a failed write.
void remove_draft_on_signals();

}  // namespace assay
