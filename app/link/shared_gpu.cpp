// A frame is copied out of the sender's buffer at once. That takes a tenth of a millisecond, and in
// return the sender gets its buffer back however long the viewer pauses, pins or explains.
#include "app/link/shared_gpu.h"

#include <algorithm>
#include <list>

#include "engine/cuda/memory.h"
#include "link/driver.h"

namespace texelscope::link {

struct SharedGpu::Here {
  explicit Here(const cuda::DeviceInfo& info) : device(info), pool(info) {}
  cuda::DeviceInfo device;
  cuda::Pool pool;
};

class SharedGpu::Reader final : public GpuReader {
 public:
  explicit Reader(SharedGpu& gpu) : gpu_(gpu) {}

  std::optional<Tensor> copy(const wire::Message& about, const Descriptor& memory,
                             const Requirements& needs) override try {
    Here* here = gpu_.here();
    if (!here || !std::ranges::equal(about.device, here->device.uuid)) return std::nullopt;
    const cuda::UsingDevice device(here->device.ordinal);
    const detail::Mapping& theirs = mapping_of(about, memory, here->device.ordinal);
    if (needs.bytes > theirs.bytes()) throw Error("a frame's GPU memory is smaller than the frame");
    Tensor ours(needs, here->pool.take(needs.bytes, nullptr));
    cuda::check(cuda::driver().cuMemcpyDtoDAsync(cuda::device_pointer(ours.data()),
                                                 theirs.address(), needs.bytes, nullptr),
                "copying a frame");
    cuda::check(cuda::driver().cuStreamSynchronize(nullptr), "copying a frame");
    return ours;
  } catch (const DeviceError&) {
    return std::nullopt;
  }

  void rest() override { imports_.clear(); }

 private:
  struct Import {
    std::uint64_t buffer;
    std::unique_ptr<detail::Mapping> mapping;
  };

  /// Importing takes longer than copying, and a sender uses the same few buffers again and again.
  const detail::Mapping& mapping_of(const wire::Message& about, const Descriptor& memory,
                                    int ordinal) {
    constexpr std::size_t most_imports = 16;
    const auto known = std::ranges::find(imports_, about.buffer, &Import::buffer);
    if (known != imports_.end()) {
      imports_.splice(imports_.begin(), imports_, known);
      return *known->mapping;
    }
    const auto check = [](int status) {
      cuda::check(static_cast<CUresult>(status), "importing a frame");
    };
    const detail::Driver& driver = *detail::Driver::loaded();
    detail::Allocation allocation = 0;
    check(driver.import_allocation(&allocation, memory.get(), detail::posix_descriptor));
    auto mapping =
        std::make_unique<detail::Mapping>(driver, ordinal, allocation, about.buffer_bytes);
    check(mapping->status());
    if (imports_.size() == most_imports) imports_.pop_back();
    return *imports_.emplace_front(about.buffer, std::move(mapping)).mapping;
  }

  SharedGpu& gpu_;
  std::list<Import> imports_;  // the most recently used is first
};

SharedGpu::SharedGpu(std::function<int()> device) : device_(std::move(device)) {}

SharedGpu::~SharedGpu() = default;

std::unique_ptr<GpuReader> SharedGpu::reader() { return std::make_unique<Reader>(*this); }

SharedGpu::Here* SharedGpu::here() {
  std::call_once(started_, [this] {
    const int ordinal = device_();
    const cuda::DeviceList list = cuda::list_devices();
    for (const cuda::DeviceInfo& device : list.devices) {
      if (device.ordinal == ordinal) here_ = std::make_unique<Here>(device);
    }
  });
  return here_.get();
}

}  // namespace texelscope::link
