// A picture's memory is a slot. The pool's thread owns a slot while it writes it; the drawing
// thread owns it from then until its Picture is gone. So the slot's timeline only rises: whichever
// API has it waits for the last value and signals the next.
#include "app/render/pictures.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <utility>

#include "app/render/context.h"
#include "app/render/texels.h"
#include "engine/core/diagnostic.h"

namespace texelscope::rendering {
namespace {

constexpr double most_texels = 48e6;            // 8K fits
constexpr std::size_t spare_limit = 400 << 20;  // larger slots get no spares
constexpr std::uint64_t recent = 8;             // pictures; a slot's size is then thought stale

/// Where small reads of shared values land.
struct Reader {
  explicit Reader(Context& context) : commands(context) {}
  Commands commands;
  Buffer buffer;
  std::size_t bytes = 0;
};

}  // namespace

struct Slot {
  Context* context = nullptr;
  Format format;
  Image image;
  Buffer values;
  std::atomic<bool> taken = false;
  std::uint64_t last_wanted = 0;

  // Staged:
  Buffer staging;
  bool uploaded = false;

  // Shared:
  vk::raii::Semaphore timeline = nullptr;
  std::uint64_t value = 0;
  std::shared_ptr<Reader> reader;
  std::optional<Import> import;

  bool fits(const Format& wanted, bool shared) const {
    return format.width == wanted.width && format.height == wanted.height &&
           format.value_bytes == wanted.value_bytes && import.has_value() == shared;
  }
};

Picture::~Picture() {
  if (slot) slot->taken = false;
}

vk::ImageView acquire(const Picture& picture, Commands& commands) {
  Slot& slot = *picture.slot;
  if (slot.import) {
    commands.wait_for(*slot.timeline, slot.value);
    commands.transfer(*slot.image.image, *slot.values.buffer, vk::QueueFamilyExternal,
                      slot.context->family);
  } else if (!std::exchange(slot.uploaded, true)) {
    commands.transition(*slot.image.image, vk::ImageLayout::eUndefined);
    const vk::Extent2D extent = slot.image.extent;
    commands->copyBufferToImage(
        *slot.staging.buffer, *slot.image.image, vk::ImageLayout::eGeneral,
        vk::BufferImageCopy{.imageSubresource = only_layer,
                            .imageExtent = {extent.width, extent.height, 1}});
    commands.barrier();
  }
  return *slot.image.view;
}

namespace {

void release_to_cuda(Slot& slot, Commands& commands) {
  commands.transfer(*slot.image.image, *slot.values.buffer, slot.context->family,
                    vk::QueueFamilyExternal);
  commands.signal(*slot.timeline, ++slot.value);
}

}  // namespace

void release(const Picture& picture, Commands& commands) {
  if (picture.slot->import) release_to_cuda(*picture.slot, commands);
}

Tensor Picture::values(const Region& part) const {
  Tensor result({part.height, part.width, channels}, "HWC", dtype);
  if (result.size() == 0) return result;
  const std::size_t pixel = size_of(dtype) * channels, row = pixel * part.width;
  const auto first_of_row = [&](std::int64_t y) {
    return (part.y - region.y + y) * region.width + part.x - region.x;
  };

  if (!slot->import) {
    // A float32 picture's texels are its exact values.
    const char* from = slot->values.mapped ? slot->values.mapped : slot->staging.mapped;
    const std::size_t stride = slot->values.mapped ? pixel : 16;
    for (std::int64_t y = 0; y < part.height; ++y) {
      for (std::int64_t x = 0; x < part.width; ++x) {
        std::memcpy(result.data() + y * row + x * pixel, from + (first_of_row(y) + x) * stride,
                    pixel);
      }
    }
    return result;
  }

  Reader& reader = *slot->reader;
  if (reader.bytes < result.bytes()) {
    const std::size_t bytes = std::max<std::size_t>(result.bytes(), 1 << 20);
    reader.buffer = Buffer(*slot->context, bytes, Memory::host);
    reader.bytes = bytes;
  }
  std::vector<vk::BufferCopy> rows;
  for (std::int64_t y = 0; y < part.height; ++y) {
    rows.push_back({first_of_row(y) * pixel, y * row, row});
  }
  reader.commands.begin();
  acquire(*this, reader.commands);
  reader.commands->copyBuffer(*slot->values.buffer, *reader.buffer.buffer, rows);
  reader.commands.barrier();
  release(*this, reader.commands);
  reader.commands.submit();
  reader.commands.finish();
  std::memcpy(result.data(), reader.buffer.mapped, result.bytes());
  return result;
}

struct PicturePool::State {
  const Gpu& gpu;
  Context& context;
  std::string refusal;  // why sharing is not tried
  Commands commands{context};
  std::shared_ptr<Reader> reader = std::make_shared<Reader>(context);
  std::optional<cuda::DeviceList> cuda_devices;
  std::optional<CudaWriter> writer;
  std::vector<std::shared_ptr<Slot>> slots;
  std::uint64_t serial = 0;
  std::atomic<std::uint64_t> allocations = 0;

