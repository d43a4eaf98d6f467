// The files that are being written for the user: the script itself, and exports.
#pragma once

#include "app/document/document.h"
#include "app/document/jobs.h"

namespace texelscope::document {

/// Use it from the UI thread, where its listeners are called too.
class Writes {
 public:
  using Listener = std::function<void(const std::filesystem::path&)>;
  struct Listeners {
    Listener saved, exported;
    std::function<void(const std::string&)> save_failed;  // an export fails as any job does
  };
  Writes(Document& document, Jobs& jobs, Listeners listeners)
      : document_(document), jobs_(jobs), listeners_(std::move(listeners)) {}

  /// Writes the text as it is now, in the background, after any earlier saves.
  void save(const std::filesystem::path& path);
  bool saving() const { return !saves_.empty(); }
  /// The script's file, once those are done.
  std::filesystem::path path() const { return saving() ? saves_.back().path : document_.path(); }
  /// Runs `then` when those are done, unless one fails. It replaces an earlier `then`.
  void after_saving(std::function<void()> then) { after_saving_ = std::move(then); }
  /// Another document has been opened. Saves of the last go on, and leave this one alone.
  void restart();

  /// Runs `write`, which makes the file at `path`, as a job.
  void export_file(const std::filesystem::path& path, std::function<void(Job&)> write);
  /// Whether a save or an export is under way. Let it end before quitting.
  bool busy() const;

 private:
  struct Save {
    std::filesystem::path path;
    std::string bytes;
    bool of_open_document = true;
  };
  void start_saving();
  void finish_saving(const std::string& problem);

  Document& document_;
  Jobs& jobs_;
  Listeners listeners_;
  std::vector<Save> saves_;  // the first is being written
  std::function<void()> after_saving_;
  std::vector<std::string> exports_;  // keys of jobs
};

}  // namespace texelscope::document
