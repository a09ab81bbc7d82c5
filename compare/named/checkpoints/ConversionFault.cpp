// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/checkpoints/ConversionFault.h"

#include "compare/metrics/ValueReader.h"
#include "compare/named/checkpoints/FusedWeights.h"
#include "compare/named/checkpoints/Permutation.h"

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

/// The parts of a fused row, opened, with the whole that they are compared with.
struct FusedParts
{
    bool areOnTarget = false;
    std::int64_t blockCount = 1;
    std::vector<std::string> names;
    std::vector<std::unique_ptr<TensorReader>> tensors;
    std::vector<std::int64_t> sizes;
    std::vector<std::int64_t> rowCounts;
    std::unique_ptr<TensorReader> whole;

    bool agrees(std::size_t index, std::int64_t blocks) const
    {
        return measureSampleAgreement(*tensors[index], *whole,
                                      getConversionTolerance(tensors[index]->dtype(), whole->dtype()),
                                      makePartPositionMap(sizes, index, blocks))
            == 1;
    }
};

std::optional<FusedParts> openFusedParts(const RuleInput &ruleInput, AlignedValueId id)
{
    constexpr std::size_t maxOpenPartCount = 512;
    const Alignment &alignment = ruleInput.alignment;
    const AlignedValue &row = alignment.rows[id];
    const AlignedNode &pair = alignment.pairs[row.pair];
    if (pair.reason != PairReason::Fused || !ruleInput.tensors || !ruleInput.measurements.measured(id))
        return std::nullopt;
    FusedParts parts{.areOnTarget = !alignment.target->nodes[pair.target].values.contains(row.target)};
    const Dump &dump = parts.areOnTarget ? *alignment.target : *alignment.bench;
    const Derivation &derivation = dump.derivations[dump.values[parts.areOnTarget ? row.target : row.bench].derivation];
    if (derivation.parts.size() > maxOpenPartCount)
        return std::nullopt;
    parts.blockCount = derivation.blocks;
    parts.whole = parts.areOnTarget ? openValue(*alignment.bench, row.bench, *ruleInput.tensors)
                                    : openValue(*alignment.target, row.target, *ruleInput.tensors);
    for (const ValueId part : derivation.parts) {
        parts.names.emplace_back(dump.getName(dump.values[part].node));
        parts.tensors.push_back(openValue(dump, part, *ruleInput.tensors));
        parts.sizes.push_back(dump.getShape(part).elementCount);
        parts.rowCounts.push_back(dump.getShape(part).dimensions.front());
    }
    return parts;
}

} // namespace

struct ConversionFaultClassifier::OpenRow
{
    AlignedValueId id;
    ConversionFault names;
    const TensorMetrics *metrics = nullptr; ///< Null if the shapes differ.
    std::unique_ptr<TensorReader> target;
    std::unique_ptr<TensorReader> bench;
    ConversionTolerance tolerance;

    ConversionFault makeFault(TranslatableMessage summary, TranslatableMessage advice,
                              FindingKind kind = FindingKind::Weight) const
    {
        return {kind, std::move(summary), std::move(advice), names.targetName, names.benchName};
    }

    /// The relative difference that rounding and summation can cause between two sums of squares.
    double getSquaresTolerance() const { return 4 * tolerance.relative + 1e-5; }
};

ConversionFaultClassifier::ConversionFaultClassifier(const RuleInput &ruleInput, const TaskContext &task)
    : m_ruleInput(ruleInput)
    , m_alignment(ruleInput.alignment)
    , m_task(task)
{
    constexpr double minExchangeError = 0.02;
    for (const AlignedValueId row : m_alignment.rows.ids()) {
        const TensorMetrics *metrics = ruleInput.measurements.measured(row);
        if (!metrics)
            continue;
        if (metrics->all.relativeError() > minExchangeError)
            m_differingRowsByBenchSquares.emplace(metrics->all.benchSquares, row);
        if (!m_embeddingRow
            && parseTensorName(m_alignment.bench->getName(m_alignment.pairs[m_alignment.rows[row].pair].bench))
                    .getModule()
                == "embed_tokens")
            m_embeddingRow = row;
    }
}

ConversionFault ConversionFaultClassifier::locate(AlignedValueId row) const
{
    const AlignedNode &pair = m_alignment.pairs[m_alignment.rows[row].pair];
    ConversionFault fault{.targetName = std::string(m_alignment.target->getName(pair.target)),
                          .benchName = std::string(m_alignment.bench->getName(pair.bench))};
    const std::optional<FusedParts> parts = openFusedParts(m_ruleInput, row);
    for (std::size_t index = 0; parts && index < parts->names.size(); ++index) {
        if (!parts->agrees(index, parts->blockCount)) {
            (parts->areOnTarget ? fault.targetName : fault.benchName) = parts->names[index];
            break;
        }
    }
    return fault;
}

