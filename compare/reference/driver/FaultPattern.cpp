// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/FaultPattern.h"

#include "compare/inspect/ErrorPattern.h"
#include "compare/reference/driver/CallCheck.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <vector>

namespace driftscope::reference {
namespace {

/// An element counts as wrong if its error exceeds this many times the relative bound.
constexpr double wrongElementFactor = 8;
/// A hypothesis explains a fault if it leaves less than this fraction of the error.
constexpr double unexplainedErrorShare = 0.25;

struct FaultPattern
{
    LocalErrorPattern kind = LocalErrorPattern::None;
    TranslatableMessage clause;
    int mantissaBits = 0;
};

double computeFiniteDistance(std::span<const double> left, std::span<const double> right)
{
    double squares = 0;
    for (std::size_t index = 0; index < left.size(); ++index) {
        const double difference = left[index] - right[index];
        squares += std::isfinite(difference) ? difference * difference : 0;
    }
    return std::sqrt(squares);
}

std::optional<FaultPattern> recognizeGain(const LocalError &error)
{
    const double residual = std::sqrt(std::max(0.0F, error.error * error.error - error.gain * error.gain));
    const double magnitude = std::abs(error.gain);
    if (magnitude <= 2 * residual || residual > std::max<double>(error.bound * (1 + magnitude), 1e-3 * magnitude)
        || error.gain == -1)
        return std::nullopt;
    const int digitCount = std::clamp(3 - static_cast<int>(std::log10(magnitude)), 3, 9);
    return FaultPattern{LocalErrorPattern::Gain,
                        TranslatableMessage::tr("it is %1 times the reference").arg(1.0 + error.gain, digitCount)};
}

class FaultAnalyzer
{
public:
    FaultAnalyzer(const PreparedCall &call, std::size_t resultIndex, std::span<const double> reference,
                  const LocalError &error, const TaskContext &task);

    FaultPattern recognize() const;

private:
    std::optional<FaultPattern> recognizeNoWrite() const;
    std::optional<FaultPattern> recognizeZeroedTail() const;
    std::optional<FaultPattern> recognizeStaleRow() const;
    std::optional<FaultPattern> recognizeRoundedOperands() const;
    std::optional<FaultPattern> recognizeRoundedResult() const;
    std::optional<FaultPattern> recognizeGeneralPattern() const;
    std::optional<FaultPattern> recognizeRegion() const;
    std::optional<FaultPattern> recognizeRoundingNoise() const;

