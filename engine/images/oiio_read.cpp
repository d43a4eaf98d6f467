// Reading through OpenImageIO, with every conversion that it would make on its own turned off.
#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>
#include <OpenImageIO/tiffutils.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <istream>
#include <limits>

#include "engine/images/claims.h"
#include "engine/images/codecs.h"
#include "engine/images/oiio_types.h"
#include "engine/images/picture.h"
#include "engine/io/text.h"

namespace texelscope::io {
namespace {

OIIO::ImageInput::unique_ptr open_image(const ImageFile& file,
                                        OIIO::Filesystem::IOProxy* contents) {
  // The other EXR reader fills in zeros where an uncompressed file is cut short.
  [[maybe_unused]] static const bool once = OIIO::attribute("openexr:core", 0);
  OIIO::ImageSpec config;
  config.attribute("oiio:UnassociatedAlpha", 1);
  config.attribute("oiio:reorient", 0);
  auto reader = OIIO::ImageInput::create(file.format);
  if (reader && contents) reader->set_ioproxy(contents);
  if (OIIO::ImageSpec spec; reader && reader->open(file.path.string(), spec, config)) return reader;
  throw_damaged(file.format, reader ? reader->geterror() : OIIO::geterror());
}

// Some readers cannot go back to their pixels after this.
int count_pages(OIIO::ImageInput& reader) {
  int pages = reader.spec().get_int_attribute("oiio:subimages", 0);
  if (pages > 0) return pages;
  for (pages = reader.current_subimage() + 1; reader.seek_subimage(pages, 0);) ++pages;
  reader.geterror();
  return pages;
}

// The tightest packing of the formats whose decoders allocate a whole picture before they read it.
double most_pixels_a_byte(std::string_view format) {
  if (format == "png" || format == "bmp") return 1 << 14;
  if (format == "jpeg") return 1 << 10;
  if (format == "targa" || format == "dds") return 64;
  return std::numeric_limits<double>::infinity();
}

// The library's powers of two are a few units off, where a Radiance value has only 8 bits.
void round_radiance(const Tensor& image) {
  for (float& value : std::span(image.data<float>(), image.size())) {
    if (!std::isnormal(value)) continue;
    value = std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x8000) & 0xFFFF0000);
  }
}

// The library confuses a Radiance file's two quarter turns.
int orientation_of(std::string_view format, const OIIO::ImageSpec& spec) {
  const int code = spec.get_int_attribute("Orientation", 1);
  return format == "hdr" && (code == 6 || code == 8) ? 14 - code : code;
}

// Channels of different types (EXR) become the one that holds them all.
DType common_type(const OIIO::ImageSpec& spec) {
  auto type = dtype_of(spec.channelformat(0));
  for (const auto channel : spec.channelformats) type = promote(type, dtype_of(channel));
  return type;
}

void read_pixels(OIIO::ImageInput& reader, const OIIO::ImageSpec& spec, int page,
                 const Picture& picture) {
  const auto& image = picture.tensor;
  const auto item = static_cast<std::int64_t>(size_of(image.dtype()));
  const auto read = [&](int begin, int end, DType type) {
    if (!reader.read_image(page, 0, begin, end, oiio_type(type), picture.origin + begin * item,
                           picture.x_step, picture.y_step, picture.z_step) ||
        reader.has_error()) {
      throw_damaged(reader.format_name(), reader.geterror());
    }
  };
  read(0, spec.nchannels, image.dtype());
  // The library scales an integer channel that it converts, which would destroy object IDs.
  for (int channel = 0; is_float(image.dtype()) && channel < spec.nchannels; ++channel) {
    const auto stored = dtype_of(spec.channelformat(channel));
    if (is_float(stored)) continue;
    read(channel, channel + 1, stored);
    for (std::int64_t i = channel, count = image.size(); i < count; i += spec.nchannels) {
      auto* sample = image.data() + i * item;
      write_element(image.dtype(), sample, read_element(stored, sample));
    }
  }
}

// The library puts a layer's X, Y and Z, where it has them, between its B and its A.
void put_alpha_after_colour(Loaded& loaded) {
  auto& names = loaded.details.names;
  const auto& image = loaded.asset.tensor;
  const auto item = size_of(image.dtype());
  for (auto alpha = names.begin(); alpha != names.end(); ++alpha) {
    const auto layer = alpha->substr(0, alpha->rfind('.') + 1);
    if (lowercase(alpha->substr(layer.size())) != "a") continue;
    const auto is_colour = [&](const std::string& name) {
      return name.size() == layer.size() + 1 && name.starts_with(layer) &&
             std::string_view("RGBrgb").contains(name.back());
    };
    const auto place = std::find_if(std::reverse_iterator(alpha), names.rend(), is_colour).base();
    if (place == names.begin() || place == alpha) continue;
    std::rotate(place, alpha, alpha + 1);
    for (std::size_t at = 0; at < image.bytes(); at += names.size() * item) {
      const auto sample = [&](auto name) {
        return image.data() + at + (name - names.begin()) * item;
      };
      std::rotate(sample(place), sample(alpha), sample(alpha + 1));
    }
  }
}

}  // namespace

int exif_orientation(std::string_view exif) {
  OIIO::ImageSpec spec;
  OIIO::decode_exif(OIIO::string_view(exif.data(), exif.size()), spec);
  return spec.get_int_attribute("Orientation", 1);
}

Loaded read_with_oiio(const ImageFile& file, std::string_view contents) {
  const auto format = file.format;
  if (const auto claim = claimed_size(format, file.stream)) {
    check_plausible(format, *claim, most_pixels_a_byte(format), file.bytes);
  }
  OIIO::Filesystem::IOMemReader memory(contents.data(), contents.size());
  const auto reader = open_image(file, contents.empty() ? nullptr : &memory);
  if (file.page > 0 && !reader->seek_subimage(file.page, 0)) {
    reader->geterror();
    throw_no_page(file.page, count_pages(*open_image(file, nullptr)));
  }
  const OIIO::ImageSpec spec = reader->spec();
  if (spec.deep) throw Error("it is a deep image, with many samples a pixel", "flatten it first");
  const Size size = {spec.width, spec.height};
  check_plausible(format, size, most_pixels_a_byte(format), file.bytes);
  const Picture picture(size, spec.depth, spec.nchannels, common_type(spec),
                        orientation_of(format, spec));
  read_pixels(*reader, spec, file.page, picture);
  if (format == "hdr") round_radiance(picture.tensor);

  auto loaded =
      picture.finish(format, spec.get_int_attribute("oiio:BitsPerSample", 0), count_pages(*reader));
  loaded.details.names = spec.channelnames;
  loaded.details.data_window = {spec.x, spec.y, spec.width, spec.height};
  loaded.details.display_window = {spec.full_x, spec.full_y, spec.full_width, spec.full_height};
  if (format == "openexr") put_alpha_after_colour(loaded);
  return loaded;
}

}  // namespace texelscope::io
