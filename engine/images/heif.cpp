// HEIC and AVIF, straight through libheif. OpenImageIO turns them twice.
#include <libheif/heif.h>
#include <libheif/heif_properties.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <vector>

#include "engine/core/files.h"
#include "engine/images/codecs.h"
#include "engine/images/picture.h"

namespace texelscope::io {
namespace {

void check_heif(heif_error result) {
  if (result.code != heif_error_Ok) throw_damaged("heif", result.message);
}

// The primary picture comes first.
std::vector<heif_item_id> heif_pages(heif_context* context) {
  const int count = heif_context_get_number_of_top_level_images(context);
  std::vector<heif_item_id> pages(count);
  heif_context_get_list_of_top_level_image_IDs(context, pages.data(), count);
  heif_item_id primary = 0;
  check_heif(heif_context_get_primary_image_ID(context, &primary));
  std::ranges::stable_partition(pages, [&](auto page) { return page == primary; });
  return pages;
}

// What libheif undoes. The format says to ignore an orientation in EXIF.
int heif_orientation(const heif_context* context, heif_item_id item) {
  std::array<heif_property_id, 8> changes{};
  const int count =
      heif_item_get_transformation_properties(context, item, changes.data(), changes.size());
  // Any sequence is some quarter turns anticlockwise, then perhaps a flip from top to bottom.
  int turns = 0;
  bool flipped = false;
  for (const auto change : std::span(changes.data(), count)) {
    const auto type = heif_item_get_property_type(context, item, change);
    if (type == heif_item_property_type_transform_rotation) {
      const int more = heif_item_get_property_transform_rotation_ccw(context, item, change) / 90;
      turns += flipped ? -more : more;
    } else if (type == heif_item_property_type_transform_mirror) {
      const auto direction = heif_item_get_property_transform_mirror(context, item, change);
      if (direction == heif_transform_mirror_direction_horizontal) turns += 2;
      flipped = !flipped;
    }
  }
  return (flipped ? std::array{4, 5, 2, 7} : std::array{1, 8, 3, 6})[turns & 3];
}

bool is_sequence(std::string_view bytes) {
  const auto has = [&](const char* brand) {
    return heif_has_compatible_brand(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                     static_cast<int>(bytes.size()), brand) == 1;
  };
  return has("msf1") || has("avis");
}

bool is_grey(const heif_image_handle* handle) {
  heif_colorspace colours{};
  heif_chroma chroma{};
  check_heif(heif_image_handle_get_preferred_decoding_colorspace(handle, &colours, &chroma));
  return chroma == heif_chroma_monochrome;
}

using HeifImage = Owner<heif_image, heif_image_release>;

HeifImage decode_as(const heif_image_handle* handle, heif_colorspace colours, heif_chroma packing) {
  const Owner<heif_decoding_options, heif_decoding_options_free> options(
      heif_decoding_options_alloc());
  options->strict_decoding = 1;
  HeifImage image;
  check_heif(heif_decode_image(handle, std::out_ptr(image), colours, packing, options.get()));
  return image;
}

Picture picture_for(const heif_image* image, int channels, int bits) {
  return {{heif_image_get_primary_width(image), heif_image_get_primary_height(image)},
          1,
          channels,
          bits > 8 ? DType::uint16 : DType::uint8};
}

// Throws Error unless the plane is what `picture` was made for.
std::pair<const std::uint8_t*, std::size_t> plane_of(const heif_image* image, heif_channel plane,
                                                     const Picture& picture, int bits) {
  const Size size = {heif_image_get_width(image, plane), heif_image_get_height(image, plane)};
  if (size != picture.size || heif_image_get_bits_per_pixel_range(image, plane) != bits) {
    throw_unread("a HEIF file whose channels differ in size or depth");
  }
  int pitch = 0;
  const auto* rows = heif_image_get_plane_readonly(image, plane, &pitch);
  return {rows, pitch};
}

Picture decode_colour(const heif_image_handle* handle, int bits) {
  const bool has_alpha = heif_image_handle_has_alpha_channel(handle) != 0;
  const auto shallow = has_alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB;
  const auto deep =
      has_alpha ? heif_chroma_interleaved_RRGGBBAA_LE : heif_chroma_interleaved_RRGGBB_LE;
  const auto image = decode_as(handle, heif_colorspace_RGB, bits > 8 ? deep : shallow);
  auto picture = picture_for(image.get(), 3 + has_alpha, bits);
  const auto [rows, pitch] = plane_of(image.get(), heif_channel_interleaved, picture, bits);
  picture.fill(rows, pitch, picture.x_step);
  return picture;
}

bool has_video_range(const heif_image* image) {
  Owner<heif_color_profile_nclx, heif_nclx_color_profile_free> profile;
  heif_image_get_nclx_color_profile(image, std::out_ptr(profile));
  return profile && !profile->full_range_flag;
}

// libheif's conversion to RGB leaves grey in the video range, where black is 16 and white 235.
Picture decode_grey(const heif_image_handle* handle, int bits) {
  const auto image = decode_as(handle, heif_colorspace_undefined, heif_chroma_undefined);
  const int channels = 1 + (heif_image_has_channel(image.get(), heif_channel_Alpha) != 0);
  auto picture = picture_for(image.get(), channels, bits);
  const auto item = size_of(picture.tensor.dtype());
  const int top = (1 << bits) - 1;
  for (int c = 0; c < channels; ++c) {
    const auto [rows, pitch] =
        plane_of(image.get(), c == 0 ? heif_channel_Y : heif_channel_Alpha, picture, bits);
    const bool stretch = c == 0 && has_video_range(image.get());
    const int black = stretch ? 16 << bits >> 8 : 0;
    const int white = stretch ? 235 << bits >> 8 : top;
    for (std::int64_t y = 0; y < picture.size.height; ++y) {
      for (std::int64_t x = 0; x < picture.size.width; ++x) {
        int sample = 0;
        std::memcpy(&sample, rows + y * pitch + x * item, item);
        const auto level = rescale(std::clamp(sample, black, white) - black, white - black, top);
        std::memcpy(picture.at(x, y) + c * item, &level, item);
      }
    }
  }
  return picture;
}

}  // namespace

Loaded read_heif(const ImageFile& file) {
  const auto bytes = read_file(file.path);
  if (file.page > 0 && is_sequence(bytes))
    throw_unread("a later frame of an AVIF or HEIC sequence");
  const Owner<heif_context, heif_context_free> context(heif_context_alloc());
  check_heif(heif_context_read_from_memory_without_copy(context.get(), bytes.data(), bytes.size(),
                                                        nullptr));
  const auto pages = heif_pages(context.get());
  if (file.page >= std::ssize(pages)) throw_no_page(file.page, static_cast<int>(pages.size()));
  Owner<heif_image_handle, heif_image_handle_release> handle;
  check_heif(heif_context_get_image_handle(context.get(), pages[file.page], std::out_ptr(handle)));

  const int bits = heif_image_handle_get_luma_bits_per_pixel(handle.get());
  const auto picture = (is_grey(handle.get()) ? decode_grey : decode_colour)(handle.get(), bits);
  picture.scale_from(bits);
  auto loaded = picture.finish("heif", bits, static_cast<int>(pages.size()));
  loaded.details.orientation = heif_orientation(context.get(), pages[file.page]);
  return loaded;
}

}  // namespace texelscope::io
