// The part of a tensor that the viewer shows, and the arithmetic on it that host and device share.
#pragma once

#ifdef __CUDACC__
#define TEXELSCOPE_PLANE __device__ inline
#else
#define TEXELSCOPE_PLANE inline
#endif

namespace texelscope::display {

/// Rows of pixels with one to four channels, in memory that someone else owns.
struct Plane {
  const char* data = nullptr;
  long long width = 1;
  long long height = 1;
  long long x_stride = 0;  // in bytes
  long long y_stride = 0;
  long long channel_stride = 0;
  int channels = 1;
  int type = 0;  // a DType
  int element_size = 1;
  int device = -1;  // the CUDA device that holds `data`, or -1 for the host

  TEXELSCOPE_PLANE const char* address(long long x, long long y, int channel) const {
    return data + y * y_stride + x * x_stride + channel * channel_stride;
  }
};

constexpr int float32_type = 10;

template <class T>
TEXELSCOPE_PLANE T stored(const char* address) {
  return *reinterpret_cast<const T*>(address);
}

TEXELSCOPE_PLANE float stored_half(const char* address) {
#ifdef __CUDACC__
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(stored<unsigned short>(address)));
  return value;
#else
  return stored<_Float16>(address);
#endif
}

/// The cases are in the order of DType.
template <class Real>
TEXELSCOPE_PLANE Real element(const Plane& plane, long long x, long long y, int channel) {
  const char* address = plane.address(x, y, channel);
  if (plane.type == float32_type) return stored<float>(address);
  switch (plane.type) {
    case 1: return stored<signed char>(address);
    case 2: return stored<short>(address);
    case 3: return stored<int>(address);
    case 4: return stored<long long>(address);
    case 6: return stored<unsigned short>(address);
    case 7: return stored<unsigned>(address);
    case 8: return stored<unsigned long long>(address);
    case 9: return stored_half(address);
    case 11: return stored<double>(address);
    default: return stored<unsigned char>(address);
  }
}

/// The mean of the block of `step` by `step` pixels that texel (x, y) stands for.
TEXELSCOPE_PLANE float block_mean(const Plane& plane, long long x, long long y, int channel,
                                  long long step) {
  if (step == 1) return element<float>(plane, x, y, channel);
  double sum = 0;
  long long count = 0;
  for (long long j = y * step; j < (y + 1) * step && j < plane.height; ++j) {
    for (long long i = x * step; i < (x + 1) * step && i < plane.width; ++i, ++count) {
      sum += element<double>(plane, i, j, channel);
    }
  }
  return static_cast<float>(sum / count);
}

TEXELSCOPE_PLANE bool is_finite(double value) {
  return value >= -1.7976931348623157e308 && value <= 1.7976931348623157e308;
}

/// What one pass learns about a channel. Places count pixels, row by row; of equals, the first.
struct Tally {
  double low, high, sum;  // of the finite values
  long long finite, nans, infinities;
  long long low_at, high_at, nan_at, infinity_at;

  TEXELSCOPE_PLANE void add(double value, long long at) {
    if (is_finite(value)) {
      if (finite == 0 || value < low) low = value, low_at = at;
      if (finite == 0 || value > high) high = value, high_at = at;
      sum += value;
      ++finite;
    } else if (value != value) {
      if (nans++ == 0) nan_at = at;
    } else if (infinities++ == 0) {
      infinity_at = at;
    }
  }

  TEXELSCOPE_PLANE void merge(const Tally& other) {
    if (other.finite) {
      if (!finite || other.low < low || (other.low == low && other.low_at < low_at)) {
        low = other.low, low_at = other.low_at;
      }
      if (!finite || other.high > high || (other.high == high && other.high_at < high_at)) {
        high = other.high, high_at = other.high_at;
      }
    }
    if (other.nans && (!nans || other.nan_at < nan_at)) nan_at = other.nan_at;
    if (other.infinities && (!infinities || other.infinity_at < infinity_at)) {
      infinity_at = other.infinity_at;
    }
    sum += other.sum;
    finite += other.finite;
    nans += other.nans;
    infinities += other.infinities;
  }
};

constexpr int bin_count = 256;

/// What the second pass needs from the first. Halves keep the widest range of doubles finite.
struct Binning {
  double half_low;
  double bins_per_half;
  double mean[4];

  TEXELSCOPE_PLANE int bin(double value) const {
    const double place = (value / 2 - half_low) * bins_per_half;
    return place >= bin_count ? bin_count - 1 : place > 0 ? static_cast<int>(place) : 0;
  }
};

/// What the second pass learns about a channel's finite values.
struct Spread {
  unsigned long long bins[bin_count];
  double squares;  // of the distances from the mean
};

}  // namespace texelscope::display
