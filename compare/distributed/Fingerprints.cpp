// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/Fingerprints.h"

#include "base/Hash.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace driftscope {
namespace {

constexpr double summationTolerance = 2e-6;

float getStatistic(const Value &value, Statistic which)
{
    return static_cast<float>(value.statistic(which).value_or(unknownError));
}

/// Extends @p whole, which covers @p wholeCount elements, by @p part.
void absorb(Fingerprint &whole, std::int64_t wholeCount, const Fingerprint &part, std::int64_t partCount)
{
    if (!whole) {
        whole = part;
        return;
    }
    const double share = static_cast<double>(partCount) / static_cast<double>(wholeCount + partCount);
    whole.hash = combineHashes(whole.hash, part.hash);
    whole.max = std::fmax(whole.max, part.max);
    whole.min = std::fmin(whole.min, part.min);
    whole.mean = static_cast<float>(whole.mean * (1 - share) + part.mean * share);
    whole.rootMeanSquare = static_cast<float>(
        std::hypot(whole.rootMeanSquare * std::sqrt(1 - share), part.rootMeanSquare * std::sqrt(share)));
}

bool isJudged(Status status)
{
    return status != Status::NotCompared && status != Status::Unpaired;
}

} // namespace

std::uint32_t combineHashes(std::uint32_t first, std::uint32_t second)
{
    return std::max(static_cast<std::uint32_t>(mixHash(first, second) >> 32), 1U); // 0 stands for no hash.
}

std::uint32_t fingerprintHash(const Dump &dump, ValueId value)
{
    const Value &tensor = dump.values[value];
    const std::int64_t count = dump.getShape(value).elementCount;
    if (!tensor.isTensor() || count == 0 || !(tensor.statistic(Statistic::Max) || tensor.checksum))
        return 0;
    auto hash = static_cast<std::uint32_t>(count);
    for (const Statistic which : allStatistics) {
        const float number = getStatistic(tensor, which);
        hash = combineHashes(hash, std::isnan(number) ? 1 : std::bit_cast<std::uint32_t>(number + 0.0F));
    }
    for (const char digit : dump.strings[tensor.checksum])
        hash = combineHashes(hash, static_cast<unsigned char>(digit));
    return hash;
}

Fingerprint computeFingerprint(const Dump &dump, ValueId value)
{
    if (!value)
        return {};
    const Value &tensor = dump.values[value];
    const auto count = static_cast<float>(std::max<std::int64_t>(dump.getShape(value).elementCount, 1));
    return {fingerprintHash(dump, value), getStatistic(tensor, Statistic::Max), getStatistic(tensor, Statistic::Min),
            std::abs(getStatistic(tensor, Statistic::Norm)) / std::sqrt(count), getStatistic(tensor, Statistic::Mean)};
}

TensorSummary summarizeTensor(const Comparison &comparison, std::span<const AlignedValueId> rows)
{
    const Dump &dump = comparison.target();
    TensorSummary brief;
    double errorSquares = 0;
    double sizeSquares = 0;
    for (const AlignedValueId row : rows) {
        const AlignedValue &values = comparison.alignment->rows[row];
        const Value &value = dump.values[values.target];
        const Fingerprint target = computeFingerprint(dump, values.target);
        const Fingerprint bench = computeFingerprint(comparison.bench(), values.bench);
        const std::int64_t count = dump.getShape(values.target).elementCount;
        if (!target)
            continue;
        absorb(brief.target, brief.elementCount, target, count);
        absorb(brief.bench, brief.elementCount, bench, count);
        brief.elementCount += count;
        brief.dtype = value.dtype;
        brief.isNonFinite |= value.statistic(Statistic::Max) && !std::isfinite(target.max + target.min);

        const RowEvaluation &evaluate = comparison.evaluation->rows[row];
        if (!isJudged(evaluate.status))
            continue;
        brief.status = isJudged(brief.status) ? std::max(brief.status, evaluate.status) : evaluate.status;
        brief.isMeasured = comparison.measurements->measured(row) != nullptr;
        const double size = std::fmax(target.rootMeanSquare, bench.rootMeanSquare);
        const double weight = static_cast<double>(count) * (std::isfinite(size) && size > 0 ? size * size : 1e-60);
        errorSquares += weight * evaluate.error * evaluate.error;
        sizeSquares += weight;
    }
    if (sizeSquares > 0)
        brief.error = static_cast<float>(std::sqrt(errorSquares / sizeSquares));
    return brief;
}

double distanceBetween(const Fingerprint &first, const Fingerprint &second)
{
    if (std::isfinite(first.max + first.min) != std::isfinite(second.max + second.min))
        return std::numeric_limits<double>::infinity();
    double distance = 0;
    for (const auto statistic :
         {&Fingerprint::max, &Fingerprint::min, &Fingerprint::rootMeanSquare, &Fingerprint::mean}) {
        if (std::isfinite(first.*statistic) && std::isfinite(second.*statistic))
            distance = std::max(distance, std::abs(double{first.*statistic} - second.*statistic));
    }
    return distance;
}

double relativeDistance(const Fingerprint &first, const Fingerprint &second)
{
    const double distance = distanceBetween(first, second);
    if (distance == 0 || std::isinf(distance))
        return distance;
    double peak = distance / 2;
    for (const float extreme : {first.max, first.min, second.max, second.min})
        peak = std::isfinite(extreme) ? std::fmax(peak, std::abs(extreme)) : peak;
    return distance / peak;
}

bool isSameData(const Fingerprint &first, const Fingerprint &second, DType dtype)
{
    if (first.hash == second.hash)
        return true;
    return first.max == second.max && first.min == second.min
        && relativeDistance(first, second) <= std::max(summationTolerance, getTraits(dtype).unitRoundoff);
}

} // namespace driftscope
