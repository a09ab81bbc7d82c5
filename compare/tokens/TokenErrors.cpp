// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/tokens/TokenErrors.h"

#include "base/Parallel.h"
#include "compare/metrics/MaskFill.h"
#include "compare/metrics/ValueReader.h"
#include "compare/operators/OperatorRegistry.h"
#include "compare/tokens/RepeatedPasses.h"
#include "compare/tokens/TokenSelection.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace driftscope {
namespace {

using namespace batching;

constexpr std::size_t maxTokenErrorCellCount = std::size_t{1} << 25;

/// The output of one layer in one segment.
struct LayerOutput
{
    std::size_t layer = 0;
    AlignedValueId row;
    const Segment *segment = nullptr;
};

/// The length of @p path up to the end of its first numeric component; 0 if it has none.
std::size_t findBlockPathLength(std::string_view path)
{
    // A leading number is the chunk of a virtual pipeline, unless it is the whole path.
    for (std::size_t start = 0; start < path.size();) {
        const std::size_t end = std::min(path.find('.', start), path.size());
        const bool isNumber = path.substr(start, end - start).find_first_not_of("0123456789") == std::string_view::npos;
        if (isNumber && (start > 0 || end == path.size()))
            return end;
        start = end + 1;
    }
    return 0;
}

bool isLayer(const Dump &dump, NodeId id, LayerDetail detail, bool hasModules)
{
    const Node &node = dump.nodes[id];
    if (node.direction != Direction::Forward || node.isRecomputed)
        return false;
    if (!hasModules) {
        const OperatorClass category = resolveOperator(dump, id).getCategory();
        return category == OperatorClass::Lookup || category == OperatorClass::Attention
            || category == OperatorClass::Contraction;
    }
    if (node.kind != NodeKind::Module || detail == LayerDetail::Modules)
        return node.kind == NodeKind::Module;
    const std::string_view path = dump.strings[node.path];
    if (const std::size_t length = findBlockPathLength(path); length > 0)
        return length == path.size();
    return std::ranges::none_of(dump.tree.children(id),
                                [&](NodeId child) { return dump.nodes[child].kind == NodeKind::Module; });
}

/// Whether @p value is a Gather without a token stride, which reorders heads. The recorded tensors do not correspond.
bool hasReorderedHeads(const Dump &dump, ValueId value)
{
    const DerivationId id = dump.values[value].derivation;
    return id && dump.derivations[id].operation == Derivation::Operation::Gather
        && dump.derivations[id].strides.size() == 2 && dump.derivations[id].strides.back() == 0;
}

AlignedValueId findFirstResult(const Alignment &alignment, AlignedNodeId pair)
{
    for (const AlignedValueId row : alignment.pairs[pair].rows) {
        const AlignedValue &values = alignment.rows[row];
        if (hasElements(*alignment.target, values.target) && hasElements(*alignment.bench, values.bench)
            && values.tokenScope != TokenScope::Incomparable && isProduced(alignment.getPrimaryValue(row).role)
            && isInexact(alignment.getPrimaryValue(row).dtype) && !hasReorderedHeads(*alignment.target, values.target)
            && !hasReorderedHeads(*alignment.bench, values.bench))
            return row;
    }
    return {};
}

/// Appends the name of each new layer to @p layers.
std::vector<LayerOutput> listLayerOutputs(const Alignment &alignment, const SegmentIndex &index, LayerDetail detail,
                                          std::vector<std::string> &layers)
{
    const Dump &dump = *alignment.target;
    const bool hasModules = std::ranges::any_of(
        dump.nodes, [](const Node &node) { return node.kind == NodeKind::Module && !node.values.empty(); });
    std::map<std::pair<std::string_view, int>, std::size_t> layerIndices;
    std::map<std::pair<const Segment *, std::string_view>, int> callCounts;
    std::vector<LayerOutput> outputs;
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        const Segment *segment = index.findSegment(alignment, pair);
        const NodeId id = alignment.pairs[pair].target;
        const AlignedValueId row
            = segment && isLayer(dump, id, detail, hasModules) ? findFirstResult(alignment, pair) : AlignedValueId();
        if (!row)
            continue;
        const std::string_view name
            = dump.strings[dump.nodes[id].path ? dump.nodes[id].path : dump.nodes[id].operation];
        const int callIndex = callCounts[{segment, name}]++;
        const auto [entry, isNew] = layerIndices.try_emplace({name, callIndex}, layers.size());
        if (isNew)
            layers.push_back(std::string(name) + (hasModules && callIndex == 0 ? "" : " " + std::to_string(callIndex)));
        outputs.push_back({entry->second, row, segment});
    }
    return outputs;
}

ValueId findUngatheredValue(const Dump &dump, ValueId value)
{
    const DerivationId id = dump.values[value].derivation;
    return id && dump.derivations[id].operation == Derivation::Operation::Gather ? dump.derivations[id].parts.front()
                                                                                 : value;
}

void accumulateElements(std::span<const double> target, std::span<const double> bench, ProductSums &sums)
{
    for (std::size_t index = 0; index < target.size(); ++index) {
        const double targetElement = target[index];
        const double benchElement = bench[index];
        if (std::isfinite(targetElement) && std::isfinite(benchElement)) {
            sums.targetSquares += targetElement * targetElement;
            sums.benchSquares += benchElement * benchElement;
            sums.errorSquares += (targetElement - benchElement) * (targetElement - benchElement);
        } else if (targetElement != benchElement && !(std::isnan(targetElement) && std::isnan(benchElement))
                   && !(isMaskFill(targetElement) && isMaskFill(benchElement))) {
            sums.errorSquares = HUGE_VAL;
        }
    }
}

