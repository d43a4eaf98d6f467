// Files are compared by identity, so no spelling of a path gets past.
#include "app/cli/overwrites.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/command.h"

namespace texelscope::cli {
namespace {
namespace fs = std::filesystem;

constexpr std::int64_t always_checked = 1024;  // of a batch's first jobs, whatever the shard

std::optional<fs::path> script_file(const Source& source) {
  if (source.files.empty()) return std::nullopt;
  return source.files[0] == "-" ? "/dev/stdin" : source.files[0];
}

void check_not_script(const Source& source, const std::string& output) {
  const auto script = script_file(source);
  if (const auto id = file_id(output); id && script && id == file_id(*script))
    throw UsageError(fmt::format("--output: {} is the script itself", output));
}

void check_not_loaded(const Program& program, const std::string& output, std::string_view way_out) {
  FileSet loaded;
  loaded.add(program.inputs());
  if (const auto input = loaded.find(output)) {
    throw UsageError(fmt::format("--output: {} is the input {}, which would be overwritten; {}",
                                 output, input->string(), way_out));
  }
}

}  // namespace

void check_output(const Source& source, const Program& program, const std::string& output) {
  check_not_script(source, output);
  check_not_loaded(program, output, "write to another file");
}

void check_exports(const Source& source, const Program& program, std::span<const Export> exports) {
  FileSet written;
  for (const auto& item : exports) {
    if (item.prints()) continue;
    if (const auto earlier = written.find(item.path)) {
      throw UsageError(
          fmt::format("--output: {} and {} are the same file", earlier->string(), item.path));
    }
    written.add(item.path);
    check_not_script(source, item.path);
    const auto spelled_alike = [&](const auto& input) {
      return input.second == fs::absolute(item.path);
    };
    if (std::ranges::any_of(source.options.inputs, spelled_alike)) continue;
    check_not_loaded(program, item.path,
                     "write to another file, or give -i and -o one path to update it in place");
  }
}

BatchOutputs::BatchOutputs(const Source& source, const Jobs& jobs,
                           std::span<const std::int64_t> chosen)
    : jobs_(jobs) {
  std::vector<bool> checked(jobs.size());
  const auto include = [&](std::int64_t index) {
    if (!checked[index]) add(index);
    checked[index] = true;
  };
  for (std::int64_t i = 0; i < std::min(jobs.size(), always_checked); ++i) include(i);
  for (std::int64_t i = 0; i < jobs.size(); i += jobs.jobs_per_file()) include(i);
  for (const auto index : chosen) {
    include(index);
    std::ranges::for_each(jobs.neighbours(index), include);
  }
  if (const auto script = script_file(source)) check_input(*script);
  for (std::int64_t i = 0; i < jobs.size(); i += jobs.jobs_per_file()) {
    for (const auto& input : jobs[i].inputs) check_input(input.second);
  }
}

void BatchOutputs::add(std::int64_t index) {
  const Job job = jobs_[index];
  for (std::size_t i = 0; i < job.exports.size(); ++i) {
    const auto& path = job.exports[i].path;
    const auto id = job.exports[i].prints() ? std::nullopt : file_id(path);
    if (!id) continue;
    const auto [entry, is_new] = writers_.try_emplace(*id, index, i);
    if (is_new) continue;
    const auto [other, item] = entry->second;
    if (other == index) {
      throw UsageError(
          fmt::format("--output: {} and {} are the same file", job.exports[item].path, path));
    }
    throw UsageError(
        fmt::format("both [{}] and [{}] would write {}; tell them apart with "
                    "{{index}}, {{stem}}, {{parent}} or a range's {{NAME}}",
                    jobs_[other].label, job.label, path));
  }
}

void BatchOutputs::check_input(const fs::path& file) const {
  const auto id = file_id(file);
  const auto writer = id ? writers_.find(*id) : writers_.end();
  if (writer == writers_.end()) return;
  const auto [index, item] = writer->second;
  throw UsageError(
      fmt::format("{} is an input of this batch, and would be overwritten; write to another folder",
                  jobs_[index].exports[item].path));
}

void BatchOutputs::check_loaded(const Program& program) const {
  for (const Input& input : program.inputs()) {
    for (const auto& file : input.asset.files) check_input(file);
  }
}

}  // namespace texelscope::cli