std::optional<ConversionFault> ConversionFaultClassifier::classify(AlignedValueId row) const
{
    const AlignedValue &values = m_alignment.rows[row];
    if (!m_ruleInput.tensors || !hasElements(*m_alignment.target, values.target)
        || !hasElements(*m_alignment.bench, values.bench))
        return std::nullopt;
    OpenRow open{row, locate(row), m_ruleInput.measurements.measured(row),
                 openValue(*m_alignment.target, values.target, *m_ruleInput.tensors),
                 openValue(*m_alignment.bench, values.bench, *m_ruleInput.tensors)};
    open.tolerance = getConversionTolerance(open.target->dtype(), open.bench->dtype());
    if (!open.metrics)
        return findRearrangement(open);
    return findAffineFault(open)
        .or_else([&] { return findInterleavingFault(open); })
        .or_else([&] { return findRearrangement(open); })
        .or_else([&] { return findTyingFault(open); })
        .or_else([&] { return findExchangedTensor(open); });
}

std::optional<ConversionFault> ConversionFaultClassifier::findAffineFault(const OpenRow &row)
{
    const ProductSums &sums = row.metrics->all;
    const std::string &name = row.names.targetName;
    if (sums.targetSquares == 0)
        return row.makeFault(TranslatableMessage::tr("%1 is all zeros.").arg(name),
                             TranslatableMessage::tr("Check that the conversion writes this tensor."));
    constexpr double minAffineError = 1e-4; // Below it, the residuals are lost to cancellation.
    if (row.metrics->elementCount < 2 || sums.benchSquares == 0 || sums.relativeError() < minAffineError)
        return std::nullopt;
    // Each pattern must leave a residual that rounding explains, and that is small beside the error.
    const double roundoff
        = std::max({getTraits(row.target->dtype()).unitRoundoff, getTraits(row.bench->dtype()).unitRoundoff, 1e-3});
    const double maxResidual
        = std::min(sums.errorSquares / 100, 4 * roundoff * roundoff * std::max(sums.targetSquares, sums.benchSquares));
    const double factor = sums.products / sums.benchSquares;
    if (sums.targetSquares - factor * sums.products <= maxResidual) {
        return row.makeFault(
            TranslatableMessage::tr("%1 is the bench's tensor scaled by %2.").arg(name).arg(factor, 4),
            TranslatableMessage::tr(
                "Check whether the conversion folds a scale into this tensor, or sums shards that are replicas."));
    }
    const double offset = row.metrics->errorSum / static_cast<double>(row.metrics->elementCount);
    if (sums.errorSquares - offset * row.metrics->errorSum <= maxResidual) {
        return row.makeFault(
            TranslatableMessage::tr("%1 is the bench's tensor plus %2.").arg(name).arg(offset, 4),
            TranslatableMessage::tr("Check whether only one implementation stores its norm weights centred on zero."));
    }
    return std::nullopt;
}

std::optional<ConversionFault> ConversionFaultClassifier::findInterleavingFault(const OpenRow &row) const
{
    const std::optional<FusedParts> parts = openFusedParts(m_ruleInput, row.id);
    if (!parts || parts->names.size() > 3)
        return std::nullopt;
    for (const std::int64_t blockCount : pairing::listBlockCounts(parts->rowCounts)) {
        bool agrees = blockCount != parts->blockCount;
        for (std::size_t index = 0; agrees && index < parts->names.size(); ++index)
            agrees = parts->agrees(index, blockCount);
        if (!agrees)
            continue;
        const std::string &name = parts->areOnTarget ? row.names.benchName : row.names.targetName;
        return row.makeFault(
            blockCount == 1
                ? TranslatableMessage::tr("%1 concatenates its parts, and should interleave them by head group.")
                      .arg(name)
                : TranslatableMessage::tr("%1 interleaves its parts in %2 %{group|groups}; the expected number is %3.")
                      .arg(name)
                      .arg(blockCount)
                      .arg(parts->blockCount),
            TranslatableMessage::tr("Megatron's linear_qkv alternates query, key and value for each head group. "
                                    "qkv_proj and gate_up_proj concatenate their parts."));
    }
    return std::nullopt;
}

