// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/merge/RankAttribution.h"

#include "compare/distributed/CausalGraph.h"
#include "compare/distributed/Fingerprints.h"
#include "compare/metrics/ValueReader.h"
#include "model/NumberPhrases.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace driftscope {
namespace {

/// A shard counts as wrong if it has at least this share of the worst shard's error.
constexpr double wrongShare = 0.2;
/// The cosine between a sum's error and one of its terms above which that term is taken to be scaled or lost.
constexpr double tellingCosine = 0.5;
/// Threshold rule sets can give thousands of findings, and each look at a tensor reads all of it.
constexpr std::size_t maxTensorLooks = 16;

struct ShardVerdict
{
    enum class Basis : std::uint8_t { Elements, Range, Guess, None };

    Basis basis = Basis::None;
    std::vector<double> suspicion; ///< By part.
};

bool isMergedValue(const Dump &dump, ValueId value)
{
    if (!value || !dump.values[value].derivation)
        return false;
    const std::vector<ValueId> &parts = dump.derivations[dump.values[value].derivation].parts;
    return dump.values[parts.front()].source != dump.values[parts.back()].source;
}

/// Calls @p visit with each stretch of target minus bench and the position at which it starts.
template<typename Visit>
void forEachDifference(const RuleInput &ruleInput, const AlignedValue &row, const TaskContext &task, const Visit &visit)
{
    constexpr std::int64_t stretch = 1 << 15;
    const auto target = openValue(*ruleInput.alignment.target, row.target, *ruleInput.tensors);
    const auto bench = openValue(*ruleInput.alignment.bench, row.bench, *ruleInput.tensors);
    const std::int64_t total = std::min(target->shape().elementCount, bench->shape().elementCount);
    std::vector<double> ours;
    std::vector<double> theirs;
    for (std::int64_t first = 0; first < total; first += stretch) {
        task.throwIfCancelled();
        ours.resize(static_cast<std::size_t>(std::min(stretch, total - first)));
        theirs.resize(ours.size());
        readAsDoubles(*target, first, ours);
        readAsDoubles(*bench, first, theirs);
        std::ranges::transform(ours, theirs, ours.begin(), [](double own, double other) {
            const bool isSame = own == other || (std::isnan(own) && std::isnan(other));
            return isSame ? 0 : std::fmin(own - other, 1e100); // A lone NaN outweighs everything.
        });
        visit(first, ours);
    }
}

ShardVerdict measureShards(const RuleInput &ruleInput, const AlignedValue &row, const Derivation &derivation,
                           const TaskContext &task)
{
    const Dump &dump = *ruleInput.alignment.target;
    std::vector<std::int64_t> ends; // Of each shard's band within one period of the whole.
    for (const ValueId part : derivation.parts) {
        const auto inner = std::span(dump.getShape(part).dimensions).subspan(static_cast<std::size_t>(derivation.axis));
        ends.push_back((ends.empty() ? 0 : ends.back()) + makeShape(inner).elementCount / derivation.blocks);
    }
    ShardVerdict verdict{ShardVerdict::Basis::Elements, std::vector<double>(ends.size())};
    forEachDifference(ruleInput, row, task, [&](std::int64_t position, const std::vector<double> &differences) {
        for (const double difference : differences) {
            const bool isReversed = derivation.isMirrored && position / ends.back() % 2 == 1;
            const std::int64_t column = position++ % ends.back();
            const auto shard
                = std::ranges::upper_bound(ends, isReversed ? ends.back() - 1 - column : column) - ends.begin();
            verdict.suspicion[static_cast<std::size_t>(shard)] += std::fmin(difference * difference, 1e200);
        }
    });
    for (double &squares : verdict.suspicion)
        squares = std::sqrt(squares);
    return verdict;
}

/// The bench has no terms to compare with, but a term that is scaled or lost leaves its own shape in the error.
ShardVerdict measureTerms(const RuleInput &ruleInput, const AlignedValue &row, const Derivation &derivation,
                          const TaskContext &task)
{
    std::vector<std::unique_ptr<TensorReader>> terms;
    terms.reserve(derivation.parts.size());
    for (const ValueId part : derivation.parts)
        terms.push_back(openValue(*ruleInput.alignment.target, part, *ruleInput.tensors));
    std::vector<ProductSums> sums(terms.size());
    forEachDifference(ruleInput, row, task, [&](std::int64_t first, const std::vector<double> &differences) {
        std::vector<double> term(differences.size());
        for (std::size_t shard = 0; shard < terms.size(); ++shard) {
            readAsDoubles(*terms[shard], first, term);
            for (std::size_t index = 0; index < term.size(); ++index) {
                sums[shard].targetSquares += term[index] * term[index];
                sums[shard].benchSquares += differences[index] * differences[index];
                sums[shard].products += term[index] * differences[index];
            }
        }
    });
    ShardVerdict verdict{ShardVerdict::Basis::None, {}};
    for (const ProductSums &sum : sums) {
        verdict.suspicion.push_back(std::abs(sum.cosine()) > tellingCosine ? std::abs(sum.cosine()) : 0);
        verdict.basis = verdict.suspicion.back() > 0 ? ShardVerdict::Basis::Guess : verdict.basis;
    }
    return verdict;
}

ShardVerdict evaluateByStatistics(const Alignment &alignment, const AlignedValue &row, const Derivation &derivation)
{
    const Fingerprint whole = computeFingerprint(*alignment.target, row.target);
    const Fingerprint expected = computeFingerprint(*alignment.bench, row.bench);
    const bool isSum = derivation.operation == Derivation::Operation::Sum;
    const double tolerance = wrongShare * distanceBetween(whole, expected);
    ShardVerdict nonFinite{ShardVerdict::Basis::Range, {}};
    ShardVerdict outside{ShardVerdict::Basis::Range, {}};
    ShardVerdict guess{expected ? ShardVerdict::Basis::Guess : ShardVerdict::Basis::None, {}};
    for (const ValueId part : derivation.parts) {
        const Fingerprint own = computeFingerprint(*alignment.target, part);
        nonFinite.suspicion.push_back(own && !std::isfinite(own.max + own.min) && !(own.min == expected.min) ? 1 : 0);
        const double excess = std::fmax(own.max - expected.max, expected.min - own.min);
        outside.suspicion.push_back(!isSum && excess > tolerance ? excess : 0);
        // A shard that still holds one of the bench's extremes is probably right. Of the others, suspect the one whose
        // size is off the way that the whole's is.
        const double nearest = std::fmin(std::abs(own.max - expected.max), std::abs(own.min - expected.min));
        const bool holdsExtreme = !isSum && nearest < tolerance / 20;
        const double ratio = own.rootMeanSquare / whole.rootMeanSquare;
        const double offness = whole.rootMeanSquare > expected.rootMeanSquare ? ratio : 1 / ratio;
        guess.suspicion.push_back(std::fmin(std::fmax(offness, 0), 1e6) / (holdsExtreme ? 100 : 1));
    }
    for (const ShardVerdict *verdict : {&nonFinite, &outside}) {
        if (std::ranges::max(verdict->suspicion) > 0)
            return *verdict;
    }
    return guess;
}

void placeOnSource(const Dump &dump, Finding &finding, NodeId node, std::uint16_t source)
{
    finding.rank = dump.sources[source].rank;
    for (const ShardName &own : dump.shardNames) {
        if (own.node == node && own.source == source)
            finding.node = dump.strings[own.name];
    }
}

void blameShard(const Dump &dump, Finding &finding, const Derivation &derivation, const ShardVerdict &verdict)
{
    const bool isSure = verdict.basis <= ShardVerdict::Basis::Range;
    const auto worst = std::ranges::max_element(verdict.suspicion);
    std::vector<int> all;
    std::vector<int> wrong;
    std::optional<ValueId> blamed;
    for (std::size_t shard = 0; shard < derivation.parts.size(); ++shard) {
        all.push_back(dump.sources[dump.values[derivation.parts[shard]].source].rank.value_or(0));
        if (verdict.basis != ShardVerdict::Basis::None
            && verdict.suspicion[shard] >= *worst * (isSure ? wrongShare : 1)) {
            wrong.push_back(all.back());
            blamed = blamed.value_or(derivation.parts[shard]);
        }
    }
    if (blamed)
        placeOnSource(dump, finding, dump.values[*blamed].node, dump.values[*blamed].source);
    finding.isLowConfidence |= !isSure;
    TranslatableMessage sentence = TranslatableMessage::tr(
        "The tensor is sharded over ranks %1, and the dumps do not show which shard is wrong.");
    if (verdict.basis == ShardVerdict::Basis::Elements)
        sentence = TranslatableMessage::tr("The tensor is sharded over ranks %1. Its wrong elements are on %2.");
    else if (verdict.basis == ShardVerdict::Basis::Range)
        sentence = TranslatableMessage::tr(
            "The tensor is sharded over ranks %1. Values outside the bench's range are on %2.");
    else if (verdict.basis == ShardVerdict::Basis::Guess)
        sentence = TranslatableMessage::tr(
            "The tensor is sharded over ranks %1. The most likely source is on %2, with low confidence.");
    finding.evidence.push_back(std::move(sentence).arg(listNumbers(all)).arg(describeRanks(wrong)));
}

/// The row that shows a finding, or else the worst of its node's results.
AlignedValueId tellingRow(const Alignment &alignment, const Evaluation &evaluation, const Finding &finding)
{
    AlignedValueId best = finding.row;
    for (const AlignedValueId row : finding.row ? IdRange<AlignedValueId>() : alignment.pairs[finding.pair].rows) {
        if (evaluation.rows[row].status == Status::Origin
            && (!best || evaluation.rows[row].error > evaluation.rows[best].error))
            best = row;
    }
    return best;
}

void noteEstimates(const Alignment &alignment, Evaluation &evaluation)
{
    std::map<NoteId, NoteId> extended;
    for (const AlignedValueId id : alignment.rows.ids()) {
        if (!isMergedValue(*alignment.target, alignment.rows[id].target)
            && !isMergedValue(*alignment.bench, alignment.rows[id].bench))
            continue;
        NoteId &note = extended[evaluation.rows[id].note];
        if (!note) {
            note = evaluation.notes.add(
                {Status::Identical, TranslatableMessage::tr("Merged from several ranks: the statistics are estimates."),
                 evaluation.rows[id].note});
        }
        evaluation.rows[id].note = note;
    }
}

} // namespace

