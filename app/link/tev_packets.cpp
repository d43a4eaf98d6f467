#include "app/link/tev_packets.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/core/diagnostic.h"

namespace texelscope::link::tev {
namespace {

enum Kind : std::uint8_t {
  open_file,
  reload,
  close_image,
  update_one_channel,
  create,
  update_planes,
  update_strided,
  open_with_selector,
  vector_graphics,
};

class Fields {
 public:
  explicit Fields(std::span<const std::byte> body) : rest_(body) {}

  template <class T>
  T number() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  std::string text() {
    const std::size_t size = std::ranges::find(rest_, std::byte{0}) - rest_.begin();
    return {reinterpret_cast<const char*>(take(size + 1).data()), size};
  }

  std::int64_t within(const char* what, std::int32_t low, std::int32_t high = INT32_MAX) {
    const auto value = number<std::int32_t>();
    if (value < low || value > high) throw Error(fmt::format("{} cannot be {}", what, value));
    return value;
  }

  std::int64_t channel_count() { return within("the number of channels", 1, 4096); }
  std::span<const std::byte> rest() const { return rest_; }

 private:
  std::span<const std::byte> take(std::size_t bytes) {
    if (bytes > rest_.size()) throw Error("a packet is too short for its fields");
    return std::exchange(rest_, rest_.subspan(bytes)).first(bytes);
  }

  std::span<const std::byte> rest_;
};

Create read_create(Fields& fields) {
  Create packet{fields.text(), fields.within("a width", 1), fields.within("a height", 1)};
  packet.channels.resize(fields.channel_count());
  for (std::string& name : packet.channels) name = fields.text();
  return packet;
}

Update read_update(Fields& fields, std::uint8_t type) {
  Update tile{fields.text()};
  tile.channels.resize(type == update_one_channel ? 1 : fields.channel_count());
  for (auto& channel : tile.channels) channel.name = fields.text();
  tile.x = fields.within("a tile's x", 0);
  tile.y = fields.within("a tile's y", 0);
  tile.width = fields.within("a tile's width", 0);
  tile.height = fields.within("a tile's height", 0);
  const std::int64_t pixels = tile.width * tile.height;
  if (pixels > INT32_MAX) throw Error("a tile is larger than any packet");
  if (type == update_strided) {
    for (auto& channel : tile.channels) channel.offset = fields.number<std::int64_t>();
    for (auto& channel : tile.channels) channel.stride = fields.number<std::int64_t>();
  } else {
    for (std::int64_t i = 0; auto& channel : tile.channels) channel.offset = pixels * i++;
  }
  tile.values = fields.rest();
  const auto count = static_cast<std::int64_t>(tile.values.size() / sizeof(float));
  for (const auto& [name, offset, stride] : tile.channels) {
    const bool inside = offset >= 0 && offset < count && stride >= 0 && stride <= INT32_MAX &&
                        offset + (pixels - 1) * stride < count;
    if (pixels > 0 && !inside) throw Error("a tile's values lie outside its packet");
  }
  return tile;
}

}  // namespace

void check_heading(std::uint8_t type, std::uint32_t length) {
  if (type > vector_graphics) throw Error(fmt::format("a packet has the unknown type {}", type));
  if (length < 5) throw Error(fmt::format("a packet cannot be {} bytes long", length));
}

Packet parse(std::uint8_t type, std::span<const std::byte> body) {
  Fields fields(body);
  if (type == close_image) return Close{fields.text()};
  fields.number<std::uint8_t>();  // whether to take the focus
  if (type == open_file || type == open_with_selector || type == reload) return Open{fields.text()};
  if (type == create) return read_create(fields);
  if (type == vector_graphics) return Ignored{};
  return read_update(fields, type);
}

}  // namespace texelscope::link::tev
