// Threads decode ahead and encode behind; the calling thread computes, and reports in order.
#include "app/cli/batch.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "engine/io/load.h"

namespace texelscope::cli {
namespace {
namespace fs = std::filesystem;

// A file that neighbouring jobs share, such as a look-up table, is decoded and uploaded once.
class SharedFiles {
 public:
  Asset load(const fs::path& path, int page, std::size_t job) {
    std::unique_lock lock(mutex_);
    auto& entry = entries_[{path, page}];
    entry.last_job = std::max(entry.last_job, job);
    if (!entry.asset.valid()) entry.asset = std::async(std::launch::deferred, io::load, path, page);
    const auto asset = entry.asset;
    lock.unlock();
    return asset.get();
  }

  void forget_before(std::size_t job) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(entries_, [&](const auto& entry) { return entry.second.last_job < job; });
  }

 private:
  struct Entry {
    std::shared_future<Asset> asset;
    std::size_t last_job = 0;
  };
  std::mutex mutex_;
  std::map<std::pair<fs::path, int>, Entry> entries_;
};

// A bar on the last line of a terminal, and nothing elsewhere.
class Progress {
 public:
  explicit Progress(std::size_t total) : total_(total) {}

  void show(std::size_t done) const {
    if (!on_terminal_) return;
    constexpr std::size_t width = 30;
    const auto left =
        done ? fmt::format(", {:.0f} s left", seconds() / done * (total_ - done)) : "";
    fmt::print(stderr, "\r[{:<{}}] {}/{}{}\033[K", std::string(width * done / total_, '#'), width,
               done, total_, left);
  }
  void say(std::FILE* stream, std::string_view text) const {
    if (text.empty()) return;
    if (on_terminal_) fmt::print(stderr, "\r\033[K");
    fmt::print(stream, "{}", text);
  }
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::size_t total_;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// Whether `name` reaches the kernels as an argument, so that a new value needs no new plan.
bool is_argument(const Program& program, const std::string& name) {
  const auto variables = std::ranges::count(program.variables(), name, &Variable::name);
  if (std::ranges::contains(program.params(), name, &Param::name)) return variables <= 1;
  return name == "time" && variables == 0 && program.uses_time();
}

Tensor host_copy(const Tensor& value) {
  if (value.device() != Device::cpu) return value.to_host();
  Tensor copy(value.shape(), value.layout(), value.dtype());
  std::copy_n(value.data(), copy.bytes(), copy.data());
  return copy;
}

class Batch {
 public:
  Batch(Source& source, std::vector<Job> jobs, std::size_t in_flight)
      : source_(source),
        text_(source.text()),
        jobs_(std::move(jobs)),
        in_flight_(in_flight),
        engine_(source.backend),
        progress_(jobs_.size()) {}

  int run(std::size_t skipped) {
    for (std::size_t next = 0, i = 0; i < jobs_.size(); ++i) {
      progress_.show(done_);
      for (; next < jobs_.size() && next <= i + in_flight_; ++next) {
        decoding_.push_back(std::async(std::launch::async, &Batch::decode, this, next));
      }
      encoding_.push_back(compute(jobs_[i], std::move(decoding_.front())));
      decoding_.pop_front();
      files_.forget_before(i);
      if (encoding_.size() > in_flight_) finish_oldest();
    }
    while (!encoding_.empty()) finish_oldest();
    progress_.say(stderr, fmt::format("{} done, {} skipped, {} failed, in {:.1f} s\n",
                                      done_ - failed_, skipped, failed_, progress_.seconds()));
    return failed_ ? 1 : 0;
  }

 private:
  Program decode(std::size_t i) {
    auto options = source_.options;
    options.inputs = jobs_[i].inputs;
    options.settings.insert(options.settings.end(), jobs_[i].values.begin(), jobs_[i].values.end());
    options.loader = [this, i](const fs::path& path, int page) {
      return files_.load(path, page, i);
    };
    return Program(text_, std::move(options));
  }

  // The job's encoding, under way; a fault of an earlier stage comes out of it too.
  std::future<std::string> compute(const Job& job, std::future<Program> decoded) try {
    const auto program = decoded.get();
    for (const auto& warning : program.warnings()) {
      const auto [text, is_new] = warnings_.insert(source_.render(warning, "warning"));
      if (is_new) progress_.say(stderr, *text);
    }
    const auto needs_no_plan = [&](const auto& value) { return is_argument(program, value.first); };
    if (!evaluator_ || prepared_inputs_ != job.inputs ||
        !std::ranges::all_of(job.values, needs_no_plan)) {
      // The kernels come from the cache, and the last evaluator lends the uploads that both use.
      evaluator_ = engine_.prepare(program, outputs_for(program, job.exports));
      prepared_inputs_ = job.inputs;
    }
    std::vector<Tensor> values;
    for (const auto& value : evaluator_->run(program.arguments())) {
      values.push_back(host_copy(value));
    }
    return std::async(std::launch::async, encode, std::cref(job), std::move(values),
                      io::input_depth(program.inputs()));
  } catch (const Error&) {
    std::promise<std::string> failure;
    failure.set_exception(std::current_exception());
    return failure.get_future();
  }

  static std::string encode(const Job& job, const std::vector<Tensor>& values,
                            std::optional<DType> input_depth) {
    for (const auto& item : job.exports) {
      std::error_code reported_by_the_write;
      fs::create_directories(fs::path(item.path).parent_path(), reported_by_the_write);
    }
    return write_exports(job.exports, values, input_depth);
  }

  void finish_oldest() {
    try {
      progress_.say(stdout, encoding_.front().get());
    } catch (const Error& error) {
      ++failed_;
      const auto text = source_.render(error.diagnostic());
      const bool repeats = std::exchange(last_error_, text) == text;
      progress_.say(stderr, fmt::format("failed: {}{}", jobs_[done_].label,
                                        repeats ? ", for the same reason\n" : "\n" + text));
    }
    encoding_.pop_front();
    progress_.show(++done_);
  }

  const Source& source_;
  const std::string& text_;
  std::vector<Job> jobs_;
  std::size_t in_flight_;
  Engine engine_;
  Progress progress_;
  SharedFiles files_;
  std::optional<Evaluator> evaluator_;
  Inputs prepared_inputs_;
  std::set<std::string> warnings_;
  std::string last_error_;
  std::size_t done_ = 0;
  std::size_t failed_ = 0;
  // Last, so that their threads end before anything that they use.
  std::deque<std::future<Program>> decoding_;
  std::deque<std::future<std::string>> encoding_;
};

// Exports appear whole or not at all, so a file that exists is finished.
bool is_finished(const Job& job) {
  return std::ranges::all_of(job.exports, [](const Export& item) {
    std::error_code error;
    return !item.prints() && fs::is_regular_file(item.path, error);
  });
}

}  // namespace

int run_batch(Source& source, std::vector<Job> jobs, const BatchOptions& options) {
  std::erase_if(jobs, [&](const Job& job) { return job.index % options.shards != options.shard; });
  const auto skipped = options.resume ? std::erase_if(jobs, is_finished) : 0;
  const std::size_t by_cores = std::clamp(std::thread::hardware_concurrency(), 2U, 8U);
  return Batch(source, std::move(jobs), options.in_flight ? options.in_flight : by_cores)
      .run(skipped);
}

}  // namespace texelscope::cli
