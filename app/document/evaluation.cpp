#include "app/document/evaluation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "app/document/script_edits.h"
#include "engine/language/edit.h"

namespace texelscope::document {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t table_elements = 65536;    // up to here a value is also copied to the host
constexpr std::int64_t preview_pixels = 500'000;  // from here a drag on the CPU shows a part first

// Exact where float32 would not be, and zero where both sides hold the same NaN or infinity.
constexpr const char* difference_script =
    "p = float64(a); q = float64(b)\n"
    "out = float32(where((p == q) | ((p != p) & (q != q)), 0, abs(p - q)))";

/// One evaluator, kept for as long as only its arguments change.
struct Lane {
  std::string identity;
  std::optional<Evaluator> evaluator;
  std::optional<Arguments> arguments;  // of `value`; none while that is not whole
  Tensor value;
  std::uint64_t built = 0, computed = 0;  // readings of the worker's clock
  std::uint64_t shown = 0;
  Slices slices{};
};

/// What decides the kernels and their inputs, besides the back end.
std::string identity_of(const Recipe& recipe, const Request& request) {
  std::string identity =
      fmt::format("{} {} {} {} {}", request.document, request.files, request.options.settings,
                  request.options.folder.string(), recipe.output.variable.value_or(-1));
  for (const Range& range : recipe.output.window) {
    identity += fmt::format(" {}:{}:{}", range.start, range.count, range.step);
  }
  return identity + '\n' + skeleton(recipe.program);
}

/// The part of `range` that lies in 0...size.
Range within(Range range, std::int64_t size) {
  range.start = std::clamp<std::int64_t>(range.start, 0, size - 1);
  range.count =
      std::clamp<std::int64_t>(range.count, 1, (size - range.start + range.step - 1) / range.step);
  return range;
}

Shape without_last_one(Shape shape) {
  if (!shape.empty() && shape.back() == 1) shape.pop_back();
  return shape;
}

}  // namespace

Selection Selection::of(const Program& program, int variable) {
  const auto& all = program.variables();
  const std::string& name = all[variable].name;
  return {name, static_cast<int>(std::ranges::count(all.begin(), all.begin() + variable, name,
                                                    &Variable::name))};
}

Output output_for(const Program& program, const std::optional<Selection>& selection) {
  for (int i = 0, seen = 0; selection && i < std::ssize(program.variables()); ++i) {
    if (program.variables()[i].name == selection->name && seen++ == selection->occurrence) {
      return {.variable = i};
    }
  }
  return {};
}

Recipe recipe_for(const Program& program, const Wishes& wishes) {
  Recipe recipe{program, output_for(program, wishes.variable), program.arguments()};
  if (wishes.time && program.uses_time()) recipe.arguments.time = *wishes.time;
  return recipe;
}

Variable Recipe::variable() const {
  return output.variable ? program.variables()[*output.variable] : program.variable();
}

class Evaluation::Worker {
 public:
  Worker(Evaluation& owner, Screen& screen) : owner_(owner), screen_(screen) {}

  void answer(Request request, std::stop_token stop) {
    if (request.document != request_.document) {
      result_.document = request.document;
      result_.program.reset();
      result_.recipe.reset();
      result_.main = result_.reference = result_.difference = std::nullopt;
    }
    request_ = std::move(request);
    stop_ = std::move(stop);
    request_.options.loader = [this, load = request_.options.loader](auto& path, int page) {
      say("Loading " + path.filename().string());
      return load(path, page);
    };
    try {
      work();
    } catch (const Cancelled&) {
      return;
    } catch (const DeviceError& error) {
      free_lanes();
      fail(error.diagnostic(), true);
    } catch (const Error& error) {
      fail(error.diagnostic(), false);
    } catch (const std::bad_alloc&) {
      free_lanes();
      fail({"there is not enough memory", "use a smaller size()"}, false);
    } catch (const std::exception& error) {
      fail({error.what()}, false);
    }
  }

 private:
  void work() {
    const Wishes& wishes = request_.wishes;
    say("Checking");
    if (request_.text.find_first_not_of(" \n") == std::string::npos) return clear();
    const Program program(request_.text, request_.options);
    result_.program = program;
    result_.error.reset();
    result_.device_failed = false;
    const Recipe recipe = recipe_for(program, wishes);
    const std::string identity = identity_of(recipe, request_);
    if (identity != main_.identity) publish(false);  // the editor need not wait for the picture

    const Engine& engine = engine_for(wishes.backend);
    if (wishes.moving && engine.device() == Device::cpu && !wishes.reference)
      preview(engine, recipe);
    compute(main_, engine, recipe, identity);
    show(main_, result_.main);
    result_.recipe = recipe;
    result_.files = request_.files;
    result_.engine = engine;
    result_.device_name = engine.device_name();
    result_.compile_ms = main_.evaluator->statistics().compile_ms;
    result_.run_ms = main_.evaluator->statistics().run_ms;
    if (!wishes.reference) forget_comparison({});
    result_.answered = request_.id;
    publish();

    if (wishes.reference) compare(engine, *wishes.reference);
    if (wishes.moving && !wishes.live_summaries) return;
    summarise(main_, result_.main);
    summarise(difference_, result_.difference);
    publish();
    if (wishes.moving) return;
    part_ = {};
    screen_.tidy();
  }

