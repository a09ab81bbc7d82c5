// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/precheck/PrecheckMetrics.h"

#include "compare/metrics/ValueReader.h"
#include "compare/reference/driver/RecordedTensor.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

namespace driftscope::precheck {
namespace {

struct MetricParameters
{
    double epsilon = std::numeric_limits<double>::epsilon(); ///< Added to the denominator of a relative error.
    double smallValueLimit = 0x1p-20;
    double smallValueTolerance = 0x1p-30;
    double ulpThreshold = 32;
};

MetricParameters getMetricParameters(DType dtype)
{
    if (getTraits(dtype).bytes > 2)
        return {};
    return {.epsilon = dtype == DType::BFloat16 ? 0x1p-8 : 0x1p-23,
            .smallValueLimit = 0x1p-10,
            .smallValueTolerance = 0x1p-16,
            .ulpThreshold = 1};
}

/// The largest power of two that does not exceed the magnitude of @p number.
double getBinade(double number)
{
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(number) & 0x7ff0000000000000U);
}

class MetricAccumulator
{
public:
    explicit MetricAccumulator(DType dtype)
        : m_dtype(dtype)
        , m_traits(getTraits(dtype))
        , m_parameters(getMetricParameters(dtype))
    {
    }

    /// @p rounded is @p expected in the recorded dtype.
    void addElement(double actual, double expected, double rounded)
    {
        ++m_count;
        m_mismatchCount += actual != expected ? 1 : 0;
        if (!std::isfinite(actual) || !std::isfinite(rounded)) {
            addNonFiniteElement(actual, rounded);
            return;
        }
        const double magnitude = std::abs(expected);
        const double error = std::abs(actual - expected);
        const double relativeError = error / (magnitude + m_parameters.epsilon);
        m_dotProduct += actual * expected;
        m_actualSquares += actual * actual;
        m_expectedSquares += expected * expected;
        m_maxError = std::max(m_maxError, error);
        for (std::size_t index = 0; index < shareLimits.size(); ++index)
            m_shareCounts[index] += relativeError < shareLimits[index] ? 1 : 0;

        // msprobe widens bfloat16 to float32 before it rounds the reference.
        const double pivot = m_dtype == DType::BFloat16 ? static_cast<float>(expected) : rounded;
        m_balance += (actual > pivot ? 1 : 0) - (actual < pivot ? 1 : 0);

        const double binade = magnitude == 0 ? 1 : std::max(getBinade(magnitude), m_traits.smallestNormal);
        const double ulpError = error / (binade * 2 * m_traits.unitRoundoff);
        m_maxUlpError = std::max(m_maxUlpError, ulpError);
        m_ulpErrorSum += ulpError;
        m_ulpErrorCount += ulpError > m_parameters.ulpThreshold ? 1 : 0;

        if (magnitude <= m_parameters.smallValueLimit) {
            ++m_smallCount;
            m_smallErrorCount += error > m_parameters.smallValueTolerance ? 1 : 0;
        } else {
            m_errorSquares += error * error;
            m_maxRelativeError = std::max(m_maxRelativeError, relativeError);
            m_relativeErrorSum += relativeError;
        }
    }

