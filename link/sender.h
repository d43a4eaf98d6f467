// A process's one sender: it copies frames onto the shelf, and its thread sends them on.
#pragma once

#include <sys/eventfd.h>

#include <cstdio>

#include "line.h"

namespace texelscope::link::detail {

/// Functions that return text return what went wrong, or nothing.
class Sender {
 public:
  /// It is never destroyed, since its thread and the GPU's callbacks outlast `main`.
  static Sender& get() {
    if (Sender* existing = current()) return *existing;
    std::unique_ptr<Sender> made(new Sender);
    if (Sender* other = nullptr; !current().compare_exchange_strong(other, made.get()))
      return *other;
    static const bool hooked =
        std::atexit(at_exit) == 0 && ::pthread_atfork(nullptr, nullptr, in_child) == 0;
    if (!hooked || !start_thread(run, made.get()))
      made->complain("cannot start a thread, so frames may be late; link with -pthread -ldl");
    return *made.release();
  }

  /// Null if this process has shown nothing.
  static Sender* existing() { return current(); }

  /// `fill(char*)` writes the frame's elements.
  template <class Fill>
  std::string send_from_host(const wire::Message& message, Fill fill) {
    const Inside inside;
    const std::size_t bytes = wire::bytes_in(message);
    Buffer* buffer = shelf_.take(-1, 0, bytes);
    if (!buffer) {
      const auto memory = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::getpagesize());
      auto made = bytes < memory / 4 ? std::make_unique<HostBuffer>(bytes) : nullptr;
      if (!made || made->capacity == 0) return "there is not enough memory to copy it";
      buffer = shelf_.adopt(std::move(made));
    }
    if (bytes > 0) fill(static_cast<HostBuffer*>(buffer)->data());
    put({message, buffer});
    if (exiting_) finish();
    // Sent at once if it can be, so that it arrives even if a crash or a breakpoint comes next.
    if (const std::unique_lock<std::mutex> lock(line_mutex_, std::try_to_lock);
        lock && line_.connect(false)) {
      line_.pump(Line::Effort::brief);
    }
    wake();
    return {};
  }

  /// `fill(DevicePointer)` queues that on `stream`, and returns the driver's status.
  template <class Fill>
  std::string send_from_device(const Driver& cuda, const wire::Message& message, int device,
                               CUstream_st* stream, Fill fill) {
    // Handlers run in reverse, so this one comes before CUDA's own.
    [[maybe_unused]] static const int hooked = std::atexit(at_exit);
    const Inside inside;
    const OnDevice here(cuda, device);
    int capturing = 0;
    unsigned long long stream_id = 0;
    int status = cuda.is_capturing(stream, &capturing);
    if (capturing) return "its stream is being captured into a graph";
    if (status == 0) status = cuda.stream_id(stream, &stream_id);
    if (status != 0) return cuda.failure("using the stream", status);

    const std::size_t bytes = wire::bytes_in(message);
    Buffer* buffer = shelf_.take(device, stream_id, bytes);
    if (!buffer) {
      auto made = std::make_unique<DeviceBuffer>(cuda, device, bytes);
      if (made->status() != 0) return cuda.failure("allocating its copy", made->status());
      buffer = shelf_.adopt(std::move(made));
    }
    driver_ = &cuda;
    buffer->stream = stream_id;
    status = fill(static_cast<DeviceBuffer*>(buffer)->address());
    if (status != 0) {
      buffer->spoilt = true;
      shelf_.release(*buffer);
      return cuda.failure("copying it", status);
    }
    ++buffer->pending;
    put({message, buffer});
    // Unlike an event, a callback is no handle that cudaDeviceReset could take from our thread. It
    // also wakes that thread, which spares the program a system call.
    status = cuda.add_callback(stream, copied, buffer, 0);
    if (status != 0) copied(stream, status, buffer);
    if (exiting_) finish();
    return {};
  }

  /// See texelscope::flush.
  bool flush() {
    if (Inside::depth() > 0) return false;  // a signal's handler is exiting from inside `show`
    const Inside inside;
    return finish();
  }