void measureTokens(const Alignment &alignment, const TokenSelector &selector, const LayerOutput &output,
                   std::span<TokenErrorCell> cells, const TaskContext &task)
{
    constexpr std::int64_t bufferLength = 1 << 15;
    const std::optional<TokenSelection> selection
        = selector.selectTokens(*output.segment,
                                {findUngatheredValue(*alignment.target, alignment.rows[output.row].target),
                                 findUngatheredValue(*alignment.bench, alignment.rows[output.row].bench)});
    if (!selection || selection->readsContext())
        return;
    const std::vector<std::size_t> tokens = selection->listTokens(*output.segment);
    const std::int64_t width = selection->gathers[TargetSide].runs.back();
    const std::unique_ptr<TensorReader> target = selector.openSelection(*selection, TargetSide);
    const std::unique_ptr<TensorReader> bench = selector.openSelection(*selection, BenchSide);
    std::vector<ProductSums> sums(tokens.size());
    std::vector<double> targetElements;
    std::vector<double> benchElements;
    for (std::int64_t first = 0; first < target->shape().elementCount; first += bufferLength) {
        task.throwIfCancelled();
        const std::int64_t count = std::min(bufferLength, target->shape().elementCount - first);
        targetElements.resize(static_cast<std::size_t>(count));
        benchElements.resize(targetElements.size());
        readAsDoubles(*target, first, targetElements);
        readAsDoubles(*bench, first, benchElements);
        for (std::int64_t offset = 0; offset < count;) {
            const std::int64_t length = std::min(count - offset, width - (first + offset) % width);
            accumulateElements({targetElements.data() + offset, static_cast<std::size_t>(length)},
                               {benchElements.data() + offset, static_cast<std::size_t>(length)},
                               sums[static_cast<std::size_t>((first + offset) / width) % tokens.size()]);
            offset += length;
        }
    }
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        const double error = std::isinf(sums[index].errorSquares) ? HUGE_VAL : sums[index].relativeError();
        cells[tokens[index]] = {static_cast<float>(error), output.row};
    }
}

/// Removes the layers whose outputs have no token axis.
void removeEmptyLayers(TokenErrorMap &map)
{
    TokenErrorMap kept;
    for (std::size_t layer = 0; layer < map.layers.size(); ++layer) {
        const auto cells = std::span(map.cells).subspan(layer * map.tokens.size(), map.tokens.size());
        if (std::ranges::none_of(cells, [](const TokenErrorCell &cell) { return bool(cell.row); }))
            continue;
        kept.layers.push_back(std::move(map.layers[layer]));
        kept.cells.insert(kept.cells.end(), cells.begin(), cells.end());
    }
    map.layers = std::move(kept.layers);
    map.cells = std::move(kept.cells);
}

} // namespace

TokenErrorMap computeTokenErrors(const Alignment &alignment, const TensorSource &tensors, LayerDetail detail,
                                 const TaskContext &task)
{
    if (alignment.mode() != DumpMode::Tensor)
        return {};
    const PerSide<DumpPtr> imported = {restoreImportedDump(alignment.target), restoreImportedDump(alignment.bench)};
    const PerSide<const Dump *> dumps = {imported[TargetSide].get(), imported[BenchSide].get()};
    PerSide<std::vector<TokenPass>> passes = describeTokenPasses(
        dumps, *(alignment.tokens ? findRunPasses(*dumps[TargetSide], dumps[BenchSide]) : findRunPasses(alignment)));
    for (const Side side : bothSides) {
        if (passes[side].empty() || !hasTokenIds(*dumps[side], passes[side]))
            return {};
    }
    const SegmentPlan plan = planFromTokenIds(dumps, std::move(passes), tensors, task);
    TokenErrorMap map;
    map.tokens = alignment.tokens && alignment.tokens->tokens.size() == plan.tokens.size() ? alignment.tokens->tokens
                                                                                           : plan.tokens;
    const std::vector<LayerOutput> outputs = listLayerOutputs(alignment, SegmentIndex(dumps, plan), detail, map.layers);
    if (map.layers.size() * map.tokens.size() > maxTokenErrorCellCount) {
        throw Error({},
                    TranslatableMessage::tr("The map of %1 layers and %2 tokens exceeds the limit of %3 cells.")
                        .arg(map.layers.size())
                        .arg(map.tokens.size())
                        .arg(maxTokenErrorCellCount));
    }
    map.cells.resize(map.layers.size() * map.tokens.size());
    const TokenSelector selector({alignment.target.get(), alignment.bench.get()}, plan, tensors, task);
    parallelFor(outputs.size(), [&](std::size_t index) {
        task.report(Stage::Measure, index, outputs.size());
        const LayerOutput &output = outputs[index];
        measureTokens(alignment, selector, output,
                      std::span(map.cells).subspan(output.layer * map.tokens.size(), map.tokens.size()), task);
    });
    removeEmptyLayers(map);
    return map;
}

} // namespace driftscope