  void share(Slot& slot) {
    const vk::ExportSemaphoreCreateInfo exported{
        .handleTypes = vk::ExternalSemaphoreHandleTypeFlagBits::eOpaqueFd};
    const vk::SemaphoreTypeCreateInfo type{.pNext = &exported,
                                           .semaphoreType = vk::SemaphoreType::eTimeline};
    slot.timeline = context.device.createSemaphore({.pNext = &type});
    slot.reader = reader;
    const auto export_of = [&](const Allocation& allocation) {
      const vk::MemoryGetFdInfoKHR request{
          .memory = *allocation.memory,
          .handleType = vk::ExternalMemoryHandleTypeFlagBits::eOpaqueFd};
      return Export{[this, request] { return context.device.getMemoryFdKHR(request); },
                    allocation.allocated};
    };
    const auto open_timeline = [&] {
      return context.device.getSemaphoreFdKHR(
          {.semaphore = *slot.timeline,
           .handleType = vk::ExternalSemaphoreHandleTypeFlagBits::eOpaqueFd});
    };
    slot.import.emplace(writer->ordinal(), slot.format, export_of(slot.image),
                        export_of(slot.values), Export{open_timeline});
    commands.begin();
    commands.transition(*slot.image.image, vk::ImageLayout::eUndefined);
    release_to_cuda(slot, commands);
    commands.submit();
    commands.finish();
  }

  std::shared_ptr<Slot> allocate(const Format& format, bool shared) try {
    auto slot = std::make_shared<Slot>();
    slot->context = &context;
    slot->format = format;
    slot->last_wanted = serial;
    slot->image =
        Image(context,
              {static_cast<std::uint32_t>(format.width), static_cast<std::uint32_t>(format.height)},
              vk::Format::eR32G32B32A32Sfloat, vk::ImageUsageFlagBits::eStorage,
              shared ? Memory::exported : Memory::device);
    if (format.value_bytes) {
      slot->values = Buffer(context, format.value_bytes, shared ? Memory::exported : Memory::host);
    }
    if (shared) {
      share(*slot);
    } else {
      slot->staging = Buffer(context, format.texel_bytes(), Memory::host);
    }
    ++allocations;
    return slots.emplace_back(std::move(slot));
  } catch (const vk::SystemError& error) {
    throw Error(std::string("Vulkan has no room for the picture: ") + error.what(),
                "use a smaller size(), or close other programs that use the GPU");
  }

  std::shared_ptr<Slot> take(const Format& format, bool shared) {
    std::shared_ptr<Slot> found;
    for (const auto& slot : slots) {
      if (!slot->fits(format, shared)) continue;
      slot->last_wanted = serial;
      if (!found && !slot->taken) found = slot;
    }
    if (!found) {
      free_older_than(3);  // a result, what it is compared with, and their difference
      found = allocate(format, shared);
    }
    found->taken = true;
    return found;
  }

