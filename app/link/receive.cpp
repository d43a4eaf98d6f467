#include "app/link/receive.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

namespace texelscope::link {
namespace {

class Reception {
 public:
  Reception(Connection& connection, Board& board, GpuReader* gpu)
      : connection_(connection), board_(board), gpu_(gpu) {}

  void run() {
    if (!connection_.has_more()) return;  // someone has only asked whether we are here
    try {
      greet();
      while (await_message()) obey(connection_.read<wire::Message>());
    } catch (const std::exception& error) {
      board_.tell({fmt::format("The link to {} has ended: {}", peer_->program, error.what())});
      connection_.reply(wire::Answer::refused, error.what());
    }
    peer_->gone = true;
    board_.wake();
  }

 private:
  void greet() {
    const wire::Hello ours;
    wire::Hello hello;
    connection_.read(hello.magic, sizeof hello.magic);
    if (!std::ranges::equal(hello.magic, ours.magic)) throw Error("it is not a Texelscope sender");
    if (const auto version = connection_.read<std::uint32_t>(); version != ours.version) {
      throw Error(fmt::format("the sender speaks version {} of the protocol, and the viewer {}",
                              version, ours.version),
                  "update the older of the two");
    }
    hello.process = connection_.read<std::uint32_t>();
    connection_.read(hello.program, sizeof hello.program);
    connection_.read(hello.host, sizeof hello.host);
    const auto or_unnamed = [](std::string_view text) {
      return !text.empty() && is_printable(text) ? text : "unnamed";
    };
    peer_->program = or_unnamed(wire::text_in(hello.program));
    peer_->details =
        fmt::format("process {} on {}", hello.process, or_unnamed(wire::text_in(hello.host)));
  }

  bool await_message() {
    if (!connection_.await(rest_after + std::chrono::milliseconds(50))) {
      if (gpu_) gpu_->rest();
      board_.wake();  // its rate is no longer to be shown
    }
    return connection_.has_more();
  }

  void obey(const wire::Message& message) {
    const Descriptor memory = connection_.take_descriptor();
    if (message.verb == wire::Verb::show) return take_frame(message, memory);
    if (message.verb == wire::Verb::fetch) return give_frame(wire::text_in(message.name));
    throw Error(fmt::format("a message is of the unknown kind {}", static_cast<int>(message.verb)));
  }

  void take_frame(const wire::Message& about, const Descriptor& memory) {
    const Requirements needs = requirements_of(about);
    board_.check_size(wire::text_in(about.name), needs.bytes);
    Board::Arrival arrival(board_);
    std::optional<Tensor> tensor;
    Route route = Route::socket;
    if (about.carrier == wire::Carrier::socket) {
      tensor = read_bytes(needs, arrival);
    } else if (about.carrier == wire::Carrier::host_memory) {
      route = Route::host_memory;
      arrival.grow(needs.bytes);
      tensor = read_shared(needs, memory);
    } else if (about.carrier == wire::Carrier::cuda_memory) {
      route = Route::gpu_memory;
      arrival.grow(needs.bytes);
      if (gpu_ && memory) tensor = gpu_->copy(about, memory, needs);
    } else {
      throw Error("a frame comes by an unknown carrier");
    }
    if (!tensor) return connection_.reply(wire::Answer::send_bytes);
    Frame frame = frame_of(about, std::move(*tensor));
    frame.route = route;
    frame.peer = peer_;
    board_.publish(std::move(frame));
    connection_.reply(wire::Answer::taken);
  }

  /// A tensor's pages cost nothing until they are written, so a size that is only claimed is free.
  Tensor read_bytes(const Requirements& needs, Board::Arrival& arrival) {
    constexpr std::size_t piece = 1 << 20;
    Tensor tensor(needs);
    for (std::size_t done = 0; done < needs.bytes; done += piece) {
      const std::size_t bytes = std::min(piece, needs.bytes - done);
      arrival.grow(bytes);
      connection_.read(tensor.data() + done, bytes);
    }
    return tensor;
  }

  static std::optional<Tensor> read_shared(const Requirements& needs, const Descriptor& memory) {
    // Only files in memory have seals. Reading any other kind might never return.
    constexpr int get_seals = 1034;  // F_GET_SEALS, which older C libraries lack
    if (fcntl(memory.get(), get_seals) < 0) return std::nullopt;
    Tensor tensor(needs);
    for (std::size_t done = 0; done < needs.bytes;) {
      const ssize_t count = TEMP_FAILURE_RETRY(
          pread(memory.get(), tensor.data() + done, needs.bytes - done, static_cast<off_t>(done)));
      if (count <= 0) throw Error("a frame's shared memory is smaller than the frame");
      done += count;
    }
    return tensor;
  }

  void give_frame(std::string_view name) {
    wire::Message about;
    Tensor tensor;
    try {
      const auto frame = frame_named(*board_.frames(), std::string(name));
      about = frame->about;
      tensor = frame->array.asset.tensor.to_host();
    } catch (const Error& error) {
      const Diagnostic& why = error.diagnostic();
      return connection_.reply(wire::Answer::refused, why.message + '\n' + why.hint);
    }
    about.carrier = wire::Carrier::socket;
    connection_.reply(wire::Answer::found);
    connection_.write(&about, sizeof about);
    connection_.write(tensor.data(), tensor.bytes());
  }

  Connection& connection_;
  Board& board_;
  GpuReader* gpu_;
  std::shared_ptr<Peer> peer_ = std::make_shared<Peer>("a program");
};

}  // namespace

void receive(Connection& connection, Board& board, GpuReader* gpu) {
  Reception(connection, board, gpu).run();
}

}  // namespace texelscope::link
