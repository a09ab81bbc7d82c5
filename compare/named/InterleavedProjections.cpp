// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/InterleavedProjections.h"

#include "compare/metrics/DerivedTensors.h"
#include "compare/metrics/ValueReader.h"
#include "compare/named/checkpoints/FusedWeights.h"
#include "compare/named/checkpoints/TensorSamples.h"
#include "model/Derive.h"
#include "model/Names.h"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <ranges>
#include <vector>

namespace driftscope {
namespace {

/// A value of a fused qkv projection, and the concatenation of its parts in the other dump.
struct JoinedProjection
{
    ValueId whole;
    ValueId joined;
};

/// By the lengths of the parts along the joined axis. A framework has one layout for all layers, and for their weights,
/// outputs and gradients.
using ProjectionGroups = std::map<std::vector<std::int64_t>, std::vector<JoinedProjection>>;

ProjectionGroups findJoinedProjections(const Alignment &alignment, bool isTargetFused)
{
    const Dump &wholeDump = isTargetFused ? *alignment.target : *alignment.bench;
    const Dump &partDump = isTargetFused ? *alignment.bench : *alignment.target;
    ProjectionGroups groups;
    if (partDump.derivations.empty())
        return groups;
    for (const AlignedValue &row : alignment.rows) {
        if (!row.isPaired() || alignment.pairs[row.pair].reason != PairReason::Fused)
            continue;
        const ValueId whole = findViewedValue(wholeDump, isTargetFused ? row.target : row.bench);
        const ValueId joined = findViewedValue(partDump, isTargetFused ? row.bench : row.target);
        if (!partDump.values[joined].derivation)
            continue;
        const Derivation &derivation = partDump.derivations[partDump.values[joined].derivation];
        // The shards of one value belong to one node.
        if (derivation.operation != Derivation::Operation::Concatenate || derivation.parts.size() != 3
            || partDump.values[derivation.parts[0]].node == partDump.values[derivation.parts[1]].node)
            continue;
        std::vector<std::int64_t> lengths;
        lengths.reserve(derivation.parts.size());
        for (const ValueId part : derivation.parts)
            lengths.push_back(partDump.getShape(part).dimensions.at(derivation.axis));
        groups[std::move(lengths)].push_back({whole, joined});
    }
    return groups;
}

/// For each of @p blockCounts, the share of sampled elements that agree. Throws Error.
std::vector<double> measureLayoutAgreements(const Dump &wholeDump, const Dump &partDump, JoinedProjection projection,
                                            const std::vector<std::int64_t> &blockCounts, const TensorSource &tensors)
{
    constexpr ConversionTolerance tolerance{.relative = 0.05};
    const Derivation &derivation = partDump.derivations[partDump.values[projection.joined].derivation];
    const std::unique_ptr<TensorReader> whole = openValue(wholeDump, projection.whole, tensors);
    std::vector<double> agreements;
    for (const std::int64_t blockCount : blockCounts) {
        TensorReaders parts;
        for (const ValueId part : derivation.parts)
            parts.push_back(openValue(partDump, part, tensors));
        const std::unique_ptr<TensorReader> joined = concatenateTensors(std::move(parts), derivation.axis, blockCount);
        const bool hasSameSize = whole->shape().elementCount == joined->shape().elementCount;
        agreements.push_back(hasSameSize ? measureSampleAgreement(*whole, *joined, tolerance) : 0);
    }
    return agreements;
}

/// The number of head groups with which the first projections of @p group agree best; 1 for whole blocks.
std::int64_t findHeadGroupCount(const Dump &wholeDump, const Dump &partDump, const ProjectionGroups::value_type &group,
                                const TensorSource &tensors)
{
    constexpr std::size_t maxSampledValueCount = 6;
    // Unrelated elements agree by chance in about 2% of the samples.
    constexpr double minAgreementGain = 0.3;
    const auto &[lengths, projections] = group;
    // A `qkv_proj` is read as whole blocks, so that any other layout is a fault.
    if (std::ranges::any_of(projections, [&](JoinedProjection projection) {
            return wholeDump.getName(wholeDump.values[projection.whole].node).contains("qkv_proj");
        }))
        return 1;
    const auto canBeSampled = [&](JoinedProjection projection) {
        return hasElements(wholeDump, projection.whole) && hasElements(partDump, projection.joined);
    };
    const std::vector<std::int64_t> blockCounts = pairing::listBlockCounts(lengths);
    std::vector<double> totals(blockCounts.size());
    for (const JoinedProjection projection :
         projections | std::views::filter(canBeSampled) | std::views::take(maxSampledValueCount)) {
        try {
            const std::vector<double> agreements
                = measureLayoutAgreements(wholeDump, partDump, projection, blockCounts, tensors);
            std::ranges::transform(totals, agreements, totals.begin(), std::plus());
            if (agreements.front() == 1 && agreements.back() < 1)
                break;
        } catch (const Error &) {
            continue; // Its row reports the file.
        }
    }
    const auto best = std::ranges::max_element(totals);
    return *best > totals.front() + minAgreementGain ? blockCounts[best - totals.begin()] : 1;
}

} // namespace

Diagnostic describeInterleaving(const Dump &dump, ValueId value, std::int64_t groupCount)
{
    return {Severity::Info,
            {},
            TranslatableMessage::tr("Queries, keys and values are interleaved in %2 head groups in %1, so the other "
                                    "run's were compared in that order.")
                .arg(describeNode(dump, dump.values[value].node))
                .arg(groupCount)};
}

void interleaveFusedProjections(Alignment &alignment, const TensorSource &tensors, const TaskContext &task)
{
    for (const bool isTargetFused : {true, false}) {
        const Dump &wholeDump = isTargetFused ? *alignment.target : *alignment.bench;
        DumpPtr &partDump = isTargetFused ? alignment.bench : alignment.target;
        std::shared_ptr<Dump> copy;
        for (const auto &group : findJoinedProjections(alignment, isTargetFused)) {
            task.throwIfCancelled();
            const std::int64_t groupCount = findHeadGroupCount(wholeDump, *partDump, group, tensors);
            if (groupCount == 1)
                continue;
            if (!copy)
                partDump = copy = std::make_shared<Dump>(*partDump);
            for (const JoinedProjection projection : group.second)
                copy->derivations[copy->values[projection.joined].derivation].blocks = groupCount;
            alignment.diagnostics.push_back(describeInterleaving(wholeDump, group.second.front().whole, groupCount));
        }
    }
}

} // namespace driftscope
