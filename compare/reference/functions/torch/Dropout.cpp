// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/Diagnostic.h"
#include "compare/reference/functions/FunctionTable.h"

#include <cmath>

namespace driftscope::reference {
namespace {

/// Whether @p keptCount of @p count draws is plausible. A correct kernel fails with a probability below 1e-12.
bool isPlausibleSample(double keptCount, double count, double keepProbability)
{
    constexpr double logInverseProbability = 29;
    const double variance = count * keepProbability * (1 - keepProbability); // for Bernstein's inequality
    const double quantization = count / 256; // Some kernels compare random bytes with the probability.
    return std::abs(keptCount - count * keepProbability)
        <= std::sqrt(2 * variance * logInverseProbability) + logInverseProbability + quantization;
}

/// Takes the mask from the recorded output. One draw covers the last @p sharedAxisCount axes.
Tensors applyRecordedDropout(Call &call, int sharedAxisCount)
{
    const Tensor input = call.getInput();
    const double keepProbability = 1 - call.getNumber("p", 0.5);
    if (!call.getBoolean("training", true) || keepProbability == 1)
        return {input};
    if (keepProbability == 0)
        return {input * 0};
    const Tensor recorded = call.getRecordedOutput(0, input.shape());
    if (!recorded.isDefined())
        throw Error({}, TranslatableMessage::tr("The dropout mask cannot be derived without the recorded output."));
    const Sizes sharedAxes = listAxes(-sharedAxisCount, 0);
    const Tensor isKnown = !!sum(!!input, sharedAxes, true), isKept = isKnown & sum(!!recorded, sharedAxes, true);
    // Without a plausible mask the reference is the expected value, from which the recorded output then differs.
    if (!isPlausibleSample(getNumber(sumAll(isKept)), getNumber(sumAll(isKnown)), keepProbability))
        return {input * 1};
    const Tensor factors = relabelDType(isKept / Tensor(keepProbability) * 1, input.dtype());
    const bool isMaskComplete = !isAnyNonzero(!isKnown);
    return {attachGradient(
        detach(input) * factors, {input}, [factors, isMaskComplete](const Tensor &gradient, std::size_t) {
            if (!isMaskComplete)
                throw Error({}, TranslatableMessage::tr("The dropout mask is unknown where the input is 0."));
            return gradient * factors;
        })};
}

} // namespace

void addDropoutFunctions(FunctionTable &table)
{
    table.addAmbiguous("dropout1d", [](Call &call) { return applyRecordedDropout(call, 1); });
    table.addAmbiguous("dropout2d", [](Call &call) { return applyRecordedDropout(call, call.getInput().rank() - 2); });
    table.addAmbiguous("dropout3d", [](Call &call) { return applyRecordedDropout(call, 3); });
    for (const char *name : {"alpha_dropout", "feature_alpha_dropout"}) {
        table.add(name, [](Call &call) {
            const bool isTraining = call.getBoolean("training");
            Call::require(call.getNumber("p", 0.5) == 0 || !isTraining, "training");
            return call.getInput();
        });
    }
    table.setIndependence(Independence::Elements);
    table.addAmbiguous("dropout", [](Call &call) { return applyRecordedDropout(call, 0); });
    table.addAmbiguous("npu_dropout", [](Call &call) { return applyRecordedDropout(call, 0); });
}

} // namespace driftscope::reference
