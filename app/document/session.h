// One open script and everything that follows from it. Panels read it and call it; it is the only
// thing they change, besides how the picture is looked at. Use it from the UI thread.
#pragma once

#include <span>

#include "app/document/document.h"
#include "app/document/evaluation.h"
#include "app/document/jobs.h"
#include "app/document/script_edits.h"
#include "app/document/user_state.h"
#include "app/document/watched_files.h"
#include "engine/io/save.h"

namespace texelscope::document {

struct Notice {
  std::string text;
  bool is_error = false;
};

class Session {
 public:
  /// `wake` is called, from any thread, when `poll` has something to do.
  Session(Screen& screen, const std::function<void()>& wake, std::filesystem::path state_folder);

  Document& document() { return document_; }
  const Document& document() const { return document_; }
  const Result& result() const { return result_; }
  Jobs& jobs() { return jobs_; }
  /// Changing these takes effect at the next `flush`.
  Wishes wishes;
  /// The last thing that the user should be told.
  std::optional<Notice> notice;

  /// Takes in what the background has finished.
  void poll();
  /// Starts the work that edits and wishes call for.
  void flush();
  /// Takes the answer to that, if it is there. During a movement whose steps are running in under
  /// a millisecond it allows up to two: a picture that missed its frame would trail its slider by a
  /// whole refresh of the display. Nothing else is ever waited for.
  void catch_answer();
  /// Asks for `Shown::line_values`, once nothing more urgent is being done.
  void want_line(std::optional<Line> line) { line_ = line; }
  void set_viewport(const Viewport& viewport);
  /// Whether `result()` answers the text and the wishes as they are now.
  bool up_to_date() const;
  /// What the user is waiting for, if anything.
  std::optional<Jobs::Progress> progress() const;
  bool idle() const;
  /// Rises each time a document is opened.
  std::uint64_t opened() const { return opened_; }

  /// The current text's options, with a loader that shares the viewer's decoded files.
  ScriptOptions script_options();

  // These edit the script. Their indices are those of `result().program`.
  void set_param(int param, std::span<const double> values);
  void set_option(const Texture& texture, const std::string& option, const std::string& value,
                  const std::string& undo_group = {});
  void replace_input(int input, const std::filesystem::path& file);
  void add_input(const std::filesystem::path& file);

  // These drop unsaved edits: ask first.
  void open(Document document);
  /// In the background. On failure the current document stays.
  void open(std::vector<std::filesystem::path> files, ScriptOptions options = {});
  void open_example(const std::filesystem::path& path);
  /// Whether the document came from `open_example`.
  bool is_example() const { return example_ == opened_; }
  void restore_orphan();
  void close();

  /// Writes the text as it is now, in the background, after any earlier saves. `notice` says how it
  /// went.
  void save(const std::filesystem::path& path);
  bool saving() const { return !saves_.empty(); }
  /// The script's file, once those are done.
  std::filesystem::path path() const { return saving() ? saves_.back().path : document_.path(); }
  /// Runs `then` when those are done, unless one fails. It replaces an earlier `then`.
  void after_saving(std::function<void()> then) { after_saving_ = std::move(then); }
  /// Writes the value being viewed, in the background.
  void export_to(const std::filesystem::path& path, io::SaveOptions options);
  /// Starts a job that writes `path`.
  void write(const std::filesystem::path& path, std::string label, Work work);
  /// Whether a save, an export or such a job is under way. Let it end before quitting.
  bool writing() const;
  const std::vector<std::filesystem::path>& recent() const { return recent_; }
  /// Unsaved edits that a killed viewer left.
  const std::optional<Draft>& orphan() const { return orphan_; }
  void discard_orphan();

  void compare_with(Reference reference);
  void pin();
  /// The texture unit's weights against exact ones, whichever the script does not use.
  void compare_with_hardware();

 private:
  struct Save {
    std::filesystem::path path;
    std::string bytes;
    std::uint64_t document;
  };
  void open_later(const std::filesystem::path& file, std::function<Document()> read, Finish then);
  void start_saving();
  void finish_saving(const std::string& problem);
  void remember(const std::filesystem::path& file);
  void take_result();
  void notice_file_changes();
  void keep_draft();
  void compile_ahead();

  UserState state_;
  WatchedFiles files_;
  Document document_;
  Result result_;
  std::vector<std::filesystem::path> recent_;
  std::optional<Draft> orphan_;
  Viewport viewport_;
  std::optional<Line> line_, sent_line_;
  Wishes sent_wishes_;
  std::uint64_t opened_ = 0, file_changes_ = 0, sent_ = 0, sent_revision_ = 0, kept_revision_ = 0;
  std::uint64_t example_ = 0;
  bool must_send_ = false, answer_is_near_ = false;
  std::string compiled_ahead_;
  std::vector<Save> saves_;  // the first is being written
  std::function<void()> after_saving_;
  std::vector<std::string> writes_;  // keys of jobs
  Jobs jobs_;
  Evaluation evaluation_;
};

}  // namespace texelscope::document
