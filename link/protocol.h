// What a sender and a viewer say to each other. The manual's link.md describes it.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace texelscope::link {

// clang-format off
enum class Type : std::uint8_t {
  boolean, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, float32, float64,
  bfloat16
};
// clang-format on

constexpr std::size_t size_of(Type type) {
  constexpr std::size_t sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 2};
  return sizes[static_cast<int>(type)];
}

namespace wire {

inline constexpr std::uint32_t version = 1;
inline constexpr std::size_t most_axes = 8;

/// Opens a connection. Every version begins with `magic` and `version`.
struct Hello {
  char magic[8] = {'T', 'E', 'X', 'E', 'L', 'I', 'N', 'K'};
  std::uint32_t version = wire::version;
  std::uint32_t process = 0;
  char program[48] = {};
  char host[64] = {};
};

enum class Verb : std::uint8_t { show = 1, fetch = 2 };
/// Where a frame's elements are: after the message, or in memory whose descriptor comes with it.
enum class Carrier : std::uint8_t { socket, host_memory, cuda_memory };
enum class Filter : std::uint8_t { none, nearest, linear };
enum class Address : std::uint8_t { wrap, clamp, mirror, border };  // in CUDA's order

struct Message {
  Verb verb = Verb::show;
  Carrier carrier = Carrier::socket;
  Type type = Type::uint8;
  std::uint8_t rank = 0;
  Filter filter = Filter::none;  // with none, it is no texture
  Address address[3] = {};
  char layout[most_axes] = {};
  std::int64_t shape[most_axes] = {};
  std::uint64_t serial = 0;  // how many times this name has been shown
  std::uint64_t buffer = 0;  // the same number always means the same CUDA memory
  std::uint64_t buffer_bytes = 0;
  std::uint8_t device[16] = {};  // that memory's GPU, by its UUID
  float border[4] = {};
  std::uint8_t normalize = 0;  // whether uint8 and uint16 are read as 0...1
  std::uint8_t unused[7] = {};
  char name[240] = {};
};

enum class Answer : std::uint32_t { taken = 1, send_bytes = 2, refused = 3, found = 4 };

/// One for each Message, in order. `length` bytes of text follow it.
struct Reply {
  Answer answer = Answer::taken;
  std::uint32_t length = 0;
};
inline constexpr std::size_t longest_reply = 4096;

static_assert(sizeof(Hello) == 128 && sizeof(Message) == 384 && sizeof(Reply) == 8);
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

/// Text fields are padded with NULs, and need none when they are full.
template <std::size_t Size>
std::string_view text_in(const char (&field)[Size]) {
  return {field, strnlen(field, Size)};
}

/// False if it had to be cut.
template <std::size_t Size>
bool set_text(char (&field)[Size], std::string_view text) {
  std::memset(field, 0, Size);
  return text.copy(field, Size) == text.size();
}

/// Why no array is as `message` describes it; null if one is.
inline const char* fault_in(const Message& message) {
  if (message.name[0] == 0) return "its name is empty";
  if (message.type > Type::bfloat16) return "its type is unknown";
  if (message.rank > most_axes) return "it has more than 8 axes";
  std::int64_t count = 1;
  for (int axis = 0; axis < message.rank; ++axis) {
    const std::int64_t size = message.shape[axis];
    if (size < 0) return "a size is negative";
    if (size > (std::int64_t{1} << 56) / count) return "it has too many elements";
    if (size > 0) count *= size;
  }
  const std::string_view layout = text_in(message.layout);
  bool named = layout.empty() || layout.size() == message.rank;
  for (const char name : layout)
    named = named && name >= 'A' && name <= 'Z' && layout.find(name) == layout.rfind(name);
  if (!named) return "its layout must give each axis a capital letter of its own, as in \"CHW\"";
  bool known = message.filter <= Filter::linear;
  for (const Address mode : message.address) known = known && mode <= Address::border;
  return known ? nullptr : "its sampler is unknown";
}

/// Of the elements, which are dense and in row-major order. `message` must have no fault.
inline std::size_t bytes_in(const Message& message) {
  std::size_t bytes = size_of(message.type);
  for (int axis = 0; axis < message.rank; ++axis)
    bytes *= static_cast<std::size_t>(message.shape[axis]);
  return bytes;
}

}  // namespace wire

/// Owns a file descriptor.
class Descriptor {
 public:
  /// -1, as a failed call returns, is allowed.
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// Empty if it is not set.
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

/// Where this user's viewer listens.
inline std::string socket_path() {
  if (std::string path = environment("TEXELSCOPE_SOCKET"); !path.empty()) return path;
  const std::string folder = environment("XDG_RUNTIME_DIR");
  if (::access(folder.c_str(), W_OK) == 0) return folder + "/texelscope.sock";
  return "/tmp/texelscope-" + std::to_string(::geteuid()) + ".sock";
}

/// Whether this user, or root, is at the other end.
inline bool is_trusted(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == ::geteuid() || peer.uid == 0);
}

/// Never waits, nor does the socket. On failure there is no descriptor, and errno says why.
inline Descriptor connect_to(const std::string& path) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!wire::set_text(address.sun_path, path)) {
    errno = ENAMETOOLONG;
  } else if (::connect(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0) {
    // Anyone may listen under /tmp. A path that the user chose may lead out of a container.
    if (is_trusted(socket.get()) || path == environment("TEXELSCOPE_SOCKET")) return socket;
    errno = EPERM;
  }
  return Descriptor();
}

/// What this process says of itself.
inline wire::Hello introduction() {
  wire::Hello hello;
  hello.process = static_cast<std::uint32_t>(::getpid());
  wire::set_text(hello.program, program_invocation_short_name);
  ::gethostname(hello.host, sizeof hello.host);
  return hello;
}

}  // namespace texelscope::link
