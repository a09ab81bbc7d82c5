// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/DType.h"

#include <array>
#include <cstddef>
#include <span>

namespace driftscope {

/// The passes of a kernel over this many elements find them in the first-level cache.
inline constexpr std::size_t kernelBlockSize = 2048;

/// Consecutive elements in the machine's byte order, aligned for their type.
struct Elements
{
    DType dtype = DType::Unknown;
    const std::byte *bytes = nullptr;

    Elements from(std::size_t index) const { return {dtype, bytes + index * getTraits(dtype).bytes}; }
};

/// Whether the type is a real floating-point one whose every value is a float.
inline bool fitsFloat(DType dtype)
{
    return dtype >= DType::Float8E4M3 && dtype <= DType::Float32;
}

/// The value of each bit pattern of a one-byte floating-point type.
const std::array<float, 256> &float8Values(DType dtype);

/// Complex elements give their magnitude.
void decode(Elements elements, std::span<double> destination);

/// One element with nothing lost: a long double holds any 64-bit integer.
struct ExactNumber
{
    long double real = 0;
    double imaginary = 0;
};

ExactNumber decodeExactly(Elements elements);

} // namespace driftscope