std::optional<ConversionFault> ConversionFaultClassifier::findRearrangement(const OpenRow &row) const
{
    const std::string &name = row.names.targetName;
    if (row.metrics
        && std::abs(row.metrics->all.targetSquares - row.metrics->all.benchSquares)
            > row.getSquaresTolerance() * row.metrics->all.benchSquares)
        return std::nullopt;
    // A difference in a few elements escapes the samples, which any pattern would then fit.
    if (row.metrics && measureSampleAgreement(*row.target, *row.bench, row.tolerance) == 1
        && row.metrics->all.relativeError() < 1e-3)
        return std::nullopt;
    if (isTransposed(*row.target, *row.bench, row.tolerance))
        return row.makeFault(TranslatableMessage::tr("%1 is transposed.").arg(name),
                             TranslatableMessage::tr("Check whether both sides store this weight as [out, in]."));
    const std::optional<Permutation> permutation
        = row.metrics ? findPermutation(*row.target, *row.bench, row.tolerance, m_task) : std::nullopt;
    if (!permutation)
        return std::nullopt;

    const TensorName parsed = parseTensorName(name);
    const bool isStacked = parsed.hasWord("experts") && row.target->shape().dimensions.size() == 3;
    const bool isGateUp
        = parsed.getModule() == "gate_up_proj" || parseTensorName(row.names.benchName).getModule() == "gate_up_proj";
    const std::int64_t blockSize = permutation->computeBlockSize();
    const TranslatableMessage shardAdvice
        = TranslatableMessage::tr("Check the order in which the conversion splits and joins this axis.");
    if (isStacked && permutation->axis == 0)
        return row.makeFault(TranslatableMessage::tr("The experts of %1 are permuted.").arg(name), shardAdvice);
    if (isGateUp && permutation->swapsHalves())
        return row.makeFault(TranslatableMessage::tr("The gate and up halves of %1 are swapped.").arg(name),
                             TranslatableMessage::tr("The gate projection precedes the up projection."));
    if (const std::optional<std::int64_t> headSize = permutation->findRotaryHeadSize()) {
        return row.makeFault(
            TranslatableMessage::tr(
                "%1 is permuted between the interleaved and the half-split rotary layout, with a head size of %2.")
                .arg(name)
                .arg(*headSize),
            TranslatableMessage::tr(
                "This is correct only if the two implementations apply the rotary embedding in those two layouts."));
    }
    if (parsed.hasWord("self_attn") && blockSize > 1)
        return row.makeFault(TranslatableMessage::tr("The heads of %1 are permuted, in blocks of %2 along axis %3.")
                                 .arg(name)
                                 .arg(blockSize)
                                 .arg(permutation->axis),
                             shardAdvice);
    return row.makeFault(TranslatableMessage::tr("%1 is permuted in blocks of %2 along axis %3.")
                             .arg(name)
                             .arg(blockSize)
                             .arg(permutation->axis),
                         shardAdvice);
}

std::optional<ConversionFault> ConversionFaultClassifier::findTyingFault(const OpenRow &row) const
{
    if (!m_embeddingRow || row.id == m_embeddingRow || parseTensorName(row.names.targetName).getModule() != "lm_head")
        return std::nullopt;
    const auto isTied = [&](const Dump &dump, ValueId embedding, const TensorReader &head) {
        const auto tensor = openValue(dump, embedding, *m_ruleInput.tensors);
        return tensor->shape().elementCount == head.shape().elementCount
            && measureSampleAgreement(head, *tensor, {}) == 1;
    };
    const bool isTiedOnTarget = isTied(*m_alignment.target, m_alignment.rows[m_embeddingRow].target, *row.target);
    if (isTiedOnTarget == isTied(*m_alignment.bench, m_alignment.rows[m_embeddingRow].bench, *row.bench))
        return std::nullopt;
    return row.makeFault(
        (isTiedOnTarget
             ? TranslatableMessage::tr("%1 is tied to the embedding on the target, and untied on the bench.")
             : TranslatableMessage::tr("%1 is untied on the target, and tied to the embedding on the bench."))
            .arg(row.names.targetName),
        TranslatableMessage::tr("Check tie_word_embeddings, or --untie-embeddings-and-output-weights."),
        FindingKind::ParameterSharing);
}

std::optional<ConversionFault> ConversionFaultClassifier::findExchangedTensor(const OpenRow &row) const
{
    constexpr std::size_t maxCandidateCount = 256;
    const double squares = row.metrics->all.targetSquares;
    std::size_t candidateCount = 0;
    for (auto candidate = m_differingRowsByBenchSquares.lower_bound(squares * (1 - row.getSquaresTolerance()));
         candidate != m_differingRowsByBenchSquares.end()
         && candidate->first <= squares * (1 + row.getSquaresTolerance()) && candidateCount++ < maxCandidateCount;
         ++candidate) {
        m_task.throwIfCancelled();
        const AlignedValue &other = m_alignment.rows[candidate->second];
        if (candidate->second == row.id
            || m_alignment.bench->getShape(other.bench).elementCount != row.metrics->elementCount
            || measureSampleAgreement(*row.target, *openValue(*m_alignment.bench, other.bench, *m_ruleInput.tensors),
                                      row.tolerance)
                < 1)
            continue;
        return row.makeFault(
            TranslatableMessage::tr("%1 holds the elements of the bench's %2.")
                .arg(row.names.targetName)
                .arg(m_alignment.bench->getName(m_alignment.pairs[other.pair].bench)),
            TranslatableMessage::tr("Check how the conversion maps names, layer numbers and expert numbers."));
    }
    return std::nullopt;
}

} // namespace driftscope
