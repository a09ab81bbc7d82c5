// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/DType.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cfloat>
#include <string>

namespace driftscope {

using enum DTypeFamily;

const std::array<DTypeTraits, dtypeCount> dtypeTable = {{
    {"unknown", Unknown, 0, 0, 0, 0},
    {"bool", Bool, 1, 0, 0, 1},
    {"int8", Integer, 1, 0, 0, 0x1p7 - 1},
    {"int16", Integer, 2, 0, 0, 0x1p15 - 1},
    {"int32", Integer, 4, 0, 0, 0x1p31 - 1},
    {"int64", Integer, 8, 0, 0, 0x1p63},
    {"uint8", Integer, 1, 0, 0, 0x1p8 - 1},
    {"uint16", Integer, 2, 0, 0, 0x1p16 - 1},
    {"uint32", Integer, 4, 0, 0, 0x1p32 - 1},
    {"uint64", Integer, 8, 0, 0, 0x1p64},
    {"float8_e4m3fn", Float, 1, 0x1p-4, 0x1p-6, 448},
    {"float8_e4m3fnuz", Float, 1, 0x1p-4, 0x1p-7, 240},
    {"float8_e5m2", Float, 1, 0x1p-3, 0x1p-14, 57344},
    {"float8_e5m2fnuz", Float, 1, 0x1p-3, 0x1p-15, 57344},
    {"float8_e8m0fnu", Float, 1, 0x1p-1, 0x1p-127, 0x1p127},
    {"float4_e2m1fn_x2", Float, 1, 0x1p-2, 1, 6},
    {"hifloat8", Float, 1, 0x1p-4, 0x1p-15, 0x1p15},
    {"float16", Float, 2, 0x1p-11, 0x1p-14, 65504},
    {"bfloat16", Float, 2, 0x1p-8, FLT_MIN, 0x1.fep127},
    {"float32", Float, 4, 0x1p-24, FLT_MIN, FLT_MAX},
    {"float64", Float, 8, 0x1p-53, DBL_MIN, DBL_MAX},
    {"complex64", Complex, 8, 0x1p-24, FLT_MIN, FLT_MAX},
    {"complex128", Complex, 16, 0x1p-53, DBL_MIN, DBL_MAX},
}};

namespace {

/// "torch.float8_e4m3fn" and "Float8E4M3FN" both become "float8e4m3fn".
std::string foldedDTypeName(std::string_view name)
{
    std::string folded;
    for (const char letter : name.substr(name.rfind('.') + 1)) {
        if (letter != '_')
            folded += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    if (folded.ends_with("tensor"))
        folded.resize(folded.size() - std::string_view("tensor").size());
    return folded;
}

} // namespace

DType parseDType(std::string_view name)
{
    const std::string expected = foldedDTypeName(name);
    const auto *found = std::ranges::find_if(
        dtypeTable, [&](const DTypeTraits &traits) { return foldedDTypeName(traits.name) == expected; });
    return found == dtypeTable.end() ? DType::Unknown : static_cast<DType>(found - dtypeTable.begin());
}

} // namespace driftscope
