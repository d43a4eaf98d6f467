// The UI thread's side of evaluation: what has been asked, and the latest answer.
#pragma once

#include "app/document/document.h"
#include "app/document/evaluation.h"
#include "app/document/inputs.h"

namespace texelscope::document {

class Results {
 public:
  /// It follows `document`, `inputs` and `wishes`, which outlive it.
  Results(const Document& document, Inputs& inputs, const Wishes& wishes, Screen& screen,
          std::function<void()> wake);

  const Result& latest() const { return latest_; }
  /// Whether that answers the text, the inputs and the wishes as they are now. A newer frame of a
  /// live array may be on its way.
  bool up_to_date() const;
  /// Whether it also has nothing left to ask, and nothing is being evaluated.
  bool idle() const;
  /// See Evaluation::activity.
  std::string activity() const { return evaluation_.activity(); }

  /// Another document has been opened, whose number is `opened`.
  void restart(std::uint64_t opened);
  /// Asks for `Shown::line_values`, once nothing more urgent is being done.
  void want_line(std::optional<Line> line) { line_ = line; }
  void set_viewport(const Viewport& viewport);

  /// Sends a request, if anything has changed since the last.
  void ask();
  /// Takes an answer, if there is a new one.
  void poll();
  /// The same, but during a movement or a stream of frames whose steps are running in under a
  /// millisecond it allows up to two: a picture that missed its frame would trail its slider by a
  /// whole refresh of the display. Nothing else is ever waited for.
  void catch_answer();

 private:
  struct Asked {
    std::uint64_t id = 0, text = 0, inputs = 0;
    Wishes wishes;
    std::optional<Line> line;
  };
  bool must_ask() const;
  bool answered() const { return latest_.answered == asked_.id; }
  bool take_frames();

  const Document& document_;
  Inputs& inputs_;
  const Wishes& wishes_;
  std::uint64_t opened_ = 0;
  Viewport viewport_;
  std::optional<Line> line_;
  Asked asked_;
  std::uint64_t last_change_ = 0;  // the last request that was not only for frames
  bool outdated_ = false;          // by something that `asked_` does not hold
  bool answer_is_near_ = false;
  Result latest_;
  Evaluation evaluation_;
};

}  // namespace texelscope::document