void attributeToRanks(const RuleInput &ruleInput, Evaluation &evaluation, const TaskContext &task)
{
    const Alignment &alignment = ruleInput.alignment;
    const Dump &dump = *alignment.target;
    if (dump.sources.size() < 2 && alignment.bench->sources.size() < 2)
        return;
    noteEstimates(alignment, evaluation);
    std::size_t looks = 0;
    for (Finding &finding : evaluation.findings) {
        const AlignedValueId id = finding.pair ? tellingRow(alignment, evaluation, finding) : AlignedValueId();
        if (!id || !alignment.rows[id].target)
            continue;
        const AlignedValue &row = alignment.rows[id];
        const Value &value = dump.values[row.target];
        if (!isMergedValue(dump, row.target)) {
            placeOnSource(dump, finding, value.node, value.source);
            continue;
        }
        const Derivation &derivation = dump.derivations[value.derivation];
        ShardVerdict verdict = evaluateByStatistics(alignment, row, derivation);
        if (ruleInput.tensors && ruleInput.measurements.measured(id) && looks++ < maxTensorLooks) {
            try {
                if (derivation.operation == Derivation::Operation::Concatenate)
                    verdict = measureShards(ruleInput, row, derivation, task);
                else if (verdict.basis != ShardVerdict::Basis::Range)
                    verdict = measureTerms(ruleInput, row, derivation, task);
            } catch (const Error &error) {
                evaluation.diagnostics.push_back(
                    {Severity::Warning, error.diagnostic().file, error.diagnostic().message});
            }
        }
        blameShard(dump, finding, derivation, verdict);
    }
}

} // namespace driftscope
