// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>

class QImage;

namespace driftscope {

/// An opaque PNG file without row filters. Qt's writer tries every filter, which triples the time of a screenshot.
std::string encodePng(const QImage &image);

} // namespace driftscope
