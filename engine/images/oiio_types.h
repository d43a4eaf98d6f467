// Our sample types and OpenImageIO's.
#pragma once

#include <OpenImageIO/imageio.h>

#include <algorithm>
#include <array>

#include "engine/core/diagnostic.h"
#include "engine/core/dtype.h"

namespace texelscope::io {

// In the order of DType.
inline constexpr auto oiio_types = [] {
  using enum OIIO::TypeDesc::BASETYPE;
  return std::array{NONE,   INT8,   INT16,  INT32, INT64, UINT8,
                    UINT16, UINT32, UINT64, HALF,  FLOAT, DOUBLE};
}();
static_assert(oiio_types.size() == dtype_count);

inline OIIO::TypeDesc oiio_type(DType type) { return oiio_types[static_cast<int>(type)]; }

inline DType dtype_of(OIIO::TypeDesc type) {
  const auto* found = std::ranges::find(oiio_types, type.basetype);
  if (found == oiio_types.end()) throw Error("its samples are of an unknown type");
  return static_cast<DType>(found - oiio_types.begin());
}

}  // namespace texelscope::io
