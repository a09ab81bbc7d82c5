// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/Elements.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>

namespace driftscope {
namespace {

constexpr float floatNan = std::numeric_limits<float>::quiet_NaN();
constexpr float floatInfinity = std::numeric_limits<float>::infinity();

float float8Magnitude(int bits, int mantissaBits, int bias)
{
    const int exponent = bits >> mantissaBits;
    const int mantissa = bits % (1 << mantissaBits) + (exponent > 0 ? 1 << mantissaBits : 0);
    return std::ldexp(static_cast<float>(mantissa), std::max(exponent, 1) - bias - mantissaBits);
}

/// HiFloat8 tapers: a prefix says how many bits the exponent takes, as a sign and a magnitude with a hidden 1.
float hiFloat8Magnitude(int bits)
{
    if (bits < 0x08)
        return bits == 0 ? 0 : std::ldexp(1.0F, bits - 23);
    if (bits == 0x6f)
        return floatInfinity;
    const int exponentBits = bits >= 0x20 ? (bits >> 5) + 1 : bits >> 4;
    const int mantissaBits = std::min(3, 5 - exponentBits);
    int exponent = 0;
    if (exponentBits > 0) {
        const int signBit = 1 << (exponentBits - 1);
        const int field = bits >> mantissaBits;
        exponent = (signBit + field % signBit) * ((field & signBit) != 0 ? -1 : 1);
    }
    return std::ldexp(static_cast<float>((1 << mantissaBits) + bits % (1 << mantissaBits)), exponent - mantissaBits);
}

float float8Value(DType dtype, int bits)
{
    const int low = bits & 0x7f;
    const float sign = bits == low ? 1 : -1;
    switch (dtype) {
    case DType::Float8E4M3:
        return low == 0x7f ? floatNan : sign * float8Magnitude(low, 3, 7);
    case DType::Float8E4M3Fnuz:
        return bits == 0x80 ? floatNan : sign * float8Magnitude(low, 3, 8);
    case DType::Float8E5M2:
        return low > 0x7c ? floatNan : sign * (low == 0x7c ? floatInfinity : float8Magnitude(low, 2, 15));
    case DType::Float8E5M2Fnuz:
        return bits == 0x80 ? floatNan : sign * float8Magnitude(low, 2, 16);
    case DType::Float8E8M0:
        return bits == 0xff ? floatNan : std::ldexp(1.0F, bits - 127);
    case DType::Float4E2M1:
        return ((bits & 0x8) == 0 ? 1.0F : -1.0F) * float8Magnitude(bits & 0x7, 1, 1);
    default:
        return bits == 0x80 ? floatNan : sign * hiFloat8Magnitude(low);
    }
}

float float16Value(std::uint16_t bits)
{
    const std::uint32_t low = bits & 0x7fffU;
    const float magnitude = low < 0x400 ? static_cast<float>(low) * 0x1p-24F
                                        : std::bit_cast<float>((low << 13) + (low >= 0x7c00 ? 224U << 23 : 112U << 23));
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(magnitude) | (bits & 0x8000U) << 16);
}

template<typename Stored>
Stored loadElement(const std::byte *bytes, std::size_t index = 0)
{
    Stored stored;
    std::memcpy(&stored, bytes + index * sizeof(Stored), sizeof(Stored));
    return stored;
}

template<typename Stored, typename Convert = std::identity>
void decodeEach(const std::byte *bytes, std::span<double> destination, Convert convert = {})
{
    for (std::size_t index = 0; index < destination.size(); ++index)
        destination[index] = static_cast<double>(convert(loadElement<Stored>(bytes, index)));
}

} // namespace

const std::array<float, 256> &float8Values(DType dtype)
{
    constexpr auto first = static_cast<std::size_t>(DType::Float8E4M3);
    static const auto tables = [] {
        std::array<std::array<float, 256>, static_cast<std::size_t>(DType::HiFloat8) - first + 1> all = {};
        for (std::size_t type = 0; type < all.size(); ++type) {
            for (int bits = 0; bits < 256; ++bits)
                all[type][bits] = float8Value(static_cast<DType>(first + type), bits);
        }
        return all;
    }();
    return tables[static_cast<std::size_t>(dtype) - first];
}

void decode(Elements elements, std::span<double> destination)
{
    const std::byte *bytes = elements.bytes;
    switch (elements.dtype) {
    case DType::Unknown:
        return std::fill(destination.begin(), destination.end(), floatNan);
    case DType::Bool:
        return decodeEach<std::uint8_t>(bytes, destination, [](std::uint8_t bits) { return bits != 0; });
    case DType::Int8:
        return decodeEach<std::int8_t>(bytes, destination);
    case DType::Int16:
        return decodeEach<std::int16_t>(bytes, destination);
    case DType::Int32:
        return decodeEach<std::int32_t>(bytes, destination);
    case DType::Int64:
        return decodeEach<std::int64_t>(bytes, destination);
    case DType::UInt8:
        return decodeEach<std::uint8_t>(bytes, destination);
    case DType::UInt16:
        return decodeEach<std::uint16_t>(bytes, destination);
    case DType::UInt32:
        return decodeEach<std::uint32_t>(bytes, destination);
    case DType::UInt64:
        return decodeEach<std::uint64_t>(bytes, destination);
    case DType::Float16:
        return decodeEach<std::uint16_t>(bytes, destination, [](std::uint16_t bits) { return float16Value(bits); });
    case DType::BFloat16:
        return decodeEach<std::uint16_t>(bytes, destination,
                                         [](std::uint32_t bits) { return std::bit_cast<float>(bits << 16); });
    case DType::Float32:
        return decodeEach<float>(bytes, destination);
    case DType::Float64:
        return decodeEach<double>(bytes, destination);
    case DType::Complex64:
        return decodeEach<std::array<float, 2>>(bytes, destination,
                                                [](auto parts) { return std::hypot(double(parts[0]), parts[1]); });
    case DType::Complex128:
        return decodeEach<std::array<double, 2>>(bytes, destination,
                                                 [](auto parts) { return std::hypot(parts[0], parts[1]); });
    default:
        return decodeEach<std::uint8_t>(
            bytes, destination, [&values = float8Values(elements.dtype)](std::uint8_t bits) { return values[bits]; });
    }
}

ExactNumber decodeExactly(Elements elements)
{
    switch (elements.dtype) {
    case DType::Int64:
        return {static_cast<long double>(loadElement<std::int64_t>(elements.bytes))};
    case DType::UInt64:
        return {static_cast<long double>(loadElement<std::uint64_t>(elements.bytes))};
    case DType::Complex64:
        return {loadElement<float>(elements.bytes), loadElement<float>(elements.bytes, 1)};
    case DType::Complex128:
        return {loadElement<double>(elements.bytes), loadElement<double>(elements.bytes, 1)};
    default:
        double number = 0;
        decode(elements, {&number, 1});
        return {number};
    }
}

} // namespace driftscope
