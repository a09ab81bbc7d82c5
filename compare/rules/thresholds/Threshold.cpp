// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/rules/thresholds/Threshold.h"

namespace driftscope {
namespace {

/// In the order of the enum.
std::vector<ThresholdTraits> describeThresholds()
{
    constexpr Status error = Status::Origin;
    constexpr Status warning = Status::Inherited;
    const TranslatableMessage checkCall = TranslatableMessage::tr("Compare the call in the source of both sides.");
    const TranslatableMessage checkOperator
        = TranslatableMessage::tr("Run this operator alone on both devices with the same inputs.");
    const TranslatableMessage lookEarlier
        = TranslatableMessage::tr("Inspect the earlier nodes, or use the rule set \"rounding\" to find the origin.");
    return {
        {"argument", error, true, TranslatableMessage::tr("A non-tensor value differs."), checkCall},
        {"shape", error, true, TranslatableMessage::tr("The shapes differ."), checkCall},
        {"dtype", error, true, TranslatableMessage::tr("The dtypes differ."), checkCall},
        {"non-finite", error, false, TranslatableMessage::tr("There is unexpected NaN or infinity."),
         TranslatableMessage::tr("Check this node's inputs for very large values, zeros and uninitialised memory.")},
        {"huge-error", error, false, TranslatableMessage::tr("The largest error exceeds 1e10."), lookEarlier},
        {"thousandth-collapse", error, true,
         TranslatableMessage::tr(
             "The One Thousandth Err Ratio falls from above 0.9 in the input to below 0.6 in the output."),
         checkOperator},
        {"norm-jump", error, true,
         TranslatableMessage::tr("The NormRelativeErr rises from below 10% in the input to above 50% in the output."),
         checkOperator},
        {"statistic-jump", error, true,
         TranslatableMessage::tr(
             "The error of the maximum, minimum or mean rises from below 10% in the input to above 50% in the output."),
         checkOperator},
        {"max-over-half", error, false, TranslatableMessage::tr("The output's MaxRelativeErr exceeds 50%."),
         lookEarlier},
        {"requires-grad", error, false, TranslatableMessage::tr("requires_grad differs."), checkCall},
        {"checksum", error, false, TranslatableMessage::tr("The checksums differ."),
         TranslatableMessage::tr("Dump this node with the task \"tensor\" to measure the difference.")},
        {"cosine-drop", warning, true,
         TranslatableMessage::tr("The Cosine falls by more than 0.1 from input to output."), checkOperator},
        {"thousandth-drop", warning, true,
         TranslatableMessage::tr("The One Thousandth Err Ratio falls by more than 0.1 from input to output."),
         checkOperator},
        {"norm-growth", warning, true,
         TranslatableMessage::tr("The NormRelativeErr grows more than tenfold from input to output."), checkOperator},
        {"max-growth", warning, true,
         TranslatableMessage::tr("The MaxRelativeErr rises from below 1% in the input to above 10% in the output."),
         checkOperator},
        {"magnitude-growth", warning, true,
         TranslatableMessage::tr("The largest error grows by an order of magnitude from input to output."),
         checkOperator},
        {"requires-grad", warning, false, TranslatableMessage::tr("requires_grad differs."), checkCall},
        {"far-apart", warning, false,
         TranslatableMessage::tr("The difference exceeds the threshold, regardless of the node's inputs."),
         lookEarlier},
        {"accuracy", warning, false, TranslatableMessage::tr("The accuracy check fails."), lookEarlier},
    };
}

} // namespace

const ThresholdTraits &getTraits(Threshold rule)
{
    static const std::vector<ThresholdTraits> table = describeThresholds();
    return table[static_cast<std::size_t>(rule)];
}

} // namespace driftscope
