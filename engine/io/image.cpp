// Image files, through OpenImageIO, with every conversion that it would make on its own turned off.
#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>
#include <ostream>

#include "engine/io/formats.h"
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

std::string first_line(const std::string& message) { return message.substr(0, message.find('\n')); }

[[noreturn]] void damaged(std::string_view format, const std::string& cause) {
  throw Error(fmt::format("it is a damaged, cut short or unsupported {} file{}", format,
                          cause.empty() ? "" : fmt::format(" ({})", first_line(cause))));
}

void configure_library() {
  // Without `strict`, a damaged JPEG decodes to a picture that is partly grey.
  [[maybe_unused]] static const bool once =
      OIIO::attribute("imageinput:strict", 1) && OIIO::attribute("oiio:print_uncaught_errors", 0);
}

// The reader of the format that the first bytes announce, if any.
OIIO::ImageInput::unique_ptr reader_by_content(const fs::path& path) {
  for (const char* format : {"png", "jpeg", "tiff", "openexr", "webp", "bmp", "gif", "dds", "hdr",
                             "pnm", "jpegxl", "heif", "jpeg2000", "psd"}) {
    auto reader = OIIO::ImageInput::create(format);
    if (reader && reader->valid_file(path.string())) return reader;
  }
  OIIO::geterror();
  return nullptr;
}

OIIO::ImageInput::unique_ptr open_image(const fs::path& path) {
  OIIO::ImageSpec config;
  config.attribute("oiio:UnassociatedAlpha", 1);
  config.attribute("oiio:reorient", 0);
  OIIO::ImageSpec ignored;

  const auto extension = extension_of(path);
  std::string named;
  const auto formats = OIIO::get_extension_map();
  for (const auto& [format, extensions] : formats) {
    if (extension.size() > 1 && std::ranges::contains(extensions, extension.substr(1))) {
      named = format;
    }
  }
  std::string cause;
  if (auto reader = named.empty() ? nullptr : OIIO::ImageInput::create(named)) {
    if (reader->open(path.string(), ignored, config)) return reader;
    cause = reader->geterror();
  }
  auto reader = reader_by_content(path);
  if (!reader && named.empty()) {
    throw Error("it is not in a known format", "use an image, .npy, .csv or .cube file");
  }
  if (!reader || reader->format_name() == named) damaged(named, cause);
  if (!named.empty()) {
    throw Error(fmt::format("it is a {} file, despite its name", reader->format_name()),
                fmt::format("rename it to end in .{}", formats.at(reader->format_name()).front()));
  }
  if (!reader->open(path.string(), ignored, config)) {
    damaged(reader->format_name(), reader->geterror());
  }
  return reader;
}

// Refuses a header that promises more pixels than the format could pack into the file, before we
// or the decoder allocate for them.
void check_plausible(std::string_view format, const OIIO::ImageSpec& spec, std::uintmax_t bytes) {
  constexpr std::array<std::pair<std::string_view, double>, 7> most_pixels_a_byte = {
      {{"png", 8 * 1032},
       {"jpeg", 1 << 14},
       {"gif", 1 << 13},
       {"bmp", 1 << 13},
       {"targa", 64},
       {"pnm", 8},
       {"dds", 2}}};
  const double pixels = static_cast<double>(spec.width) * spec.height * spec.depth;
  for (const auto& [name, limit] : most_pixels_a_byte) {
    if (name == format && pixels > limit * static_cast<double>(bytes)) {
      damaged(format, fmt::format("{} bytes cannot hold the {}x{} pixels that its header claims",
                                  bytes, spec.width, spec.height));
    }
  }
}

// Where the stored pixel (0, 0) and its neighbours go in the upright picture, in bytes.
struct Placement {
  std::int64_t origin = 0;
  std::int64_t x_step = 0;
  std::int64_t y_step = 0;
};

Placement place(int orientation, const OIIO::ImageSpec& spec, std::int64_t pixel) {
  const bool turned = orientation >= 5;
  Placement at{0, turned ? pixel * spec.height : pixel, turned ? pixel : pixel * spec.width};
  if (std::ranges::contains(std::array{2, 3, 7, 8}, orientation)) {
    at.origin += at.x_step * (spec.width - 1);
    at.x_step = -at.x_step;
  }
  if (std::ranges::contains(std::array{3, 4, 6, 7}, orientation)) {
    at.origin += at.y_step * (spec.height - 1);
    at.y_step = -at.y_step;
  }
  return at;
}

// Channels of different types (EXR) become the one that holds them all.
DType common_type(const OIIO::ImageSpec& spec) {
  auto type = dtype_of(spec.channelformat(0));
  for (const auto channel : spec.channelformats) type = promote(type, dtype_of(channel));
  return type;
}

