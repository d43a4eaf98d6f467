#include "app/document/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/document/starters.h"
#include "engine/core/files.h"

namespace texelscope::document {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

Session::Session(Screen& screen, const std::function<void()>& wake, fs::path state_folder)
    : state_(std::move(state_folder)),
      files_(wake),
      recent_(state_.recent()),
      orphan_(state_.orphan()),
      jobs_(wake, [this](const std::string& message) { notice = {message, true}; }),
      evaluation_(screen, wake) {}

ScriptOptions Session::script_options() {
  ScriptOptions options = document_.options();
  options.loader = [this](const fs::path& path, int page) { return files_.load(path, page); };
  return options;
}

void Session::poll() {
  jobs_.poll();
  notice_file_changes();
  take_result();
}

void Session::take_result() {
  auto fresh = evaluation_.take();
  if (fresh && fresh->document == opened_) result_ = std::move(*fresh);
}

void Session::flush() {
  must_send_ |= line_ && line_ != sent_line_ && evaluation_.activity().empty();
  if (must_send_ || document_.revision() != sent_revision_ || wishes != sent_wishes_) {
    answer_is_near_ =
        wishes.moving && !document_.typing() && result_.answered == sent_ && result_.run_ms < 1;
    evaluation_.submit({++sent_, opened_, file_changes_, document_.text(), script_options(), wishes,
                        viewport_, line_});
    sent_revision_ = document_.revision();
    sent_wishes_ = wishes;
    sent_line_ = line_;
    must_send_ = false;
  }
  keep_draft();
  compile_ahead();
}

void Session::catch_answer() {
  if (std::exchange(answer_is_near_, false)) evaluation_.await(sent_, 2ms);
  take_result();
}

void Session::set_viewport(const Viewport& viewport) {
  const auto same = [](const Range& a, const Range& b) {
    return a.start == b.start && a.count == b.count && a.step == b.step;
  };
  if (same(viewport.x, viewport_.x) && same(viewport.y, viewport_.y)) return;
  viewport_ = viewport;
  for (const auto* shown : {&result_.main, &result_.reference}) {
    must_send_ |= *shown && (*shown)->coarse;
  }
}

bool Session::up_to_date() const {
  return !must_send_ && result_.answered == sent_ && document_.revision() == sent_revision_ &&
         wishes == sent_wishes_;
}

std::optional<Jobs::Progress> Session::progress() const {
  if (const auto jobs = jobs_.progress(); !jobs.empty()) return jobs.front();
  if (auto activity = evaluation_.activity(); !activity.empty()) return {{std::move(activity), -1}};
  return {};
}

bool Session::idle() const {
  return up_to_date() && (!line_ || line_ == sent_line_) && evaluation_.activity().empty() &&
         jobs_.idle();
}

void Session::notice_file_changes() {
  if (saving()) return;  // our own write is known for ours only once it has ended
  for (const fs::path& path : files_.take_changes()) {
    if (path != document_.path()) {
      ++file_changes_;
      must_send_ = true;
      continue;
    }
    jobs_.start("reload", {}, [this, path](Job&) -> Finish {
      if (!fs::exists(path)) return {};  // an editor is halfway through replacing it
      return [this, path, bytes = read_file(path)] {
        if (path == document_.path()) document_.file_changed(bytes);
      };
    });
  }
}

void Session::keep_draft() {
  if (!state_.keeps() || kept_revision_ == document_.revision() || jobs_.running("draft")) return;
  kept_revision_ = document_.revision();
  std::optional<Draft> draft;
  if (document_.unsaved()) {
    draft = {document_.text(), document_.title(), document_.path(),
             fs::absolute(document_.options().folder / ".")};
  }
  jobs_.start("draft", {}, [this, draft](Job& job) {
    if (!job.stop.stop_requested()) state_.keep(draft);
    if (draft) job.pause(250ms);  // a drag need not write on every frame
    return Finish();
  });
}

void Session::compile_ahead() {
  if (wishes.moving || !result_.recipe || result_.engine->device() != Device::cuda) return;
  if (!up_to_date() || result_.error || result_.interpreted) {
    if (jobs_.running("ahead")) compiled_ahead_.clear();
    return jobs_.cancel("ahead");
  }
  const Recipe& recipe = *result_.recipe;
  std::string key = fmt::format("{} {} {} {}", opened_, file_changes_,
                                recipe.output.variable.value_or(-1), skeleton(recipe.program));
  if (recipe.program.samples().empty() || std::exchange(compiled_ahead_, key) == key) return;
  // NVRTC does much of its work under one lock, and heeds a cancel only between phases. So this
  // takes one thread, and keeps out of the way of someone who is typing.
  const auto pause = document_.typing() ? 1500ms : 100ms;
  jobs_.start("ahead", {},
              [recipe, pause, engine = *result_.engine, options = script_options()](Job& job) {
                job.pause(pause);
                for (const std::string& text : likely_next(recipe.program)) {
                  job.check();
                  try {
                    engine.precompile(Program(text, options), {recipe.output}, job.stop);
                  } catch (const Error&) {
                    continue;  // if the user picks this one, it fails again and they are told why
                  }
                }
                return Finish();
              });
}

void Session::set_param(int param, std::span<const double> values) {
  const std::string& name = result_.program->params()[param].name;
  document_.drop_setting(name);
  document_.edit(with_param(document_.text(), *result_.program, param, values), "param " + name);
}

void Session::set_option(const Texture& texture, const std::string& option,
                         const std::string& value, const std::string& undo_group) {
  document_.edit(with_option(document_.text(), *result_.program, texture, option, value),
                 undo_group);
}

void Session::replace_input(int input, const fs::path& file) {
  if (!result_.program || input >= std::ssize(result_.program->inputs())) return;
  if (document_.redirect_input(result_.program->inputs()[input].name, file)) {
    ++file_changes_;
    return;
  }
  document_.edit(
      with_file(document_.text(), *result_.program, input, file, document_.options().folder));
}

void Session::add_input(const fs::path& file) {
  document_.edit(with_new_input(document_.text(), file, document_.options().folder));
}

void Session::open(Document document) {
  jobs_.cancel("open");
  after_saving_ = {};
  document_ = std::move(document);
  wishes = {.backend = wishes.backend};
  result_.program.reset();  // so that no widget edits the new text by the old one's calls
  result_.error.reset();
  notice.reset();
  ++opened_;
  kept_revision_ = 0;
  must_send_ = true;
  if (!document_.path().empty()) files_.watch(document_.path());
}

void Session::open_later(const fs::path& file, std::function<Document()> read, Finish then) {
  const std::string name = file.filename().string();
  jobs_.start("open", "Opening " + name,
              [this, name, read = std::move(read), then = std::move(then),
               before = document_.text()](Job&) -> Finish {
                return [this, name, then, before, next = read()] {
                  if (document_.text() != before && document_.unsaved()) {
                    notice = {name + " was not opened, to keep what you typed meanwhile.", true};
                    return;
                  }
                  open(next);
                  then();
                };
              });
}

void Session::open(std::vector<fs::path> files, ScriptOptions options) {
  const fs::path first = files.front();
  open_later(
      first,
      [files = std::move(files), options = std::move(options), load = script_options().loader] {
        return open_files(files, options, load);
      },
      [this, first] { remember(first); });
}

void Session::open_example(const fs::path& path) {
  open_later(path, [path] { return example_document(path); }, [this] { example_ = opened_; });
}

void Session::restore_orphan() {
  if (!orphan_) return;  // it was deleted while this waited for a save
  const Draft draft = *std::exchange(orphan_, {});
  std::string on_disk;
  try {
    if (!draft.path.empty()) on_disk = read_file(draft.path);
  } catch (const Error&) {
    on_disk.clear();  // the draft is then all there is
  }
  open(Document(on_disk, draft.path, {.folder = draft.folder}, draft.title));
  document_.edit(draft.text, {}, Caret{});
  state_.adopt(draft);
  orphan_ = state_.orphan();
}

void Session::discard_orphan() {
  state_.discard(*orphan_);
  orphan_ = state_.orphan();
}

void Session::close() {
  kept_revision_ = document_.revision();
  jobs_.stop_all();
  state_.keep({});
}

void Session::remember(const fs::path& file) {
  jobs_.start("recent", {}, [this, file = fs::absolute(file).lexically_normal()](Job&) -> Finish {
    state_.add_recent(file);
    return [this, files = state_.recent()] { recent_ = files; };
  });
}

void Session::save(const fs::path& path) {
  const fs::path whole = fs::absolute(path).lexically_normal();
  jobs_.cancel("reload");
  saves_.push_back({whole, document_.bytes_for(whole), opened_});
  if (saves_.size() == 1) start_saving();
}

void Session::start_saving() {
  const Save& save = saves_.front();
  jobs_.start("save", "Saving " + save.path.filename().string(), [this, save](Job&) -> Finish {
    std::string problem;
    try {
      replace_file(save.path, save.bytes);
    } catch (const std::exception& error) {
      problem = error.what();
    }
    return [this, problem] { finish_saving(problem); };
  });
}

void Session::finish_saving(const std::string& problem) {
  const Save save = std::move(saves_.front());
  saves_.erase(saves_.begin());
  if (problem.empty()) {
    if (save.document == opened_) document_.saved(save.path, save.bytes);
    files_.watch(save.path);
    notice = {"Saved " + save.path.string()};
    remember(save.path);
  } else {
    notice = {problem, true};
    after_saving_ = {};
  }
  if (saving()) return start_saving();
  if (const auto then = std::exchange(after_saving_, {})) then();
}

void Session::write(const fs::path& path, std::string label, Work work) {
  std::erase_if(writes_, [&](const std::string& key) { return !jobs_.running(key); });
  jobs_.start(writes_.emplace_back("write " + path.string()), std::move(label), std::move(work));
}

bool Session::writing() const {
  return saving() ||
         std::ranges::any_of(writes_, [&](const std::string& key) { return jobs_.running(key); });
}

void Session::export_to(const fs::path& path, io::SaveOptions options) {
  // From the text as it is now, not the last good picture: a file must not be silently stale.
  write(path, "Exporting " + path.filename().string(),
        [this, path, options, text = document_.text(), script = script_options(), wishes = wishes,
         shown_by = result_.engine](Job& job) mutable -> Finish {
          const Recipe recipe = recipe_for(Program(text, script), wishes);
          const bool on_cpu = wishes.backend == BackendKind::cpu;
          const Engine engine = shown_by && !on_cpu ? *shown_by : Engine(wishes.backend);
          Evaluator evaluator = engine.prepare(recipe.program, {recipe.output}, job.stop);
          job.progress = 0.2F;
          const Tensor value = evaluator.run(recipe.arguments, job.stop).front();
          job.progress = 0.5F;
          options.input_depth = io::input_depth(recipe.program.inputs());
          io::save(value, path, options);
          return [this, path] { notice = {"Exported " + path.string()}; };
        });
}

void Session::compare_with(Reference reference) {
  wishes.reference = std::make_shared<Reference>(std::move(reference));
}

void Session::pin() {
  if (result_.recipe) compare_with({.label = "Pinned", .pinned = result_.recipe});
}

void Session::compare_with_hardware() {
  const bool uses_it =
      result_.program && std::ranges::any_of(result_.program->samples(),
                                             [](auto& s) { return s.sampler.like == "cuda"; });
  compare_with({.label = uses_it ? "Exact weights" : "Hardware weights",
                .overrides = {{"like", uses_it ? "'exact'" : "'cuda'"}}});
}

}  // namespace texelscope::document
