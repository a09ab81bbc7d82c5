// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/DType.h"
#include "model/Shape.h"

#include <memory>

namespace driftscope {

/// One open tensor. Several threads may read it at once.
class TensorReader
{
public:
    virtual ~TensorReader() = default;

    /// As stored, which can be wider than the dump says.
    virtual DType dtype() const = 0;
    virtual const Shape &shape() const = 0;
    /// Copies @p count elements, from row-major position @p first on, in the machine's byte order. Throws Error.
    virtual void read(std::int64_t first, std::int64_t count, std::byte *destination) const = 0;
};

/// Gives `compare` and `views` tensor bytes without their knowing any file format. Thread-safe.
class TensorSource
{
public:
    virtual ~TensorSource() = default;

    /// Throws Error, naming the file, if it is missing, damaged or not inside @p directory.
    virtual std::unique_ptr<TensorReader> open(const std::string &directory, std::string_view file) const = 0;
};

} // namespace driftscope