  void free_older_than(std::uint64_t age) {
    std::erase_if(slots,
                  [&](auto& slot) { return !slot->taken && serial - slot->last_wanted > age; });
  }

  std::string choose_path(int device) {
    if (device < 0) return why_staging(gpu.info(), {}, device);
    if (!cuda_devices) cuda_devices = cuda::list_devices();
    if (!writer || writer->ordinal() != device) writer.emplace(cuda_devices->with_ordinal(device));
    return refusal.empty() ? why_staging(gpu.info(), *cuda_devices, device) : refusal;
  }

  Format format_for(const display::Plane& plane, bool shared) const {
    const auto over = [](std::int64_t count, std::int64_t by) { return (count + by - 1) / by; };
    const double pixels = static_cast<double>(plane.width) * static_cast<double>(plane.height);
    const std::int64_t step =
        std::max(over(std::max(plane.width, plane.height), gpu.info().image_limit),
                 static_cast<std::int64_t>(std::ceil(std::sqrt(pixels / most_texels))));
    const bool needs_values = step == 1 && (shared || plane.type != display::float32_type);
    return {
        static_cast<int>(over(plane.width, step)), static_cast<int>(over(plane.height, step)), step,
        needs_values ? static_cast<std::size_t>(pixels) * plane.channels * plane.element_size : 0};
  }
};

PicturePool::PicturePool(const Gpu& gpu, bool always_stage)
    : state_(std::make_unique<State>(gpu, gpu.context(), always_stage ? "it was asked for" : "")) {}

PicturePool::~PicturePool() = default;

std::shared_ptr<const Picture> PicturePool::make(const display::Plane& plane, std::int64_t x,
                                                 std::int64_t y, std::int64_t step) {
  State& state = *state_;
  auto picture = std::make_shared<Picture>();
  picture->serial = ++state.serial;
  picture->why_staged = state.choose_path(plane.device);
  Format format;
  if (picture->why_staged.empty()) {
    try {
      format = state.format_for(plane, true);
      picture->slot = state.take(format, true);
    } catch (const DeviceError& error) {
      picture->why_staged = error.diagnostic().message;
    }
  }
  if (picture->slot) {
    Slot& slot = *picture->slot;
    try {
      state.writer->write_shared(plane, format, *slot.import, slot.value++);
    } catch (const DeviceError&) {
      std::erase(state.slots, picture->slot);  // its timeline may never reach that value
      throw;
    }
  } else {
    format = state.format_for(plane, false);
    picture->slot = state.take(format, false);
    Slot& slot = *picture->slot;
    slot.uploaded = false;
    auto* texels = reinterpret_cast<float*>(slot.staging.mapped);
    if (plane.device < 0) {
      write_texels(plane, format, texels, slot.values.mapped);
    } else {
      state.writer->write_to_host(plane, format, texels, slot.values.mapped);
    }
  }
  picture->region = {x, y, plane.width * step, plane.height * step};
  picture->step = step * format.step;
  picture->sparse = step > 1;
  picture->channels = plane.channels;
  picture->dtype = static_cast<DType>(plane.type);
  return picture;
}

void PicturePool::tidy() {
  State& state = *state_;
  state.free_older_than(recent);
  const auto last = std::ranges::find(state.slots, state.serial, &Slot::last_wanted);
  if (last == state.slots.end() || !(*last)->import) return;
  const Format format = (*last)->format;
  if (format.texel_bytes() + format.value_bytes > spare_limit) return;
  // One on the screen, one waiting for the next frame, and one being written.
  auto count = std::ranges::count_if(state.slots, [&](auto& s) { return s->fits(format, true); });
  try {
    for (; count < 3; ++count) state.allocate(format, true);
  } catch (const Error&) {
    state.free_older_than(0);  // memory is short; a spare would only have saved time
  }
}

std::uint64_t PicturePool::allocations() const { return state_->allocations; }

}  // namespace texelscope::rendering