void read_pixels(OIIO::ImageInput& reader, const OIIO::ImageSpec& spec, int page, int orientation,
                 const Tensor& image) {
  const auto item = static_cast<std::int64_t>(size_of(image.dtype()));
  const auto at = place(orientation, spec, item * spec.nchannels);
  const auto slice = item * spec.nchannels * spec.width * spec.height;
  if (!reader.read_image(page, 0, 0, spec.nchannels, sample_type(image.dtype()),
                         image.data() + at.origin, at.x_step, at.y_step, slice) ||
      reader.has_error()) {
    damaged(reader.format_name(), reader.geterror());
  }
  // The library scales an integer channel that it converts, which would destroy object IDs.
  for (int channel = 0; is_float(image.dtype()) && channel < spec.nchannels; ++channel) {
    const auto stored = dtype_of(spec.channelformat(channel));
    if (is_float(stored)) continue;
    auto* first = image.data() + channel * item;
    if (!reader.read_image(page, 0, channel, channel + 1, sample_type(stored), first + at.origin,
                           at.x_step, at.y_step, slice)) {
      damaged(reader.format_name(), reader.geterror());
    }
    for (std::int64_t i = 0, count = image.size(); i < count; i += spec.nchannels) {
      write_element(image.dtype(), first + i * item, read_element(stored, first + i * item));
    }
  }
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
  if (channels <= 2) spec.channelnames = {"Y", "A"};
  spec.channelnames.resize(channels);
  // EXR sorts channels by name, so the numbers are padded.
  for (int i = 4; i < channels; ++i) spec.channelnames[i] = fmt::format("channel{:04}", i);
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

Loaded read_image(const fs::path& path, std::uintmax_t bytes, int page) {
  configure_library();
  const auto reader = open_image(path);
  Details details{reader->format_name()};
  // Frames of a video are not counted, which would decode them all.
  details.pages = reader->spec().get_int_attribute("oiio:subimages", 0);
  if (details.pages == 0) {
    for (details.pages = 1; reader->seek_subimage(details.pages, 0);) ++details.pages;
    reader->geterror();
  }
  if (page >= details.pages) {
    throw Error(fmt::format("there is no page {}", page),
                fmt::format("it has {}, counted from 0", details.pages));
  }
  if (!reader->seek_subimage(page, 0)) damaged(details.format, reader->geterror());
  const OIIO::ImageSpec spec = reader->spec();
  if (spec.deep) throw Error("it is a deep image, with many samples a pixel", "flatten it first");
  if (std::min({spec.width, spec.height, spec.depth, spec.nchannels}) < 1) {
    damaged(details.format, "it has no pixels");
  }
  check_plausible(details.format, spec, bytes);

  const int orientation = spec.get_int_attribute("Orientation", 1);
  details.orientation = orientation >= 1 && orientation <= 8 ? orientation : 1;
  Shape shape = {spec.height, spec.width, spec.nchannels};
  if (details.orientation >= 5) std::swap(shape[0], shape[1]);
  if (spec.depth > 1) shape.insert(shape.begin(), spec.depth);
  const Tensor image(shape, spec.depth > 1 ? "DHWC" : "HWC", common_type(spec));
  read_pixels(*reader, spec, page, details.orientation, image);

  details.names = spec.channelnames;
  const int bits = spec.get_int_attribute("oiio:BitsPerSample", 0);
  details.bits = std::cmp_less(bits, 8 * size_of(image.dtype())) ? bits : 0;
  details.data_window = {spec.x, spec.y, spec.width, spec.height};
  details.display_window = {spec.full_x, spec.full_y, spec.full_width, spec.full_height};
  return {{image, true}, details};
}

void write_image(std::ostream& stream, const Tensor& image, const Format& format, DType depth,
                 int quality) {
  if (format.name == "WebP") return write_webp(stream, image);
  configure_library();
  const auto name = fmt::format("image{}", format.extensions[0]);
  const auto spec = spec_for(image.shape(), depth, format, quality);
  StreamProxy proxy(stream);
  const auto writer = OIIO::ImageOutput::create(name, &proxy);
  if (!writer) throw Error(first_line(OIIO::geterror()));
  const auto check = [&](bool done) {
    proxy.check();
    if (!done) throw Error(first_line(writer->geterror()));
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
        value = value > 0 ? std::min(value, 1e38F) : 0;
      }
    }
    check(writer->write_scanlines(y, end, 0, spec.format, band.data()));
  }
  check(writer->close());
}

}  // namespace texelscope::io
