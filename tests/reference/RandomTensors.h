// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/tensor/Tensor.h"

#include <random>
#include <vector>

namespace driftscope::reference {

inline Tensor makeRandomTensor(const Sizes &shape, std::mt19937 &random, DType dtype = DType::Float64)
{
    Tensor tensor = Tensor::allocate(shape, dtype);
    for (double &element : tensor.getMutableElements())
        element = roundToDType(std::normal_distribution<>()(random), dtype);
    return tensor;
}

inline std::vector<double> listElements(const Tensor &tensor)
{
    const Tensor contiguous = tensor.toContiguous();
    return {contiguous.getElements().begin(), contiguous.getElements().end()};
}

} // namespace driftscope::reference
