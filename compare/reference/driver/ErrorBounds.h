// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/operators/OperatorRegistry.h"

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace driftscope {

/// resources/error-bounds.txt, as compiled into the program.
std::string_view getErrorBoundsText();

} // namespace driftscope

namespace driftscope::reference {

/// The constants of one operator and direction. resources/error-bounds.txt defines each.
struct BoundConstants
{
    double result = 0;
    double intermediate = 0;
    double minimum = 0;
    double growth = 0;
    double narrow = 0;
    double parameters = 0;
    double spread = 0;
    double cancellation = 0;
    double gain = 0;
    double rowGain = 0;
    double slots = 0;
};

BoundConstants findBoundConstants(const OperatorDefinition &definition, bool isBackward);

/// The standard error that a correct kernel may have in one element.
struct Tolerance
{
    double perValue = 0; ///< Times the element's absolute value.
    double perScale = 0; ///< Times the element's error scale.
    double absolute = 0; ///< For underflow, and for the last step of a quantizer.
    double gain = 0; ///< The largest systematic relative error.
    double spread = 0;
    double rowGain = 0; ///< The largest relative error that most rows share; 0 for no such test.
    double cancellation = 1; ///< Multiplies Tensor::computeErrorScale().
    double largest = 0; ///< The largest finite value of the result's dtype.
};

/// @p intermediateDType is the narrowest floating-point dtype in the computation, or Unknown if there is none.
Tolerance computeTolerance(const BoundConstants &constants, DType resultDType, DType intermediateDType,
                           std::int64_t reductionLength, bool isExact);

} // namespace driftscope::reference