    Metrics getMetrics() const
    {
        const auto divide = [](auto part, std::int64_t count) {
            return count == 0 ? 0 : static_cast<double>(part) / static_cast<double>(count);
        };
        Metrics metrics;
        if (!isInexact(m_dtype)) {
            metrics[Metric::MismatchRate] = divide(m_mismatchCount, m_count);
            return metrics;
        }
        if (m_count > 1 && m_actualSquares > 0 && m_expectedSquares > 0) {
            const double cosine = m_dotProduct / (std::sqrt(m_actualSquares) * std::sqrt(m_expectedSquares));
            metrics[Metric::Cosine] = std::clamp(cosine, -1.0, 1.0);
        }
        metrics[Metric::MaxAbsoluteError] = m_maxError;
        metrics[Metric::HundredthShare] = divide(m_shareCounts[0], m_count);
        metrics[Metric::ThousandthShare] = divide(m_shareCounts[1], m_count);
        metrics[Metric::TenThousandthShare] = divide(m_shareCounts[2], m_count);
        metrics[Metric::NonFiniteErrorRate] = divide(m_nonFiniteErrorCount, m_nonFiniteCount);
        metrics[Metric::MaxUlpError] = m_maxUlpError;
        metrics[Metric::MeanUlpError] = divide(m_ulpErrorSum, m_count);
        metrics[Metric::UlpErrorRate] = divide(m_ulpErrorCount + m_nonFiniteErrorCount, m_count);
        if (m_traits.bytes == 1) // The second stage applies the ULP standard to 8-bit results.
            return metrics;
        const std::int64_t normalCount = m_count - m_smallCount - m_nonFiniteCount;
        metrics[Metric::ErrorBalance] = divide(std::abs(m_balance), m_count);
        metrics[Metric::RootMeanSquareError] = std::sqrt(divide(m_errorSquares, normalCount));
        metrics[Metric::SmallValueErrorRate] = divide(m_smallErrorCount, m_smallCount);
        metrics[Metric::MaxRelativeError] = m_maxRelativeError;
        metrics[Metric::MeanRelativeError] = divide(m_relativeErrorSum, normalCount);
        return metrics;
    }

private:
    static constexpr std::array shareLimits = {1e-2, 1e-3, 1e-4};

    void addNonFiniteElement(double actual, double rounded)
    {
        ++m_nonFiniteCount;
        const auto saturate = [&](double number) { return std::clamp(number, -m_traits.largest, m_traits.largest); };
        if (std::isnan(actual) ? std::isnan(rounded) : saturate(actual) == saturate(rounded)) {
            for (std::int64_t &count : m_shareCounts)
                ++count;
        } else {
            ++m_nonFiniteErrorCount;
            m_maxError = m_maxRelativeError = m_maxUlpError = std::numeric_limits<double>::infinity();
        }
    }

    DType m_dtype;
    DTypeTraits m_traits;
    MetricParameters m_parameters;
    std::array<std::int64_t, shareLimits.size()> m_shareCounts = {};
    std::int64_t m_count = 0;
    std::int64_t m_mismatchCount = 0;
    std::int64_t m_nonFiniteCount = 0;
    std::int64_t m_nonFiniteErrorCount = 0;
    std::int64_t m_smallCount = 0;
    std::int64_t m_smallErrorCount = 0;
    std::int64_t m_ulpErrorCount = 0;
    std::int64_t m_balance = 0;
    double m_dotProduct = 0;
    double m_actualSquares = 0;
    double m_expectedSquares = 0;
    double m_errorSquares = 0;
    double m_maxError = 0;
    double m_maxRelativeError = 0;
    double m_relativeErrorSum = 0;
    double m_maxUlpError = 0;
    double m_ulpErrorSum = 0;
};

} // namespace

Metrics computeMetrics(const TensorReader &recorded, const TensorReader &reference, DType dtype,
                       const TaskContext &task)
{
    constexpr std::int64_t blockSize = 1 << 14;
    const std::int64_t elementCount = recorded.shape().elementCount;
    MetricAccumulator accumulator(dtype);
    std::vector<double> actual;
    std::vector<double> expected;
    std::vector<double> rounded;
    for (std::int64_t first = 0; first < elementCount; first += blockSize) {
        task.throwIfCancelled();
        actual.resize(static_cast<std::size_t>(std::min(blockSize, elementCount - first)));
        expected.resize(actual.size());
        readAsDoubles(recorded, first, actual);
        readAsDoubles(reference, first, expected);
        rounded = expected;
        if (isInexact(dtype))
            reference::getCastRounding(dtype).apply(rounded);
        for (std::size_t index = 0; index < actual.size(); ++index)
            accumulator.addElement(actual[index], expected[index], rounded[index]);
    }
    return accumulator.getMetrics();
}

} // namespace driftscope::precheck