  bool has_viewer() {
    const Inside inside;
    const std::unique_lock<std::mutex> lock(line_mutex_, std::try_to_lock);
    return !lock || line_.connect(true);  // it is busy only for a moment unless there is one
  }

  void set_program(std::string_view name) {
    const std::lock_guard<std::mutex> lock(line_mutex_);
    wire::set_text(line_.hello.program, name);
  }

  /// On stderr, once for each text.
  void complain(const std::string& text) {
    const std::lock_guard<std::mutex> lock(complaints_mutex_);
    if (complaints_.size() < 100 && complaints_.insert(text).second)
      std::fprintf(stderr, "texelscope: %s\n", text.c_str());
  }

 private:
  /// Marks this thread as one that may hold our locks, and keeps the program's errno.
  struct Inside {
    Inside() { ++depth(); }
    Inside(const Inside&) = delete;
    Inside& operator=(const Inside&) = delete;
    ~Inside() {
      --depth();
      errno = error;
    }
    static int& depth() {
      thread_local int count = 0;
      return count;
    }
    int error = errno;
  };

  Sender() : line_(shelf_, [this](const std::string& text) { complain(text); }) {}

  static std::atomic<Sender*>& current() {
    static std::atomic<Sender*> sender{nullptr};
    return sender;
  }

  static void in_child() {
    if (Sender* parents = current().exchange(nullptr)) parents->line_.abandon();
  }

  static void at_exit() {
    Sender* sender = current();
    if (sender && !sender->exiting_.exchange(true)) sender->flush();
  }

  static void copied(CUstream_st* /*stream*/, int status, void* into) {
    auto& buffer = *static_cast<Buffer*>(into);
    if (status != 0) buffer.spoilt = true;
    --buffer.pending;
    get().wake();
  }

  void wake() const { ::eventfd_write(bell_.get(), 1); }

  void put(const Frame& frame) {
    if (!shelf_.put(frame))
      complain("the oldest names are being dropped unseen: over 1000, or 2 GiB, are waiting");
  }

  bool finish() {
    const std::lock_guard<std::mutex> lock(line_mutex_);
    wake();  // for afterwards, as the socket may have changed
    auto heard = Clock::now();
    for (bool first = true; !shelf_.all_done(); first = false) {
      if (line_.interest().fd < 0 && !((first || line_.was_refused()) && line_.connect(true)))
        return false;
      const std::uint64_t before = line_.progress();
      line_.pump(Line::Effort::hurry);
      if (line_.progress() != before) heard = Clock::now();
      if (Clock::now() - heard > std::chrono::seconds(line_.awaits_gpu() ? 30 : 2)) return false;
      pollfd socket = line_.interest();
      if (!shelf_.all_done()) ::poll(&socket, 1, 1);
    }
    return true;
  }

  static void* run(void* self) {
    auto& sender = *static_cast<Sender*>(self);
    while (sender.take_turn()) {
    }
    return nullptr;
  }

  bool take_turn() {
    if (const Driver* cuda = driver_) {
      int relaxed = 2;  // or our calls would spoil a graph that the program is capturing
      cuda->exchange_capture_mode(&relaxed);
    }
    std::unique_lock<std::mutex> lock(line_mutex_);
    if (exiting_) return false;  // CUDA may be shutting down
    if (!shelf_.all_done()) line_.connect(false);
    const auto due = line_.pump(Line::Effort::full);
    shelf_.tidy();
    pollfd news[] = {{bell_.get(), POLLIN, 0}, line_.interest()};
    lock.unlock();
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(due - Clock::now()).count();
    ::poll(news, 2, std::max(static_cast<int>(wait), 0));
    eventfd_t rings = 0;
    ::eventfd_read(bell_.get(), &rings);
    return true;
  }

  Shelf shelf_;
  std::mutex line_mutex_, complaints_mutex_;
  Line line_;
  std::set<std::string> complaints_;
  Descriptor bell_{::eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)};
  std::atomic<const Driver*> driver_{nullptr};
  std::atomic<bool> exiting_{false};
};

}  // namespace texelscope::link::detail