  /// An empty script is a start, not a mistake.
  void clear() {
    result_.error.reset();
    result_.program.reset();
    result_.answered = request_.id;
    publish();
  }

  const Engine& engine_for(BackendKind kind) {
    std::optional<Engine>& engine = engines_[static_cast<int>(kind)];
    if (!engine) {
      say("Starting");
      if (kind != BackendKind::cpu) cuda_device_ = screen_.cuda_device();
      engine.emplace(kind, cuda_device_);
    }
    return *engine;
  }

  void compute(Lane& lane, const Engine& engine, const Recipe& recipe,
               const std::string& identity) {
    if (stop_.stop_requested()) throw Cancelled();
    if (lane.identity != identity || !lane.evaluator || lane.value.device() != engine.device()) {
      say("Compiling");
      // The old evaluator lives until the new one is made, which then shares its uploads.
      Evaluator evaluator = engine.prepare(recipe.program, {recipe.output}, stop_);
      lane = {.identity = identity, .evaluator = std::move(evaluator), .built = ++clock_};
      ++result_.prepared;
      result_.compiled += lane.evaluator->statistics().compiled;
    } else if (lane.arguments && lane.arguments->params == recipe.arguments.params &&
               lane.arguments->time == recipe.arguments.time) {
      return;
    }
    say("Evaluating");
    lane.arguments.reset();
    lane.value = lane.evaluator->run(recipe.arguments, stop_).front();
    lane.arguments = recipe.arguments;
    lane.computed = ++clock_;
  }

  display::Plane plane(const Lane& lane) const {
    return plane_of(lane.value, request_.wishes.slices, cuda_device_);
  }

  void show(Lane& lane, std::optional<Shown>& place) {
    const Tensor& value = lane.value;
    display::Plane pixels = plane(lane);
    if (!place || lane.shown < lane.computed || lane.slices != request_.wishes.slices) {
      Shown shown{++clock_,
                  value.shape(),
                  value.layout(),
                  value.dtype(),
                  axes_of(value.shape(), value.layout()),
                  pixels.width,
                  pixels.height,
                  pixels.channels};
      if (value.size() > 0) shown.picture = screen_.make(pixels, 0, 0, 1);
      shown.coarse = shown.picture && screen_.step_of(*shown.picture) > 1;
      if (value.size() <= table_elements || pixels.width == 1 || pixels.height == 1) {
        shown.host.emplace(value.shape(), value.layout(), value.dtype());
        if (value.size() > 0) value.storage()->read(0, value.bytes(), shown.host->data());
      }
      if (place && place->shape == shown.shape && place->channels == shown.channels) {
        shown.summary = place->summary;
      }
      lane.shown = shown.stamp;
      lane.slices = request_.wishes.slices;
      place = std::move(shown);
    }

    place->detail.reset();
    const Viewport& view = request_.viewport;
    if (!place->picture || screen_.step_of(*place->picture) <= view.x.step) return;
    const Range x = within({view.x.start, view.x.count * view.x.step}, pixels.width);
    const Range y = within({view.y.start, view.y.count * view.y.step}, pixels.height);
    pixels.data = pixels.address(x.start, y.start, 0);
    pixels.width = x.count;
    pixels.height = y.count;
    place->detail = screen_.make(pixels, x.start, y.start, 1);
  }

  /// Computes only the pixels on the screen, and goes on to the rest if the movement pauses.
  void preview(const Engine& engine, Recipe recipe) {
    if (!result_.main || result_.main->shape != recipe.variable().shape) return;
    Shown& shown = *result_.main;
    if (shown.host || shown.width * shown.height < preview_pixels) return;
    const bool unchanged = main_.arguments && main_.arguments->params == recipe.arguments.params &&
                           main_.arguments->time == recipe.arguments.time;
    const Range x = within(request_.viewport.x, shown.width);
    const Range y = within(request_.viewport.y, shown.height);
    if (unchanged || x.count * y.count * 2 > shown.width * shown.height) return;

    for (const std::int64_t size : shown.shape) recipe.output.window.push_back({0, size});
    recipe.output.window[shown.axes.x] = x;
    recipe.output.window[shown.axes.y] = y;
    compute(part_, engine, recipe, identity_of(recipe, request_));
    shown.detail = screen_.make(plane(part_), x.start, y.start, x.step);
    shown.stamp = ++clock_;
    result_.run_ms = part_.evaluator->statistics().run_ms;
    result_.answered = request_.id;
    publish();

    std::unique_lock lock(owner_.mutex_);
    owner_.finishing_frame_ = false;
    if (owner_.changed_.wait_for(lock, stop_, 300ms, [&] { return owner_.waiting_.has_value(); })) {
      throw Cancelled();
    }
  }

