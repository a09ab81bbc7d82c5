// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/tensors/FileBytes.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QJsonValue>

namespace driftscope {

/// Parses a @p file of at most @p maxSize bytes whose root is an object. Python's NaN, Infinity and -Infinity become
/// strings. Throws Error, which never quotes the content.
QJsonObject readJsonObject(const FileBytes &file, std::uint64_t maxSize);

} // namespace driftscope
