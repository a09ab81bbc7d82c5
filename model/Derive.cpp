// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Derive.h"

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

std::optional<double> combinedStatistic(const Dump &dump, const Derivation &derivation, Statistic which)
{
    const bool isSum = derivation.operation == Derivation::Operation::Sum;
    if (isSum && which != Statistic::Mean)
        return std::nullopt;
    std::optional<double> combined;
    double elements = 0;
    for (const ValueId part : derivation.parts) {
        const auto count = static_cast<double>(dump.getShape(part).elementCount);
        const std::optional<double> own = dump.values[part].statistic(which);
        if (count == 0)
            continue;
        if (!own || std::isnan(*own))
            return own;
        elements += count;
        if (which == Statistic::Max)
            combined = std::max(combined.value_or(*own), *own);
        else if (which == Statistic::Min)
            combined = std::min(combined.value_or(*own), *own);
        else if (which == Statistic::Norm)
            combined = std::hypot(combined.value_or(0), *own);
        else
            combined = combined.value_or(0) + *own * (isSum ? 1 : count);
    }
    return combined && which == Statistic::Mean && !isSum ? *combined / elements : combined;
}

/// The lengths of @p parts along @p axis, added up; nothing if they differ elsewhere or the sum overflows.
std::optional<std::vector<std::int64_t>> joinedDimensions(const Dump &dump, std::span<const ValueId> parts,
                                                          std::size_t axis)
{
    std::vector<std::int64_t> joined = dump.getShape(parts.front()).dimensions;
    for (const ValueId part : parts.subspan(1)) {
        const std::vector<std::int64_t> &own = dump.getShape(part).dimensions;
        if (own.size() != joined.size() || axis >= own.size())
            return std::nullopt;
        for (std::size_t index = 0; index < own.size(); ++index) {
            if (index == axis ? __builtin_add_overflow(joined[index], own[index], &joined[index])
                              : own[index] != joined[index])
                return std::nullopt;
        }
    }
    return joined;
}

void describeCombination(Dump &dump, const Derivation &derivation, Value &derived)
{
    for (const Statistic which : allStatistics) {
        const std::optional<double> number = combinedStatistic(dump, derivation, which);
        const NumberForm form = derived.forms[static_cast<std::size_t>(which)];
        const bool keepsForm = which <= Statistic::Min && form != NumberForm::Absent;
        const NumberForm known = keepsForm ? form : NumberForm::Real;
        derived.setStatistic(which, number.value_or(0) * derivation.factor, number ? known : NumberForm::Absent);
    }
    if (derivation.operation == Derivation::Operation::Concatenate) {
        if (const auto joined = joinedDimensions(dump, derivation.parts, static_cast<std::size_t>(derivation.axis)))
            derived.shape = dump.shapes.intern(*joined);
    }
}

void describeView(Dump &dump, const Derivation &derivation, Value &derived)
{
    const auto partCount = static_cast<double>(dump.shapes[derived.shape].elementCount);
    derived.shape = dump.shapes.intern(derivation.dimensions);
    const double repeatCount = static_cast<double>(dump.shapes[derived.shape].elementCount) / std::max(partCount, 1.0);
    derived.statistics[static_cast<std::size_t>(Statistic::Norm)] *= std::sqrt(repeatCount);
    if (repeatCount < 1) { // The statistics of a tensor do not give those of a slice.
        derived.statistics = {};
        derived.forms = {};
    }
}

void describeGather(Dump &dump, const Derivation &derivation, Value &derived)
{
    derived.shape = dump.shapes.intern(derivation.dimensions);
    derived.statistics = {};
    derived.forms = {};
}

void describeMask(Dump &dump, const Derivation &derivation, Value &derived)
{
    bool isKnown = derived.statistic(Statistic::Max) && derived.statistic(Statistic::Min);
    const auto isKept = [&](Statistic which) {
        return isKeptByMask(derivation.operation, derived.dtype, derived.getStatistic(which));
    };
    bool keepsAny = isKept(Statistic::Max) || isKept(Statistic::Min);
    bool keepsAll = isKept(Statistic::Max) && isKept(Statistic::Min);
    if (derivation.operation == Derivation::Operation::BandMask) {
        const std::int64_t first = 1 - derivation.dimensions.front();
        const std::int64_t last = derivation.dimensions.back() - 1;
        isKnown = true;
        keepsAny = std::max(derivation.diagonals.front(), first) <= std::min(derivation.diagonals.back(), last);
        keepsAll = derivation.diagonals.front() <= first && derivation.diagonals.back() >= last;
        derived.shape = dump.shapes.intern(derivation.dimensions);
    }
    derived.dtype = DType::Bool;
    derived.typeName = dump.strings.intern(dump.framework == Framework::MindSpore ? "Bool" : "torch.bool");
    derived.requiresGrad.reset();
    derived.statistics = {};
    derived.forms = {};
    if (isKnown) {
        derived.setStatistic(Statistic::Max, keepsAny ? 1 : 0, NumberForm::Boolean);
        derived.setStatistic(Statistic::Min, keepsAll ? 1 : 0, NumberForm::Boolean);
    }
}

} // namespace

std::optional<int> findConcatenationAxis(const Dump &dump, std::span<const ValueId> parts, const Shape &whole)
{
    const std::size_t rank = dump.getShape(parts.front()).dimensions.size();
    for (std::size_t axis = 0; axis < rank && !whole.dimensions.empty(); ++axis) {
        const auto joined = joinedDimensions(dump, parts, axis);
        if (!joined)
            continue;
        const bool fitsLast = axis + 1 == rank && joined->back() == whole.dimensions.back()
            && makeShape(*joined).elementCount == whole.elementCount;
        if (fitsLast || *joined == whole.dimensions)
            return static_cast<int>(axis);
    }
    return std::nullopt;
}

ValueId appendDerivedValue(Dump &dump, Derivation derivation)
{
    Value derived = dump.values[derivation.parts.front()];
    derived.file = derived.checksum = derived.text = derived.placement = {};
    if (derivation.operation <= Derivation::Operation::Sum)
        describeCombination(dump, derivation, derived);
    else if (derivation.operation == Derivation::Operation::View)
        describeView(dump, derivation, derived);
    else if (derivation.operation == Derivation::Operation::Gather)
        describeGather(dump, derivation, derived);
    else
        describeMask(dump, derivation, derived);
    derived.derivation = dump.derivations.add(std::move(derivation));
    return dump.values.add(derived);
}

ValueId findViewedValue(const Dump &dump, ValueId value)
{
    using enum Derivation::Operation;
    while (value && dump.values[value].derivation) {
        const Derivation &derivation = dump.derivations[dump.values[value].derivation];
        if (derivation.operation <= Sum || derivation.operation == BandMask)
            break;
        value = derivation.parts.front();
    }
    return value;
}

bool isKeptByMask(Derivation::Operation operation, DType dtype, double element)
{
    constexpr double maxFill = -9000; // -1e4 is -9984 in bfloat16.
    if (operation == Derivation::Operation::ExcludeMask)
        return element == 0;
    return isInexact(dtype) ? element > maxFill : element != 0;
}

} // namespace driftscope