  Recipe recipe_of(const Reference& reference) const {
    if (reference.pinned) return *reference.pinned;
    if (reference.file.empty()) {
      ScriptOptions options = request_.options;
      options.overrides = reference.overrides;
      return recipe_for(Program(request_.text, options), request_.wishes);
    }
    const Program file(fmt::format("load({}{})", language::quote(reference.file.string()),
                                   is_integer(main_.value.dtype()) ? ", normalize=False" : ""),
                       {.loader = request_.options.loader});
    return recipe_for(file, {});
  }

  void compare(const Engine& engine, const Reference& reference) {
    if (compared_with_ != request_.wishes.reference) forget_comparison({});
    compared_with_ = request_.wishes.reference;
    try {
      const Recipe recipe = recipe_of(reference);
      compute(other_, reference.backend ? engine_for(*reference.backend) : engine, recipe,
              identity_of(recipe, request_));
      show(other_, result_.reference);
      subtract(engine);
    } catch (const Error& error) {
      forget_comparison(error.what());
    }
    publish();
  }

  void subtract(const Engine& engine) {
    const Tensor &a = main_.value, &b = other_.value;
    result_.comparison_problem.clear();
    if (without_last_one(a.shape()) != without_last_one(b.shape())) {
      result_.difference.reset();
      result_.comparison_problem =
          fmt::format("The shapes differ: {} and {}.", to_string(a.shape()), to_string(b.shape()));
      return;
    }
    if (!difference_.arguments ||
        difference_.computed < std::max(main_.computed, other_.computed)) {
      // A value from the other back end is copied, so each new one needs a new program.
      const std::string identity = fmt::format(
          "{} {}", main_.built, b.device() == engine.device() ? other_.built : other_.computed);
      const Program program(
          difference_script,
          {.tensors = {{"a", a}, {"b", engine.upload(b).reshaped(a.shape(), a.layout())}}});
      difference_.arguments.reset();
      if (difference_.evaluator) difference_.evaluator->invalidate();
      compute(difference_, engine, recipe_for(program, {}), identity);
    }
    show(difference_, result_.difference);
  }

  void free_lanes() {
    for (Lane* lane : {&main_, &other_, &difference_, &part_}) *lane = {};
  }

  void forget_comparison(std::string problem) {
    other_ = {};
    difference_ = {};
    result_.reference = result_.difference = std::nullopt;
    result_.comparison_problem = std::move(problem);
  }

  void summarise(Lane& lane, std::optional<Shown>& shown) {
    if (!shown || !shown->picture || shown->summary_current) return;
    say("Measuring");
    shown->summary = std::make_shared<Summary>(summariser_(plane(lane), stop_));
    shown->summary_current = true;
  }

  void fail(Diagnostic diagnostic, bool device) {
    result_.error = std::move(diagnostic);
    result_.error_text = request_.text;
    result_.device_failed = device;
    result_.answered = request_.id;
    publish();
  }

  void say(std::string activity) {
    const std::scoped_lock lock(owner_.mutex_);
    owner_.activity_ = std::move(activity);
  }

  void publish(bool wake = true) {
    {
      const std::scoped_lock lock(owner_.mutex_);
      owner_.fresh_ = result_;
      owner_.answered_ = result_.answered;
    }
    if (!wake) return;
    owner_.changed_.notify_all();
    owner_.wake_();
  }

  Evaluation& owner_;
  Screen& screen_;
  std::array<std::optional<Engine>, 3> engines_;
  int cuda_device_ = 0;
  Summariser summariser_;
  Request request_;
  std::stop_token stop_;
  Result result_;
  std::shared_ptr<const Reference> compared_with_;
  Lane main_, other_, difference_, part_;
  std::uint64_t clock_ = 0;
};

Evaluation::Evaluation(Screen& screen, std::function<void()> wake)
    : wake_(std::move(wake)),
      thread_([this, &screen](const std::stop_token& stop) { run(screen, stop); }) {}

Evaluation::~Evaluation() {
  thread_.request_stop();
  const std::scoped_lock lock(mutex_);
  waiting_.reset();
  in_hand_.request_stop();
}

void Evaluation::run(Screen& screen, const std::stop_token& stop) {
  Worker worker(*this, screen);
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return waiting_.has_value(); })) {
    Request request = *std::exchange(waiting_, {});
    in_hand_ = {};
    const std::stop_token cancel = in_hand_.get_token();
    finishing_frame_ = request.wishes.moving;
    activity_ = "Checking";
    lock.unlock();
    worker.answer(std::move(request), cancel);
    lock.lock();
    activity_.clear();
  }
}

void Evaluation::submit(Request request) {
  {
    const std::scoped_lock lock(mutex_);
    if (!finishing_frame_ || !request.wishes.moving) in_hand_.request_stop();
    waiting_ = std::move(request);
  }
  changed_.notify_all();
}

std::optional<Result> Evaluation::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(fresh_, {});
}

void Evaluation::await(std::uint64_t id, std::chrono::microseconds limit) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, limit, [&] { return answered_ >= id; });
}

std::string Evaluation::activity() const {
  const std::scoped_lock lock(mutex_);
  return activity_.empty() && (waiting_ || fresh_) ? "Evaluating" : activity_;
}

}  // namespace texelscope::document
