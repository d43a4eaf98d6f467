// Lossless WebP, straight through libwebp: OpenImageIO lets it change colours under zero alpha.
#include <webp/encode.h>

#include <memory>
#include <ostream>

#include "engine/io/formats.h"
#include "engine/io/samples.h"

namespace texelscope::io {

void write_webp(std::ostream& stream, const Tensor& image) {
  const Tensor bytes(image.shape(), "HWC", DType::uint8);
  convert_samples(image, 0, image.size(), DType::uint8, bytes.data());

  WebPConfig config;
  WebPPicture picture;
  if (!WebPConfigInit(&config) || !WebPConfigLosslessPreset(&config, 2) ||
      !WebPPictureInit(&picture)) {
    throw Error("libwebp is not the version that this program was built with");
  }
  const std::unique_ptr<WebPPicture, decltype(&WebPPictureFree)> owner(&picture, WebPPictureFree);
  config.exact = 1;
  picture.use_argb = 1;
  picture.height = static_cast<int>(image.shape()[0]);
  picture.width = static_cast<int>(image.shape()[1]);
  picture.custom_ptr = &stream;
  picture.writer = [](const std::uint8_t* data, std::size_t size, const WebPPicture* from) {
    static_cast<std::ostream*>(from->custom_ptr)
        ->write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
    return 1;
  };
  const auto fill = image.shape()[2] == 4 ? WebPPictureImportRGBA : WebPPictureImportRGB;
  if (!fill(&picture, bytes.data<std::uint8_t>(), static_cast<int>(bytes.strides()[0])) ||
      !WebPEncode(&config, &picture)) {
    throw Error("there is not enough memory to encode it");
  }
}

}  // namespace texelscope::io