    const PreparedCall &m_call;
    std::size_t m_resultIndex;
    const RecordedTensor &m_result;
    std::span<const double> m_reference;
    LocalError m_error;
    const TaskContext &m_task;
    std::vector<double> m_recorded;
    std::size_t m_rowLength;
    std::vector<std::size_t> m_wrongElements;
    std::vector<std::size_t> m_wrongRows;
};

FaultAnalyzer::FaultAnalyzer(const PreparedCall &call, std::size_t resultIndex, std::span<const double> reference,
                             const LocalError &error, const TaskContext &task)
    : m_call(call)
    , m_resultIndex(resultIndex)
    , m_result(call.results[resultIndex].recorded)
    , m_reference(reference)
    , m_error(error)
    , m_task(task)
    , m_recorded(reference.size())
    , m_rowLength(m_result.shape.empty() ? 1 : m_result.shape.back())
{
    m_result.read(0, m_recorded);
    for (std::size_t first = 0; first < reference.size(); first += m_rowLength) {
        double meanSquare = 0;
        for (const double element : reference.subspan(first, m_rowLength))
            meanSquare += std::isfinite(element) ? element * element / static_cast<double>(m_rowLength) : 0;
        for (std::size_t index = first; index < first + m_rowLength; ++index) {
            const double scale = std::sqrt(reference[index] * reference[index] + meanSquare);
            if (std::abs(m_recorded[index] - reference[index]) > wrongElementFactor * error.bound * scale)
                m_wrongElements.push_back(index);
        }
        if (!m_wrongElements.empty() && m_wrongElements.back() >= first)
            m_wrongRows.push_back(first / m_rowLength);
    }
}

FaultPattern FaultAnalyzer::recognize() const
{
    return recognizeNoWrite()
        .or_else([&] { return recognizeGain(m_error); })
        .or_else([&] { return recognizeZeroedTail(); })
        .or_else([&] { return recognizeStaleRow(); })
        .or_else([&] { return recognizeRoundedResult(); })
        .or_else([&] { return recognizeRoundedOperands(); })
        .or_else([&] { return recognizeRegion(); })
        .or_else([&] { return recognizeGeneralPattern(); })
        .or_else([&] { return recognizeRoundingNoise(); })
        .value_or(FaultPattern());
}

std::optional<FaultPattern> FaultAnalyzer::recognizeNoWrite() const
{
    const RecordedTensor *input
        = m_call.operands.empty() || m_call.isBackward() ? nullptr : &m_call.operands.front().tensor;
    if (input != nullptr && input->shape == m_result.shape && hasEqualElements(*input, m_result))
        return FaultPattern{LocalErrorPattern::NoWrite,
                            TranslatableMessage::tr("it equals the first operand, as if the kernel wrote nothing")};
    if (std::ranges::all_of(m_recorded, [](double element) { return element == 0; }))
        return FaultPattern{LocalErrorPattern::NoWrite,
                            TranslatableMessage::tr("it is all zero, as if the kernel wrote nothing")};
    return std::nullopt;
}

std::optional<FaultPattern> FaultAnalyzer::recognizeZeroedTail() const
{
    std::size_t tailStart = m_recorded.size();
    while (tailStart > 0 && m_recorded[tailStart - 1] == 0)
        --tailStart;
    if (m_wrongElements.empty() || m_wrongElements.front() < tailStart)
        return std::nullopt;
    return FaultPattern{
        LocalErrorPattern::ZeroedTail,
        TranslatableMessage::tr("its last %{1:element is|%1 elements are} zero").arg(m_recorded.size() - tailStart)};
}

std::optional<FaultPattern> FaultAnalyzer::recognizeStaleRow() const
{
    const std::size_t rowCount = m_recorded.size() / m_rowLength;
    if (m_wrongRows.empty() || m_rowLength < 4 || 2 * m_wrongRows.size() > rowCount)
        return std::nullopt;
    const auto getRow = [&](std::size_t row) { return std::span(m_recorded).subspan(row * m_rowLength, m_rowLength); };
    const std::size_t wrongRow = m_wrongRows.front();
    if (std::ranges::count(getRow(wrongRow), getRow(wrongRow).front()) == std::ssize(getRow(wrongRow)))
        return std::nullopt;
    for (std::size_t row = 0; row < rowCount; ++row) {
        if (!std::ranges::binary_search(m_wrongRows, row) && std::ranges::equal(getRow(row), getRow(wrongRow)))
            return FaultPattern{LocalErrorPattern::StaleRow,
                                TranslatableMessage::tr("row %1 repeats row %2").arg(wrongRow).arg(row)};
    }
    return std::nullopt;
}

std::optional<FaultPattern> FaultAnalyzer::recognizeRoundedOperands() const
{
    constexpr int tf32Bits = 10;
    constexpr int hf32Bits = 11;
    constexpr int bfloat16Bits = 7;
    const OperatorClass category = m_call.definition->category;
    if (m_call.intermediateDType != DType::Float32 || m_error.error > 0.1
        || (category != OperatorClass::Contraction && category != OperatorClass::Attention))
        return std::nullopt;
    const auto describeRounding = [](int bits) -> FaultPattern {
        if (bits == tf32Bits)
            return {LocalErrorPattern::Tf32,
                    TranslatableMessage::tr("its operands were rounded to TF32 (10 mantissa bits)"), bits};
        if (bits == hf32Bits)
            return {LocalErrorPattern::Hf32,
                    TranslatableMessage::tr("its operands were rounded to HF32 (11 mantissa bits)"), bits};
        return {LocalErrorPattern::Rounding,
                TranslatableMessage::tr("its operands were rounded to %1 mantissa %{bit|bits}").arg(bits), bits};
    };
    // Attention also rounds its probabilities, which no rounding of the operands reproduces.
    const double share = category == OperatorClass::Attention ? 0.75 : unexplainedErrorShare;
    const double distance = computeFiniteDistance(m_recorded, m_reference);
    for (const bool isTruncated : {false, true}) {
        for (const int bits : {tf32Bits, hf32Bits, bfloat16Bits}) {
            PreparedCall rounded = m_call;
            for (Operand &operand : rounded.operands) {
                if (operand.tensor.shape.size() > 1 && operand.tensor.dtype == DType::Float32)
                    operand.tensor.rounding = {bits, isTruncated, DType::Unknown};
            }
            for (RecordedTensor &gradient : rounded.outputGradients)
                gradient.rounding = {bits, isTruncated, DType::Unknown};
            if (computeFiniteDistance(m_recorded, computeWholeReferences(rounded, m_task)[m_resultIndex])
                < share * distance)
                return describeRounding(bits);
        }
    }
    return std::nullopt;
}

std::optional<FaultPattern> FaultAnalyzer::recognizeRoundedResult() const
{
    constexpr int float64Bits = 52;
    std::uint64_t usedBits = std::uint64_t(1) << float64Bits;
    for (const double element : m_recorded)
        usedBits |= std::bit_cast<std::uint64_t>(element);
    const int bits = float64Bits - std::countr_zero(usedBits);
    if (!isInexact(m_result.dtype) || bits == 0
        || bits
            >= getCastRounding(m_call.intermediateDType == DType::Unknown ? m_result.dtype : m_call.intermediateDType)
                   .mantissaBits
        || m_error.error > std::ldexp(1.0, -bits))
        return std::nullopt;
    return FaultPattern{LocalErrorPattern::Rounding,
                        TranslatableMessage::tr("it is rounded to %1 mantissa %{bit|bits}").arg(bits), bits};
}

std::optional<FaultPattern> FaultAnalyzer::recognizeRegion() const
{
    if (m_wrongElements.empty() || 4 * m_wrongElements.size() > m_recorded.size())
        return std::nullopt;
    std::vector<double> repaired = m_recorded;
    for (const std::size_t index : m_wrongElements)
        repaired[index] = m_reference[index];
    const double remainingError
        = m_error.error * computeFiniteDistance(repaired, m_reference) / computeFiniteDistance(m_recorded, m_reference);
    if (remainingError > m_error.bound)
        return std::nullopt;
    return FaultPattern{
        LocalErrorPattern::Region,
        TranslatableMessage::tr("only %1 of %2 elements %{1:is|are} wrong, between the flat indices %3 and %4")
            .arg(m_wrongElements.size())
            .arg(m_recorded.size())
            .arg(m_wrongElements.front())
            .arg(m_wrongElements.back())};
}

std::optional<FaultPattern> FaultAnalyzer::recognizeGeneralPattern() const
{
    const auto reference
        = makeMemoryReader({m_reference.begin(), m_reference.end()}, m_result.reader->shape().dimensions);
    const ErrorPattern pattern = recognizePattern(*m_result.reader, *reference, m_error.bound / 2, m_task);
    switch (pattern.kind) {
    case PatternKind::ConstantOffset:
        return FaultPattern{
            LocalErrorPattern::Offset,
            TranslatableMessage::tr("it differs from the reference by the constant %1").arg(pattern.offset)};
    case PatternKind::RowFactors:
        return FaultPattern{LocalErrorPattern::RowGains,
                            TranslatableMessage::tr("each row is a different multiple of the reference")};
    case PatternKind::Transposition:
    case PatternKind::Permutation:
        return FaultPattern{LocalErrorPattern::Permutation,
                            TranslatableMessage::tr("it holds the reference's elements in another order")};
    case PatternKind::Saturation:
        return FaultPattern{LocalErrorPattern::Saturation,
                            TranslatableMessage::tr("it is clamped to %1").arg(pattern.limit)};
    default:
        return std::nullopt;
    }
}

/// The unbiased error of a product comes from narrow operands or a narrow accumulator.
std::optional<FaultPattern> FaultAnalyzer::recognizeRoundingNoise() const
{
    constexpr double rmsErrorPerRoundoff = 0.42;
    const auto bits = static_cast<int>(std::lround(-std::log2(m_error.error / rmsErrorPerRoundoff))) - 1;
    if (m_call.definition->category != OperatorClass::Contraction || m_error.error <= m_error.bound
        || 2 * std::abs(m_error.gain) > m_error.error || bits < 2 || bits > 52)
        return std::nullopt;
    return FaultPattern{
        LocalErrorPattern::Rounding,
        TranslatableMessage::tr("the error is unbiased, like that of rounding to about %1 mantissa %{bit|bits}")
            .arg(bits),
        bits};
}

} // namespace

void describeFaultPattern(const PreparedCall &call, std::size_t resultIndex, std::span<const double> reference,
                          RecomputedValue &value, const TaskContext &task)
{
    LocalError &error = value.localError;
    FaultPattern pattern;
    if (error.pattern == LocalErrorPattern::NonFinite)
        pattern = {error.pattern, TranslatableMessage::tr("it holds NaN or Inf where the reference is finite")};
    else if (reference.empty())
        pattern = recognizeGain(error).value_or(FaultPattern());
    else
        pattern = FaultAnalyzer(call, resultIndex, reference, error, task).recognize();
    error.pattern = pattern.kind;
    error.mantissaBits = static_cast<std::uint8_t>(pattern.mantissaBits);
    value.patternClause = std::move(pattern.clause);
}

} // namespace driftscope::reference
