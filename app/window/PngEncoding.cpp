// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/PngEncoding.h"

#include <QImage>

#include <png.h>

#include <memory>
#include <stdexcept>

namespace driftscope {

std::string encodePng(const QImage &image)
{
    const QImage pixels = image.convertToFormat(QImage::Format_RGB888);
    png_image header = {};
    header.version = PNG_IMAGE_VERSION;
    header.width = static_cast<png_uint_32>(pixels.width());
    header.height = static_cast<png_uint_32>(pixels.height());
    header.format = PNG_FORMAT_RGB;
    header.flags = PNG_IMAGE_FLAG_FAST;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
    const auto bytes = std::make_unique_for_overwrite<char[]>(size);
    const auto rowStride = static_cast<png_int_32>(pixels.bytesPerLine());
    if (png_image_write_to_memory(&header, bytes.get(), &size, 0, pixels.constBits(), rowStride, nullptr) == 0)
        throw std::runtime_error(header.message);
    return {bytes.get(), size};
}

} // namespace driftscope
