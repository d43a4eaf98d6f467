#include "app/serve/codecs.h"

#include <png.h>
#include <turbojpeg.h>

#include <memory>

#include "engine/core/diagnostic.h"

namespace texelscope::serve {

std::string to_jpeg(const Pixels& pixels, int quality) {
  const std::unique_ptr<void, void (*)(tjhandle)> coder(tj3Init(TJINIT_COMPRESS), tj3Destroy);
  tj3Set(coder.get(), TJPARAM_QUALITY, quality);
  tj3Set(coder.get(), TJPARAM_SUBSAMP, TJSAMP_444);  // coloured text and single texels stay sharp
  unsigned char* bytes = nullptr;
  std::size_t size = 0;
  const int status = tj3Compress8(coder.get(), pixels.first, pixels.width, pixels.pitch,
                                  pixels.height, TJPF_RGBX, &bytes, &size);
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, tj3Free);
  if (status != 0)
    throw Error(std::string("cannot encode a frame: ") + tj3GetErrorStr(coder.get()));
  return {bytes, bytes + size};
}

std::string to_png(const Pixels& pixels) {
  struct Coder {
    png_structp png = png_create_write_struct(
        PNG_LIBPNG_VER_STRING, nullptr,
        [](png_structp, const char* why) {
          throw Error(std::string("cannot encode a frame: ") + why);
        },
        nullptr);
    png_infop info = png_create_info_struct(png);
    ~Coder() { png_destroy_write_struct(&png, &info); }
  };
  const Coder coder;
  std::string bytes;
  const auto append = [](png_structp png, png_bytep more, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(more), size);
  };
  png_set_write_fn(coder.png, &bytes, append, nullptr);
  // The viewer waits for this, so it is set for speed.
  png_set_compression_level(coder.png, 1);
  png_set_filter(coder.png, 0, PNG_FILTER_UP);
  png_set_IHDR(coder.png, coder.info, pixels.width, pixels.height, 8, PNG_COLOR_TYPE_RGB,
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info(coder.png, coder.info);
  png_set_filler(coder.png, 0, PNG_FILLER_AFTER);
  for (int y = 0; y < pixels.height; ++y) png_write_row(coder.png, pixels.first + y * pixels.pitch);
  png_write_end(coder.png, nullptr);
  return bytes;
}

}  // namespace texelscope::serve
