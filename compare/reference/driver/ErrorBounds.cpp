// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/ErrorBounds.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace driftscope::reference {
namespace {

using BoundField = double BoundConstants::*;
using BoundAssignments = std::vector<std::pair<BoundField, double>>;

std::map<std::string, BoundAssignments> parseBoundTable()
{
    const std::map<std::string, BoundField> fields = {{"result", &BoundConstants::result},
                                                      {"intermediate", &BoundConstants::intermediate},
                                                      {"minimum", &BoundConstants::minimum},
                                                      {"growth", &BoundConstants::growth},
                                                      {"narrow", &BoundConstants::narrow},
                                                      {"spread", &BoundConstants::spread},
                                                      {"gain", &BoundConstants::gain},
                                                      {"slots", &BoundConstants::slots},
                                                      {"row-gain", &BoundConstants::rowGain},
                                                      {"parameters", &BoundConstants::parameters},
                                                      {"cancellation", &BoundConstants::cancellation}};
    std::istringstream text{std::string(getErrorBoundsText())};
    std::map<std::string, BoundAssignments> table;
    for (std::string line; std::getline(text, line);) {
        if (line.starts_with('#'))
            continue;
        std::ranges::replace(line, '=', ' ');
        std::istringstream words(line);
        words.imbue(std::locale::classic());
        std::vector<std::string> selectors;
        std::string word;
        while (words >> word && word != ":")
            selectors.push_back(word);
        for (double number = 0; words >> word >> number;) {
            for (const std::string &selector : selectors)
                table[selector].emplace_back(fields.at(word), number);
        }
    }
    return table;
}

std::string getCategorySelector(OperatorClass category)
{
    using enum OperatorClass;
    static const std::map<OperatorClass, const char *> selectors = {{DataMovement, "@data-movement"},
                                                                    {Lookup, "@lookup"},
                                                                    {Add, "@add"},
                                                                    {Multiply, "@multiply"},
                                                                    {Divide, "@divide"},
                                                                    {Root, "@root"},
                                                                    {Power, "@power"},
                                                                    {Exponential, "@exponential"},
                                                                    {Periodic, "@periodic"},
                                                                    {Activation, "@activation"},
                                                                    {PiecewiseLinear, "@piecewise-linear"},
                                                                    {Contraction, "@contraction"},
                                                                    {Sum, "@sum"},
                                                                    {Average, "@average"},
                                                                    {NormReduction, "@norm-reduction"},
                                                                    {Softmax, "@softmax"},
                                                                    {Normalization, "@normalization"},
                                                                    {Attention, "@attention"},
                                                                    {Loss, "@loss"},
                                                                    {Collective, "@collective"},
                                                                    {LinearAlgebra, "@linear-algebra"},
                                                                    {Special, "@special"},
                                                                    {Recurrent, "@recurrent"},
                                                                    {Composite, "@composite"}};
    const auto found = selectors.find(category);
    return found == selectors.end() ? "" : found->second;
}

} // namespace

BoundConstants findBoundConstants(const OperatorDefinition &definition, bool isBackward)
{
    static const auto table = parseBoundTable();
    BoundConstants constants;
    const auto applySelector = [&](const std::string &selector) {
        if (const auto found = table.find(selector); found != table.end()) {
            for (const auto &[field, number] : found->second)
                constants.*field = number;
        }
    };
    const std::array<std::string, 4> selectors
        = {"default", getCategorySelector(definition.category),
           definition.hasFlag(OperatorFlag::Convolution) ? "@convolution" : "", std::string(definition.name)};
    for (const std::string &selector : selectors) {
        applySelector(selector);
        if (isBackward)
            applySelector(selector + ".backward");
    }
    return constants;
}

Tolerance computeTolerance(const BoundConstants &constants, DType resultDType, DType intermediateDType,
                           std::int64_t reductionLength, bool isExact)
{
    const DTypeTraits &result = getTraits(resultDType);
    if (!isInexact(resultDType))
        return {.largest = HUGE_VAL};
    const DTypeTraits &intermediate = getTraits(intermediateDType);
    const double storageRoundoff = std::max(result.unitRoundoff, intermediate.unitRoundoff);
    const double accumulatorRoundoff = std::min(storageRoundoff, getTraits(DType::Float32).unitRoundoff);
    const double rootLength = std::sqrt(static_cast<double>(std::max<std::int64_t>(reductionLength, 1)));
    // Kernels may flush float32 subnormals to zero; narrower types underflow gradually.
    const auto getUnderflow = [](const DTypeTraits &traits) { return 2 * traits.unitRoundoff * traits.smallestNormal; };
    const double underflow
        = std::max({getUnderflow(result), getUnderflow(intermediate),
                    getTraits(resultDType == DType::Float64 ? resultDType : DType::Float32).smallestNormal});

    Tolerance tolerance;
    tolerance.perValue = constants.result * storageRoundoff;
    tolerance.absolute = underflow * rootLength;
    tolerance.cancellation = constants.cancellation;
    tolerance.spread = constants.spread;
    tolerance.gain = constants.gain * storageRoundoff;
    tolerance.largest = result.largest;
    if (!isExact) {
        const double accumulation = std::max(constants.minimum, constants.growth * rootLength) * accumulatorRoundoff;
        const double rounding = constants.intermediate * storageRoundoff * std::max(1.0, constants.narrow * rootLength);
        tolerance.perScale = std::hypot(rounding, accumulation);
        tolerance.rowGain = constants.rowGain * std::max(storageRoundoff, accumulation);
        tolerance.gain += constants.narrow != 0 ? tolerance.perScale : accumulation;
    }
    return tolerance;
}

} // namespace driftscope::reference
