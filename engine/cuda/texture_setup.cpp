// The driver's descriptions of textures, and their spelling for the runtime API.
#include "engine/cuda/texture_setup.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "engine/cuda/array_formats.h"

namespace texelscope::cuda {
namespace {

struct AddressMode {
  kernels::Address ours;
  CUaddress_mode driver;
  const char* runtime;
};

constexpr AddressMode address_modes[] = {
    {kernels::Address::clamp, CU_TR_ADDRESS_MODE_CLAMP, "cudaAddressModeClamp"},
    {kernels::Address::wrap, CU_TR_ADDRESS_MODE_WRAP, "cudaAddressModeWrap"},
    {kernels::Address::mirror, CU_TR_ADDRESS_MODE_MIRROR, "cudaAddressModeMirror"},
    {kernels::Address::border, CU_TR_ADDRESS_MODE_BORDER, "cudaAddressModeBorder"}};

template <class Key>
const AddressMode& address_mode(Key AddressMode::* column, Key key) {
  const auto* found = std::ranges::find(address_modes, key, column);
  if (found == std::end(address_modes))
    throw std::logic_error("the texture unit was given an address mode that it lacks");
  return *found;
}

}  // namespace

ArraySetup set_up(const ArrayTexels& texels) {
  const auto size = [&](int axis) {
    return static_cast<std::size_t>(axis < texels.dimensions ? texels.size[axis] : 0);
  };
  const auto blocks = [&](int axis, int threads) {
    return static_cast<unsigned>(compiler::divide_up(texels.size[axis], threads));
  };
  constexpr int across = 32, down = 8;
  return {.array = {.Width = size(0),
                    .Height = size(1),
                    .Depth = size(2),
                    .Format = array_format(texels.dtype).value(),
                    .NumChannels = std::bit_ceil(static_cast<unsigned>(texels.channels)),
                    .Flags = CUDA_ARRAY3D_SURFACE_LDST},
          .fill_grid = {blocks(0, across), blocks(1, down), blocks(2, 1)},
          .fill_block = {across, down}};
}

CUDA_TEXTURE_DESC set_up(const ObjectPlan& object) {
  const auto& sampler = object.sampler;
  CUDA_TEXTURE_DESC description{};
  for (int axis = 0; axis < 3; ++axis)
    description.addressMode[axis] = address_mode(&AddressMode::ours, sampler.address[axis]).driver;
  description.filterMode = sampler.filter == kernels::Filter::linear ? CU_TR_FILTER_MODE_LINEAR
                                                                     : CU_TR_FILTER_MODE_POINT;
  // With no flag to say otherwise, integers are read as normalised floats.
  description.flags = sampler.normalized ? CU_TRSF_NORMALIZED_COORDINATES : 0;
  return description;
}

std::vector<std::string> runtime_arguments(const CUDA_ARRAY3D_DESCRIPTOR& array) {
  const DType type = element_type(array.Format).value();
  const auto bits = [&](unsigned channel) {
    return channel < array.NumChannels ? 8 * size_of(type) : 0;
  };
  const char* kind = is_float(type) ? "Float" : is_signed(type) ? "Signed" : "Unsigned";
  return {
      fmt::format("cudaCreateChannelDesc({}, {}, {}, {}, cudaChannelFormatKind{})", bits(0),
                  bits(1), bits(2), bits(3), kind),
      fmt::format("make_cudaExtent({}, {}, {})", array.Width, array.Height, array.Depth),
      array.Flags & CUDA_ARRAY3D_SURFACE_LDST ? "cudaArraySurfaceLoadStore" : "cudaArrayDefault"};
}

std::vector<std::pair<std::string, std::string>> runtime_members(const CUDA_TEXTURE_DESC& object,
                                                                 CUarray_format format) {
  std::vector<std::pair<std::string, std::string>> members;
  for (int axis = 0; axis < 3; ++axis) {
    members.emplace_back(fmt::format("addressMode[{}]", axis),
                         address_mode(&AddressMode::driver, object.addressMode[axis]).runtime);
  }
  const bool linear = object.filterMode == CU_TR_FILTER_MODE_LINEAR;
  const bool fractions =
      is_integer(element_type(format).value()) && !(object.flags & CU_TRSF_READ_AS_INTEGER);
  members.insert(
      members.end(),
      {{"filterMode", linear ? "cudaFilterModeLinear" : "cudaFilterModePoint"},
       {"readMode", fractions ? "cudaReadModeNormalizedFloat" : "cudaReadModeElementType"},
       {"normalizedCoords", object.flags & CU_TRSF_NORMALIZED_COORDINATES ? "true" : "false"}});
  return members;
}

}  // namespace texelscope::cuda
