// Expands globs, ranges and the placeholders in output paths.
#include "app/cli/jobs.h"

#include <fmt/args.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "app/cli/command.h"
#include "engine/io/glob.h"

namespace texelscope::cli {
namespace {
namespace fs = std::filesystem;

constexpr std::size_t max_jobs = 1'000'000;

// One set of inputs for each file, with the path that names it.
struct FileSet {
  Inputs inputs;
  fs::path lead;
};

std::vector<FileSet> file_sets(const Inputs& inputs) {
  std::vector<FileSet> sets = {{inputs, inputs.empty() ? "" : inputs[0].second}};
  const std::string* leader = nullptr;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto& [name, path] = inputs[i];
    if (!io::is_glob(path)) continue;
    const auto files = io::expand_glob(path);
    if (!leader) {
      leader = &name;
      sets.clear();
      for (const auto& file : files) sets.push_back({inputs, file});
    }
    if (files.size() != sets.size()) {
      throw UsageError(fmt::format("globs are paired in order, but {} has {} files and {} has {}",
                                   *leader, sets.size(), name, files.size()));
    }
    for (std::size_t k = 0; k < files.size(); ++k) sets[k].inputs[i].second = files[k];
  }
  return sets;
}

class Placeholders {
 public:
  template <class Value>
  void add(const std::string& name, const Value& value) {
    store_.push_back(fmt::arg(name.c_str(), value));
    names_.push_back("{" + name + "}");
  }

  std::string fill(const std::string& pattern) const {
    try {
      return fmt::vformat(pattern, store_);
    } catch (const fmt::format_error& error) {
      throw UsageError(
          fmt::format("cannot fill in {} ({}); this call has {}, and {{stem}} needs -i", pattern,
                      error.what(), fmt::join(names_, ", ")));
    }
  }

 private:
  fmt::dynamic_format_arg_store<fmt::format_context> store_;
  std::vector<std::string> names_;
};

// `choice` counts through the sweeps' values, the last sweep fastest.
Job make_job(std::int64_t index, const FileSet& files, std::span<const Sweep> sweeps,
             std::size_t choice, std::size_t choices, std::span<const Export> exports) {
  Job job{index, files.lead.string(), files.inputs, {}, {exports.begin(), exports.end()}};
  Placeholders placeholders;
  for (const auto& sweep : sweeps) {
    choices /= sweep.values.size();
    const double value = sweep.values[choice / choices % sweep.values.size()];
    if (sweep.whole) {
      placeholders.add(sweep.name, static_cast<std::int64_t>(value));
    } else {
      placeholders.add(sweep.name, value);
    }
    // With a point, 2.0 stays a float in the script, like the values around it.
    job.values.emplace_back(
        sweep.name, sweep.whole ? fmt::format("{:.0f}", value) : fmt::format("{:#}", value));
    job.label += fmt::format("{}{}={}", job.label.empty() ? "" : ", ", sweep.name, value);
  }
  const auto add_unless_swept = [&](const std::string& name, const auto& value) {
    if (!std::ranges::contains(sweeps, name, &Sweep::name)) placeholders.add(name, value);
  };
  add_unless_swept("index", index);
  if (!files.lead.empty()) {
    add_unless_swept("stem", files.lead.stem().string());
    add_unless_swept("name", files.lead.filename().string());
    add_unless_swept("parent", files.lead.lexically_normal().parent_path().filename().string());
  }
  for (auto& item : job.exports) item.path = placeholders.fill(item.path);
  return job;
}

// The same for every spelling of a file's path.
fs::path identity(const fs::path& path) {
  std::error_code error;
  const auto found = fs::weakly_canonical(fs::absolute(path), error);
  return error ? path : found;
}

void check_collisions(const std::vector<FileSet>& sets, const std::vector<Job>& jobs) {
  std::set<fs::path> inputs;
  for (const auto& set : sets) {
    for (const auto& input : set.inputs) inputs.insert(identity(input.second));
  }
  std::map<fs::path, const Job*> writers;
  for (const auto& job : jobs) {
    for (const auto& item : job.exports) {
      if (item.prints()) continue;
      const auto [entry, is_new] = writers.emplace(identity(item.path), &job);
      if (inputs.contains(entry->first)) {
        throw UsageError(
            fmt::format("{} is an input of this batch, and would be overwritten; "
                        "write to another folder",
                        item.path));
      }
      if (is_new) continue;
      throw UsageError(
          fmt::format("both [{}] and [{}] would write {}; tell them apart with "
                      "{{index}}, {{stem}}, {{parent}} or a range's {{NAME}}",
                      entry->second->label, job.label, item.path));
    }
  }
}

}  // namespace

Sweep to_sweep(const std::string& text) {
  const auto pair = split_assignment(text);
  const auto parts = split(pair ? pair->second : "", ':');
  if (parts.size() < 2 || parts.size() > 3) {
    throw UsageError(
        fmt::format("{:?} is not NAME=START:STOP[:STEP], such as time=0:2:0.04", text));
  }
  const double start = to_number(parts[0]);
  const double step = parts.size() == 3 ? to_number(parts[2]) : 1;
  // The margin keeps rounding from letting STOP in, as in 0:2.1:0.3.
  const double count = std::ceil((to_number(parts[1]) - start) / step - 1e-9);
  if (step == 0 || !(count >= 1 && count <= max_jobs)) {
    throw UsageError(
        fmt::format("{} must give from 1 to {} values, with STOP left out", text, max_jobs));
  }
  const double reach = std::abs(start) + std::abs(step) * count;
  Sweep sweep{
      pair->first, {}, pair->second.find_first_of(".eE") == std::string::npos && reach < 1e15};
  // Fourteen digits of the largest value, so that three steps of 0.1 are 0.3.
  const int decimals = std::max(0, 13 - static_cast<int>(std::log10(std::min(reach, 1e300))));
  for (int i = 0; i < static_cast<int>(count); ++i) {
    sweep.values.push_back(to_number(fmt::format("{:.{}f}", start + i * step, decimals)) + 0.0);
  }
  return sweep;
}

bool is_batch(const Inputs& inputs, std::span<const Sweep> sweeps,
              std::span<const Export> exports) {
  const bool has_glob =
      std::ranges::any_of(inputs, [](const auto& input) { return io::is_glob(input.second); });
  return !sweeps.empty() || std::ranges::any_of(exports, [&](const Export& item) {
    const auto holds = [&](const char* start) { return item.path.contains(start); };
    return (has_glob && holds("{")) ||
           std::ranges::any_of(std::array{"{stem}", "{name}", "{parent}", "{index"}, holds);
  });
}

std::vector<Job> plan_jobs(const Inputs& inputs, std::span<const Sweep> sweeps,
                           std::span<const Export> exports) {
  const auto sets = file_sets(inputs);
  std::size_t choices = 1;
  for (const auto& sweep : sweeps) {
    choices *= sweep.values.size();
    if (choices * sets.size() > max_jobs) {
      throw UsageError(fmt::format("a batch has at most {} jobs", max_jobs));
    }
  }
  std::vector<Job> jobs;
  for (const auto& set : sets) {
    for (std::size_t choice = 0; choice < choices; ++choice) {
      jobs.push_back(make_job(std::ssize(jobs), set, sweeps, choice, choices, exports));
    }
  }
  check_collisions(sets, jobs);
  return jobs;
}

}  // namespace texelscope::cli
