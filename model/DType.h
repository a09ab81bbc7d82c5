// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace driftscope {

/// An element type, whichever framework named it.
enum class DType : std::uint8_t {
    Unknown,
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float8E4M3,
    Float8E4M3Fnuz,
    Float8E5M2,
    Float8E5M2Fnuz,
    Float8E8M0,
    Float4E2M1, ///< Two elements in each byte, the first in the low bits. openValue() unpacks them.
    HiFloat8,
    Float16,
    BFloat16,
    Float32,
    Float64,
    Complex64,
    Complex128,
};

enum class DTypeFamily : std::uint8_t { Unknown, Bool, Integer, Float, Complex };

struct DTypeTraits
{
    std::string_view name; ///< PyTorch's, without "torch.".
    DTypeFamily family = DTypeFamily::Unknown;
    std::uint8_t bytes = 0;
    double unitRoundoff = 0; ///< The largest relative error of one rounding; 0 for exact types.
    double smallestNormal = 0;
    double largest = 0;
};

inline constexpr std::size_t dtypeCount = static_cast<std::size_t>(DType::Complex128) + 1;
extern const std::array<DTypeTraits, dtypeCount> dtypeTable;

inline const DTypeTraits &getTraits(DType dtype)
{
    return dtypeTable[static_cast<std::size_t>(dtype)];
}

/// Reads "torch.float32", "Float32" and "float32" alike.
DType parseDType(std::string_view name);

/// Whether arithmetic in this type rounds.
inline bool isInexact(DType dtype)
{
    return dtype >= DType::Float8E4M3;
}

} // namespace driftscope
