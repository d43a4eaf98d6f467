// Image files, through OpenImageIO, with every conversion that it would make on its own turned off.
#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>
#include <OpenImageIO/tiffutils.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <istream>
#include <limits>
#include <ostream>

#include "engine/io/claims.h"
#include "engine/io/formats.h"
#include "engine/io/picture.h"
#include "engine/io/samples.h"
#include "engine/io/text.h"

namespace texelscope::io {
namespace {
namespace fs = std::filesystem;
using OIIO::TypeDesc;

// In the order of DType.
constexpr std::array<TypeDesc::BASETYPE, dtype_count> sample_types = {
    TypeDesc::NONE,   TypeDesc::INT8,  TypeDesc::INT16,  TypeDesc::INT32,
    TypeDesc::INT64,  TypeDesc::UINT8, TypeDesc::UINT16, TypeDesc::UINT32,
    TypeDesc::UINT64, TypeDesc::HALF,  TypeDesc::FLOAT,  TypeDesc::DOUBLE};

TypeDesc sample_type(DType type) { return sample_types[static_cast<int>(type)]; }

DType dtype_of(TypeDesc type) {
  const auto* found = std::ranges::find(sample_types, type.basetype);
  if (found == sample_types.end()) throw Error("its samples are of an unknown type");
  return static_cast<DType>(found - sample_types.begin());
}

// The format that the extension names; empty if none does.
std::string format_by_name(const fs::path& path) {
  static const auto formats = OIIO::get_extension_map();
  const auto extension = extension_of(path);
  for (const auto& [format, extensions] : formats) {
    if (format == "null" || format == "term" || extension.empty()) continue;  // not files
    if (std::ranges::contains(extensions, extension.substr(1))) return format;
  }
  return "";
}

// The format that the first bytes announce; empty if none does.
std::string format_by_content(const fs::path& path) {
  for (const char* format : {"png", "jpeg", "tiff", "openexr", "webp", "bmp", "gif", "dds", "hdr",
                             "pnm", "jpegxl", "heif", "jpeg2000", "psd"}) {
    const auto reader = OIIO::ImageInput::create(format);
    if (reader && reader->valid_file(path.string())) return format;
  }
  OIIO::geterror();
  return "";
}

OIIO::ImageInput::unique_ptr open_image(const fs::path& path, const std::string& format) {
  // The other EXR reader fills in zeros where an uncompressed file is cut short.
  [[maybe_unused]] static const bool once = OIIO::attribute("openexr:core", 0);
  OIIO::ImageSpec config;
  config.attribute("oiio:UnassociatedAlpha", 1);
  config.attribute("oiio:reorient", 0);
  auto reader = OIIO::ImageInput::create(format);
  if (OIIO::ImageSpec spec; reader && reader->open(path.string(), spec, config)) return reader;

  const auto cause = reader ? reader->geterror() : OIIO::geterror();
  const auto actual = format_by_content(path);
  if (actual.empty() || actual == format) throw_damaged(format, cause);
  throw Error(fmt::format("it is a {} file, despite its name", actual),
              fmt::format("rename it to end in .{}", OIIO::get_extension_map().at(actual).front()));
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
  if (format == "png" || format == "gif" || format == "bmp") return 1 << 14;
  if (format == "jpeg") return 1 << 10;
  if (format == "targa" || format == "dds") return 64;
  return std::numeric_limits<double>::infinity();
}

// The library skips a WebP file's EXIF chunk unless it begins as a JPEG file's does.
void read_webp_exif(std::istream& stream, OIIO::ImageSpec& spec) {
  struct {
    std::array<char, 4> name;
    std::uint32_t size;
  } chunk{};
  for (stream.seekg(12); stream.read(reinterpret_cast<char*>(&chunk), sizeof chunk);
       stream.seekg((chunk.size + 1L) / 2 * 2, std::ios::cur)) {
    if (std::string_view(chunk.name) != "EXIF") continue;
    std::string exif(std::min(chunk.size, 1U << 20), '\0');
    if (stream.read(exif.data(), std::ssize(exif))) OIIO::decode_exif(exif, spec);
    return;
  }
}

// The library's powers of two are a few units off, where a Radiance value has only 8 bits.
void round_radiance(const Tensor& image) {
  for (float& value : std::span(image.data<float>(), image.size())) {
    if (!std::isnormal(value)) continue;
    value = std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x8000) & 0xFFFF0000);
  }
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
    if (!reader.read_image(page, 0, begin, end, sample_type(type), picture.origin + begin * item,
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

Loaded read_with_library(const fs::path& path, const std::string& format, std::istream& stream,
                         std::uintmax_t bytes, int page) {
  if (const auto claim = claimed_size(format, stream)) {
    check_plausible(format, *claim, most_pixels_a_byte(format), bytes);
  }
  const auto reader = open_image(path, format);
  // On several threads, the TIFF reader drops a damaged strip's error and leaves it black.
  if (format == "tiff") reader->threads(1);
  if (page > 0 && !reader->seek_subimage(page, 0)) {
    reader->geterror();
    throw_no_page(page, count_pages(*open_image(path, format)));
  }
  OIIO::ImageSpec spec = reader->spec();
  if (spec.deep) throw Error("it is a deep image, with many samples a pixel", "flatten it first");
  if (format == "webp") read_webp_exif(stream, spec);
  const Size size = {spec.width, spec.height};
  check_plausible(format, size, most_pixels_a_byte(format), bytes);
  const Picture picture(size, spec.depth, spec.nchannels, common_type(spec),
                        spec.get_int_attribute("Orientation", 1));
  read_pixels(*reader, spec, page, picture);
  if (format == "hdr") round_radiance(picture.tensor);

  auto loaded = picture.finish(format, spec.get_int_attribute("oiio:BitsPerSample", 0));
  loaded.details.names = spec.channelnames;
  loaded.details.data_window = {spec.x, spec.y, spec.width, spec.height};
  loaded.details.display_window = {spec.full_x, spec.full_y, spec.full_width, spec.full_height};
  loaded.details.pages = count_pages(*reader);
  return loaded;
}

// Some encoders ignore a failed write and others end the process, so they are never told of one.
class StreamProxy final : public OIIO::Filesystem::IOProxy {
 public:
  explicit StreamProxy(std::ostream& stream) : IOProxy("", Write), stream_(stream) {}
  const char* proxytype() const override { return "stream"; }
  std::size_t size() const override { return size_; }
  std::size_t write(const void* bytes, std::size_t count) override {
    m_pos += static_cast<std::int64_t>(pwrite(bytes, count, m_pos));
    return count;
  }
  std::size_t pwrite(const void* bytes, std::size_t count, std::int64_t offset) override {
    if (offset != position_) stream_.seekp(offset);
    stream_.write(static_cast<const char*>(bytes), static_cast<std::streamsize>(count));
    if (!stream_ && !failure_) failure_ = errno;
    position_ = offset + static_cast<std::int64_t>(count);
    size_ = std::max<std::size_t>(size_, position_);
    return count;
  }
  void check() const {
    if (failure_) throw Error(std::strerror(failure_));
  }

 private:
  std::ostream& stream_;
  std::int64_t position_ = 0;
  std::size_t size_ = 0;
  int failure_ = 0;
};

OIIO::ImageSpec spec_for(const Shape& shape, DType depth, const Format& format, int quality) {
  const int channels = static_cast<int>(shape[2]);
  OIIO::ImageSpec spec(static_cast<int>(shape[1]), static_cast<int>(shape[0]), channels,
                       sample_type(depth));
  spec.channelnames = channel_names(channels);
  spec.alpha_channel = channels == 2 ? 1 : channels >= 4 ? 3 : -1;
  spec.attribute("oiio:UnassociatedAlpha", 1);
  if (format.name == "JPEG") {
    spec.attribute("compression", fmt::format("jpeg:{}", quality));
    spec.attribute("jpeg:subsampling", quality >= 90 ? "4:4:4" : "4:2:0");
  } else if (format.name == "TIFF") {
    spec.attribute("tiff:half", 1);
  } else if (format.name == "PNG") {
    spec.attribute("png:compressionLevel", 3);
  }
  return spec;
}

}  // namespace

Loaded read_image(const fs::path& path, std::istream& stream, std::uintmax_t bytes, int page) {
  auto format = format_by_name(path);
  if (format.empty()) format = format_by_content(path);
  if (format.empty()) {
    throw Error("it is not in a known format", "use an image, .npy, .csv or .cube file");
  }
  std::optional<Loaded> loaded;
  if (format == "tiff") loaded = read_plain_tiff(path, bytes, page);
  if (format == "pnm" && page == 0) loaded = read_pnm(stream, bytes);
  if (format == "bmp" && page == 0) loaded = read_masked_bmp(stream, bytes);
  return loaded ? *loaded : read_with_library(path, format, stream, bytes, page);
}

void write_image(std::ostream& stream, const Tensor& image, const Format& format, DType depth,
                 int quality) {
  if (format.name == "PFM") return write_pfm(stream, image);
  if (format.name == "WebP") return write_webp(stream, image);
  const auto name = fmt::format("image{}", format.extensions[0]);
  const auto spec = spec_for(image.shape(), depth, format, quality);
  StreamProxy proxy(stream);
  const auto writer = OIIO::ImageOutput::create(name, &proxy);
  if (!writer) throw Error(OIIO::geterror());
  const auto check = [&](bool done) {
    proxy.check();
    if (!done) throw Error(writer->geterror());
  };
  check(writer->open(name, spec));

  // Enough rows for the encoder's threads to share, and no second copy of the picture.
  const auto row = image.shape()[1] * image.shape()[2];
  const int rows = std::min(spec.height, 256);
  const Tensor band({rows * row}, "", depth);
  for (int y = 0; y < spec.height; y += rows) {
    const int end = std::min(y + rows, spec.height);
    convert_samples(image, y * row, (end - y) * row, depth, band.data());
    if (format.name == "Radiance HDR") {
      // A shared exponent has no sign, infinity or NaN, and the encoder would wrap them.
      for (float& value : std::span(band.data<float>(), band.size())) {
        value = value > 0 ? std::min(value, 0x1.FEp126F) : 0;
      }
    }
    check(writer->write_scanlines(y, end, 0, spec.format, band.data()));
  }
  check(writer->close());
}

}  // namespace texelscope::io
