// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>

namespace driftscope {

struct StridedMatrix
{
    const double *elements = nullptr;
    std::int64_t rowCount = 0;
    std::int64_t columnCount = 0;
    std::int64_t rowStride = 0;
    std::int64_t columnStride = 0;
};

/// Writes @p left × @p right to @p product in row-major order, on the calling thread. Neither may be empty.
/// If @p accumulates, the result is added to @p product.
void multiplyStridedMatrices(const StridedMatrix &left, const StridedMatrix &right, double *product,
                             bool accumulates = false);

} // namespace driftscope
