#include "app/document/jobs.h"

#include <condition_variable>

#include "engine/core/diagnostic.h"

namespace texelscope::document {

void Job::check() const {
  if (stop.stop_requested()) throw Cancelled();
}

void Job::pause(std::chrono::milliseconds time) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
}

struct Jobs::Entry {
  std::string label, next_label;
  Work next;
  Job job;
  Finish finish;
  std::atomic<bool> ended = false;
  std::jthread thread;
};

Jobs::Jobs(std::function<void()> wake, std::function<void(const std::string&)> fail)
    : wake_(std::move(wake)), fail_(std::move(fail)) {}

Jobs::~Jobs() { stop_all(); }

void Jobs::stop_all() {
  for (const auto& [key, entry] : entries_) entry->thread.request_stop();
  entries_.clear();
}

void Jobs::start(const std::string& key, std::string label, Work work) {
  if (!running(key)) return launch(key, std::move(label), std::move(work));
  cancel(key);
  entries_[key]->next_label = std::move(label);
  entries_[key]->next = std::move(work);
}

void Jobs::cancel(const std::string& key) {
  if (!running(key)) return;
  entries_[key]->thread.request_stop();
  entries_[key]->next = {};
}

void Jobs::launch(const std::string& key, std::string label, Work work) {
  Entry& entry = *(entries_[key] = std::make_unique<Entry>());
  entry.label = std::move(label);
  entry.thread = std::jthread([this, &entry, work = std::move(work)](std::stop_token stop) {
    entry.job.stop = std::move(stop);
    try {
      entry.finish = work(entry.job);
    } catch (const std::exception& error) {
      entry.finish = [this, message = std::string(error.what())] { fail_(message); };
    }
    entry.ended = true;
    wake_();
  });
}

void Jobs::poll() {
  std::vector<std::string> ended;
  for (const auto& [key, entry] : entries_) {
    if (entry->ended) ended.push_back(key);
  }
  for (const std::string& key : ended) {
    const std::unique_ptr<Entry> entry = std::move(entries_.extract(key).mapped());
    if (entry->next) launch(key, entry->next_label, entry->next);
    if (entry->finish && !entry->job.stop.stop_requested()) entry->finish();
  }
}

std::vector<Jobs::Progress> Jobs::progress() const {
  std::vector<Progress> all;
  for (const auto& [key, entry] : entries_) {
    if (!entry->label.empty()) all.push_back({entry->label, entry->job.progress});
  }
  return all;
}

}  // namespace texelscope::document
