// Copying a strided array into a dense one, on the host or on a GPU.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "driver.h"
#include "protocol.h"

namespace texelscope::link::detail {

/// An array as runs of adjacent bytes. Axes count from the innermost.
struct Runs {
  Runs(const wire::Message& array, const std::vector<std::int64_t>& steps)
      : bytes(static_cast<std::int64_t>(size_of(array.type))) {
    for (std::size_t axis = array.rank; axis-- > 0;) {
      const std::int64_t size = array.shape[axis];
      if (size == 1) continue;
      if (rank == 0 && (steps.empty() || steps[axis] == bytes)) {
        bytes *= size;
      } else {
        axes[rank++] = {size, steps[axis]};
      }
    }
  }

  std::int64_t bytes;
  int rank = 0;
  struct Axis {
    std::int64_t size, step;
  } axes[wire::most_axes] = {};
};

template <std::size_t Bytes>
char* gather_line(const char* from, Runs::Axis axis, char* to) {
  for (std::int64_t i = 0; i < axis.size; ++i, to += Bytes)
    std::memcpy(to, from + i * axis.step, Bytes);
  return to;
}

/// The first `rank` axes. Returns the end of what it wrote.
inline char* gather_on_host(const Runs& runs, int rank, const char* from, char* to) {
  if (rank == 0) return std::copy_n(from, runs.bytes, to);
  const Runs::Axis axis = runs.axes[rank - 1];
  switch (rank == 1 ? runs.bytes : 0) {
    case 1: return gather_line<1>(from, axis, to);
    case 2: return gather_line<2>(from, axis, to);
    case 4: return gather_line<4>(from, axis, to);
    case 8: return gather_line<8>(from, axis, to);
    default: break;
  }
  for (std::int64_t i = 0; i < axis.size; ++i)
    to = gather_on_host(runs, rank - 1, from + i * axis.step, to);
  return to;
}

/// Thread i moves unit i. `axes` holds pairs of a size and a step, from the innermost, and is read
/// until the index is used up. It is PTX so that any compiler can hand it to any driver.
inline constexpr char gather_kernel[] = R"(.version 6.0
.target sm_50
.address_size 64
.visible .entry gather(.param .u64 from, .param .u64 to, .param .u64 count, .param .u64 unit,
                       .param .align 8 .b8 axes[144]) {
  .reg .pred %p;
  .reg .b32 %block, %width, %thread, %word;
  .reg .b64 %from, %to, %count, %unit, %axis, %index, %size, %step, %rest, %low, %high;
  ld.param.u64 %from, [from];
  ld.param.u64 %to, [to];
  ld.param.u64 %count, [count];
  ld.param.u64 %unit, [unit];
  mov.u32 %block, %ctaid.x;
  mov.u32 %width, %ntid.x;
  mov.u32 %thread, %tid.x;
  cvt.u64.u32 %index, %thread;
  mad.wide.u32 %index, %block, %width, %index;
  setp.ge.u64 %p, %index, %count;
  @%p ret;
  mad.lo.s64 %to, %index, %unit, %to;
  mov.u64 %axis, axes;
next_axis:
  ld.param.u64 %size, [%axis];
  ld.param.u64 %step, [%axis+8];
  add.s64 %axis, %axis, 16;
  div.u64 %rest, %index, %size;
  mul.lo.s64 %size, %rest, %size;
  sub.s64 %index, %index, %size;
  mad.lo.s64 %from, %index, %step, %from;
  mov.u64 %index, %rest;
  setp.ne.u64 %p, %index, 0;
  @%p bra next_axis;
  setp.eq.u64 %p, %unit, 1;
  @%p ld.u8 %word, [%from];
  @%p st.u8 [%to], %word;
  setp.eq.u64 %p, %unit, 2;
  @%p ld.u16 %word, [%from];
  @%p st.u16 [%to], %word;
  setp.eq.u64 %p, %unit, 4;
  @%p ld.u32 %word, [%from];
  @%p st.u32 [%to], %word;
  setp.eq.u64 %p, %unit, 8;
  @%p ld.u64 %low, [%from];
  @%p st.u64 [%to], %low;
  setp.eq.u64 %p, %unit, 16;
  @%p ld.v2.u64 {%low, %high}, [%from];
  @%p st.v2.u64 [%to], {%low, %high};
  ret;
})";

/// Queues the copy on `stream`. Returns the driver's status.
inline int gather_on_device(const Driver& cuda, const Runs& runs, DevicePointer from,
                            DevicePointer to, CUstream_st* stream) {
  if (runs.rank == 0) return cuda.copy(to, from, static_cast<std::size_t>(runs.bytes), stream);
  static std::atomic<Handle> loaded{nullptr};  // a library's kernel serves every context
  Handle kernel = loaded;
  if (!kernel) {
    Handle library = nullptr;
    int status =
        cuda.load_library(&library, gather_kernel, nullptr, nullptr, 0, nullptr, nullptr, 0);
    if (status == 0) status = cuda.find_kernel(&kernel, library, "gather");
    if (status != 0) return status;
    loaded = kernel;
  }
  std::int64_t misalignment = 16 | runs.bytes | static_cast<std::int64_t>(from);
  for (int axis = 0; axis < runs.rank; ++axis) misalignment |= runs.axes[axis].step;
  std::int64_t unit = misalignment & -misalignment, count = 1;
  Runs::Axis axes[wire::most_axes + 1] = {{runs.bytes / unit, unit}};
  std::copy_n(runs.axes, runs.rank, axes + 1);
  for (int axis = 0; axis <= runs.rank; ++axis) count *= axes[axis].size;
  void* arguments[] = {&from, &to, &count, &unit, axes};
  const auto blocks = static_cast<unsigned>((count + 255) / 256);
  return cuda.launch(kernel, blocks, 1, 1, 256, 1, 1, 0, stream, arguments, nullptr);
}

}  // namespace texelscope::link::detail
