// Sending any array: strided memory on either side, a CUDA array, or a texture object.
#pragma once

#include "gather.h"
#include "sender.h"

namespace texelscope::link {

inline constexpr int on_host = -1, find_device = -2;

/// Memory of any type, shape and strides.
struct Array {
  const void* data = nullptr;  // the first element
  Type type = Type::float32;
  std::vector<std::int64_t> shape = {};
  std::vector<std::int64_t> strides = {};  // in bytes, of any sign; none if it is dense
  std::string layout = {};                 // a capital letter for each axis, as in "CHW"; or none
  int device = find_device;                // `on_host`, or a CUDA device's number
  CUstream_st* stream = nullptr;           // GPU memory is read in this stream's order
};

namespace detail {

/// Fills in `message`, which may already hold a sampler.
inline std::string describe(std::string_view name, const Array& array, wire::Message& message) {
  if (!wire::set_text(message.name, name)) return "its name is longer than 240 bytes";
  if (std::any_of(name.begin(), name.end(), [](char c) { return c >= 0 && c < ' '; }))
    return "its name holds a control character";
  if (array.shape.size() > wire::most_axes) return "it has more than 8 axes";
  if (!array.strides.empty() && array.strides.size() != array.shape.size())
    return "it needs one stride for each axis";
  if (!wire::set_text(message.layout, array.layout)) return "its layout has too many letters";
  message.type = array.type;
  message.rank = static_cast<std::uint8_t>(array.shape.size());
  std::copy(array.shape.begin(), array.shape.end(), message.shape);
  const char* fault = wire::fault_in(message);
  return fault ? fault : "";
}

inline std::string send_memory(std::string_view name, const Array& array, wire::Message message) {
  if (std::string fault = describe(name, array, message); !fault.empty()) return fault;
  const bool empty = wire::bytes_in(message) == 0;
  if (!array.data && !empty) return "its pointer is null";
  const Driver* cuda = array.device == on_host || empty ? nullptr : Driver::loaded();
  if (!cuda && array.device >= 0 && !empty) return "this program has not loaded CUDA";
  const int device = !cuda               ? on_host
                     : array.device >= 0 ? array.device
                                         : cuda->device_of(array.data);
  const Runs runs(message, array.strides);
  if (device == on_host) {
    return Sender::get().send_from_host(message, [&](char* to) {
      gather_on_host(runs, runs.rank, static_cast<const char*>(array.data), to);
    });
  }
  return Sender::get().send_from_device(
      *cuda, message, device, array.stream, [&](DevicePointer to) {
        return gather_on_device(*cuda, runs, reinterpret_cast<DevicePointer>(array.data), to,
                                array.stream);
      });
}

/// From a CUarray_format. False for the compressed, packed and video ones.
inline bool set_texel_type(int format, Array& array) {
  // clang-format off
  switch (format) {
    case 0x01: case 0xC0: case 0xC1: case 0xC2: array.type = Type::uint8; return true;
    case 0x02: case 0xC3: case 0xC4: case 0xC5: array.type = Type::uint16; return true;
    case 0x03: array.type = Type::uint32; return true;
    case 0x08: case 0xC6: case 0xC7: case 0xC8: array.type = Type::int8; return true;
    case 0x09: case 0xC9: case 0xCA: case 0xCB: array.type = Type::int16; return true;
    case 0x0A: array.type = Type::int32; return true;
    case 0x10: array.type = Type::float16; return true;
    case 0x20: array.type = Type::float32; return true;
    default: return false;
  }
  // clang-format on
}
inline constexpr char odd_format[] = "its texels are compressed or packed";

/// Calls `send(cuda, device)` on the thread's device, which is where its handles are valid.
template <class Send>
std::string on_current_device(Send send) {
  const Driver* cuda = Driver::loaded();
  if (!cuda) return "this program has not loaded CUDA";
  int device = 0;
  if (cuda->current_device(&device) != 0) device = 0;
  const OnDevice here(*cuda, device);
  return send(*cuda, device);
}

inline std::string send_cuda_array(std::string_view name, const void* handle, CUstream_st* stream,
                                   wire::Message message) {
  return on_current_device([&](const Driver& cuda, int device) -> std::string {
    ArrayDescription about{};
    if (const int status = cuda.describe_array(&about, const_cast<void*>(handle)))
      return cuda.failure("describing it", status);
    Array array;
    if (!set_texel_type(about.format, array)) return odd_format;
    const bool layers = (about.flags & ArrayDescription::layered_or_cube) != 0;
    const std::pair<char, std::size_t> axes[] = {{layers ? 'N' : 'D', about.depth},
                                                 {'H', about.height},
                                                 {'W', about.width},
                                                 {'C', about.channels}};
    for (const auto& [letter, size] : axes) {
      if (size == 0) continue;
      array.shape.push_back(static_cast<std::int64_t>(size));
      array.layout += letter;
    }
    if (std::string fault = describe(name, array, message); !fault.empty()) return fault;
    return Sender::get().send_from_device(cuda, message, device, stream, [&](DevicePointer to) {
      Copy copy{};
      copy.from.memory = Copy::in_array;
      copy.from.array = const_cast<void*>(handle);
      copy.to.memory = Copy::in_device;
      copy.to.device = to;
      copy.to.pitch = copy.row_bytes = about.width * about.channels * size_of(array.type);
      copy.to.height = copy.height = std::max<std::size_t>(about.height, 1);
      copy.depth = std::max<std::size_t>(about.depth, 1);
      return cuda.copy_3d(&copy, stream);
    });
  });
}

inline std::string send_texture(std::string_view name, unsigned long long texture,
                                CUstream_st* stream) {
  return on_current_device([&](const Driver& cuda, int device) -> std::string {
    ResourceDescription resource{};
    TextureDescription sampler{};
    int status = cuda.describe_resource(&resource, texture);
    if (status == 0) status = cuda.describe_texture(&sampler, texture);
    if (status == 0 && resource.kind == ResourceDescription::mipmapped)
      status = cuda.mip_level(&resource.memory, resource.memory, 0);
    if (status != 0) return cuda.failure("describing it", status);

    wire::Message message;
    message.filter = sampler.linear ? wire::Filter::linear : wire::Filter::nearest;
    for (int axis = 0; axis < 3; ++axis)
      message.address[axis] = static_cast<wire::Address>(sampler.address[axis]);
    std::copy_n(sampler.border, 4, message.border);  // driver 580 leaves it as it was: zeros
    message.normalize = (sampler.flags & TextureDescription::read_as_integer) == 0;
    if (resource.kind <= ResourceDescription::mipmapped)
      return send_cuda_array(name, resource.memory, stream, message);

    Array array{resource.memory, {}, {}, {}, {}, device, stream};
    if (!set_texel_type(resource.format, array)) return odd_format;
    const auto element = static_cast<std::int64_t>(size_of(array.type));
    const std::int64_t channels = resource.channels;
    const auto width = static_cast<std::int64_t>(resource.width);
    if (resource.kind == ResourceDescription::linear) {
      array.shape = {width / (channels * element), channels};
      array.layout = "WC";
    } else {
      array.shape = {static_cast<std::int64_t>(resource.height), width, channels};
      array.strides = {static_cast<std::int64_t>(resource.pitch), channels * element, element};
      array.layout = "HWC";
    }
    return send_memory(name, array, message);
  });
}

}  // namespace detail

/// What is wrong with that name or that description, or an empty string.
inline std::string fault_in(std::string_view name, const Array& array) {
  wire::Message unsent;
  return detail::describe(name, array, unsent);
}

/// As texelscope::show, but it prints nothing: it returns why it cannot, or an empty string.
inline std::string send(std::string_view name, const Array& array) {
  return detail::send_memory(name, array, {});
}

/// Whether a viewer is listening. It does not wait.
inline bool has_viewer() { return detail::Sender::get().has_viewer(); }

/// What the viewer is to call this program, in place of its file's name. Call it before `show`.
inline void set_program(std::string_view name) { detail::Sender::get().set_program(name); }

}  // namespace texelscope::link
