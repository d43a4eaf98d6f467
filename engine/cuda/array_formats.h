// The element types that CUDA arrays can hold.
#pragma once

#include <cuda.h>

#include <optional>
#include <utility>

#include "engine/core/dtype.h"

namespace texelscope::cuda {

inline constexpr std::pair<DType, CUarray_format> array_formats[] = {
    {DType::uint8, CU_AD_FORMAT_UNSIGNED_INT8},   {DType::int8, CU_AD_FORMAT_SIGNED_INT8},
    {DType::uint16, CU_AD_FORMAT_UNSIGNED_INT16}, {DType::int16, CU_AD_FORMAT_SIGNED_INT16},
    {DType::uint32, CU_AD_FORMAT_UNSIGNED_INT32}, {DType::int32, CU_AD_FORMAT_SIGNED_INT32},
    {DType::float16, CU_AD_FORMAT_HALF},          {DType::float32, CU_AD_FORMAT_FLOAT}};

constexpr std::optional<CUarray_format> array_format(DType type) {
  for (const auto& [ours, theirs] : array_formats) {
    if (ours == type) return theirs;
  }
  return std::nullopt;
}

constexpr std::optional<DType> element_type(CUarray_format format) {
  for (const auto& [ours, theirs] : array_formats) {
    if (theirs == format) return ours;
  }
  return std::nullopt;
}

}  // namespace texelscope::cuda
