// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/PythonText.h"

#include "base/Hash.h"

#include <dragonbox/dragonbox.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace driftscope {

namespace {

constexpr int maxDigitCount = 17;

constexpr auto powersOfTen = [] {
    std::array<std::uint64_t, maxDigitCount + 1> powers = {1};
    for (std::size_t exponent = 1; exponent < powers.size(); ++exponent)
        powers[exponent] = 10 * powers[exponent - 1];
    return powers;
}();

/// Writes @p number, which is below 10^8, as eight digits. Each step halves every group of digits in one word.
void writeEightDigits(char *out, std::uint64_t number)
{
    static_assert(std::endian::native == std::endian::little);
    const std::uint64_t quads = number / 10'000 | number % 10'000 << 32U;
    const std::uint64_t hundreds = quads * 10'486 >> 20U & 0x7f'0000'007fU;
    const std::uint64_t pairs = hundreds | (quads - 100 * hundreds) << 16U;
    const std::uint64_t tens = pairs * 103 >> 10U & 0x000f'000f'000f'000fU;
    const std::uint64_t digits = (tens | (pairs - 10 * tens) << 8U) + 0x3030'3030'3030'3030U;
    std::memcpy(out, &digits, sizeof digits);
}

[[gnu::flatten]] char *convertToShortestText(char *out, double number)
{
    const auto write = [&](std::string_view text) { return std::ranges::copy(text, out).out; };
    if (std::isnan(number))
        return write("nan");
    *out = '-';
    out += std::signbit(number) ? 1 : 0;
    if (number == 0 || std::isinf(number))
        return write(number == 0 ? "0.0" : "inf");

    // Dragonbox finds the shortest digits in a quarter of the time of std::to_chars. They are padded with zeros to a
    // constant length, and what is written beyond them is overwritten or not counted.
    const auto decimal = jkj::dragonbox::to_decimal(number, jkj::dragonbox::policy::sign::ignore);
    int digitCount = std::bit_width(decimal.significand) * 1233 / 4096; // 1233 / 4096 is just below log10(2).
    digitCount += decimal.significand >= powersOfTen[digitCount] ? 1 : 0;
    const std::uint64_t padded = decimal.significand * powersOfTen[maxDigitCount - digitCount];
    const auto writeDigits = [padded](char *first) {
        *first = static_cast<char>('0' + padded / powersOfTen[16]);
        writeEightDigits(first + 1, padded / powersOfTen[8] % powersOfTen[8]);
        writeEightDigits(first + 9, padded % powersOfTen[8]);
    };
    const int pointIndex = digitCount + decimal.exponent;
    if (pointIndex <= 0 && pointIndex > -4) {
        write("0.000");
        writeDigits(out + 2 - pointIndex);
        return out + 2 - pointIndex + digitCount;
    }
    const bool isFixed = pointIndex > 0 && pointIndex < maxDigitCount;
    writeDigits(out + 1);
    *out = '.';
    for (int index = 0; index < (isFixed ? pointIndex : 1); ++index)
        std::swap(out[index], out[index + 1]);
    if (isFixed)
        return out + std::max(digitCount, pointIndex + 1) + 1;
    out += digitCount > 1 ? digitCount + 1 : 1;
    const int exponent = std::abs(pointIndex - 1);
    write(pointIndex > 0 ? "e+0" : "e-0");
    out += exponent < 10 ? 3 : 2;
    return std::to_chars(out, out + 3, exponent).ptr;
}

} // namespace

char *formatPythonFloat(char *out, double number)
{
    // A tensor is recorded as an output and again as each input, so most statistics were formatted a moment ago.
    struct Entry
    {
        std::uint64_t bits = 0;
        std::array<char, 24> text = {};
        std::size_t size = 0;
    };
    thread_local std::array<Entry, 1024> cache;
    const auto bits = std::bit_cast<std::uint64_t>(number);
    Entry &entry = cache[mixHash(0, bits) % cache.size()];
    if (entry.bits == bits && entry.size != 0) {
        std::memcpy(out, entry.text.data(), entry.text.size());
    } else {
        entry.bits = bits;
        entry.size = static_cast<std::size_t>(convertToShortestText(out, number) - out);
        std::memcpy(entry.text.data(), out, entry.text.size());
    }
    return out + entry.size;
}

void appendPythonFloat(std::string &out, double number)
{
    std::array<char, numberBufferBytes> text;
    out.append(text.data(), formatPythonFloat(text.data(), number));
}

void appendPythonString(std::string &out, std::string_view text)
{
    constexpr std::string_view hexDigits = "0123456789abcdef";
    const auto holds = [&](char letter) { return text.contains(letter); };
    const char quote = holds('\'') && !holds('"') ? '"' : '\'';
    out += quote;
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        if (letter == quote || letter == '\\')
            out.append({'\\', letter});
        else if (letter == '\n')
            out += "\\n";
        else if (letter == '\t')
            out += "\\t";
        else if (code < 0x20 || code == 0x7f)
            out.append({'\\', 'x', hexDigits[code / 16], hexDigits[code % 16]});
        else
            out += letter;
    }
    out += quote;
}

} // namespace driftscope
