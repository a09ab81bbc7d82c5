// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/tokens/RotatedValues.h"

#include "compare/metrics/RowDifference.h"
#include "compare/operators/OperatorRegistry.h"
#include "compare/tokens/TokenPasses.h"

#include <cmath>
#include <optional>
#include <set>
#include <utility>

namespace driftscope::batching {
namespace {

/// Max and Min survive the casts, views and repeated heads that a dump omits.
using Extremes = std::pair<double, double>;

std::optional<Extremes> getExtremes(const Value &value)
{
    const double max = value.statistic(Statistic::Max).value_or(NAN);
    const double min = value.statistic(Statistic::Min).value_or(NAN);
    return value.isTensor() && max > min ? std::optional(Extremes(max, min)) : std::nullopt;
}

/// Whether the first two values of @p node are the queries and keys of an attention, fused or as a matrix product.
bool readsQueriesAndKeys(const Dump &dump, const Node &node, OperatorClass category)
{
    const auto isOperand = [&](ValueId value) {
        return dump.values[value].role == ValueRole::Input && dump.values[value].isTensor()
            && dump.getShape(value).dimensions.size() >= 3;
    };
    return (category == OperatorClass::Attention || category == OperatorClass::Contraction) && !node.forward
        && node.values.count >= 2 && isOperand(node.values[0]) && isOperand(node.values[1]);
}

Table<ValueId, bool> findRotatedValues(const Dump &dump)
{
    std::set<Extremes> rotatedExtremes;
    for (const Value &value : dump.values) {
        if (const std::optional<Extremes> extremes = getExtremes(value); extremes && isPositionArgument(dump, value))
            rotatedExtremes.insert(*extremes);
    }
    const NodeOperators operators(dump);
    Table<ValueId, bool> isRotated(dump.values.size());
    Table<NodeId, bool> readsRotated(dump.nodes.size());
    // A partial rotary embedding concatenates rotated and other channels, which changes Max and Min. A dump may omit
    // that call, so the next queries and keys after a rotated result with a head axis count as rotated.
    bool hasPendingRotation = false;
    for (const NodeId id : dump.nodes.ids()) {
        const Node &node = dump.nodes[id];
        const OperatorClass category = operators[id].getCategory();
        if (category == OperatorClass::Lookup)
            continue;
        const bool consumesRotation = hasPendingRotation && readsQueriesAndKeys(dump, node, category);
        hasPendingRotation = hasPendingRotation && !consumesRotation;
        int rotatedInputCount = 0;
        for (const ValueId value : node.values) {
            const std::optional<Extremes> extremes = getExtremes(dump.values[value]);
            isRotated[value] = isPositionArgument(dump, dump.values[value])
                || (extremes && rotatedExtremes.contains(*extremes)) || (consumesRotation && value <= node.values[1]);
            rotatedInputCount += isRotated[value] && !isProduced(dump.values[value].role) ? 1 : 0;
        }
        readsRotated[id] = rotatedInputCount > 0 && dump.tree.children(id).empty();
        const bool cancelsRotation
            = category == OperatorClass::Attention || (category == OperatorClass::Contraction && rotatedInputCount > 1);
        const bool rotatesOutputs
            = node.forward ? bool(readsRotated[node.forward]) : readsRotated[id] && !cancelsRotation;
        for (const ValueId value : rotatesOutputs ? node.values : IdRange<ValueId>()) {
            const std::optional<Extremes> extremes = getExtremes(dump.values[value]);
            if (!isProduced(dump.values[value].role) && !node.forward)
                continue;
            isRotated[value] = true;
            // Masks are built from positions too, and a shift does not change them.
            if (extremes && !node.forward && isInexact(dump.values[value].dtype)
                && !holdsMaskFill(dump.values[value])) {
                rotatedExtremes.insert(*extremes);
                hasPendingRotation = hasPendingRotation || dump.getShape(value).dimensions.size() == 4;
            }
        }
    }
    return isRotated;
}

bool isRotatedValue(const Dump &dump, const Table<ValueId, bool> &isRotated, ValueId value)
{
    while (value && !isRotated[value] && dump.values[value].derivation)
        value = dump.derivations[dump.values[value].derivation].parts.front();
    return value && isRotated[value];
}

} // namespace

Table<AlignedValueId, bool> findRotatedRows(const Alignment &alignment)
{
    const Table<ValueId, bool> target = findRotatedValues(*alignment.target);
    const Table<ValueId, bool> bench = findRotatedValues(*alignment.bench);
    Table<AlignedValueId, bool> isRotated(alignment.rows.size());
    for (const AlignedValueId row : alignment.rows.ids()) {
        isRotated[row] = isRotatedValue(*alignment.target, target, alignment.rows[row].target)
            || isRotatedValue(*alignment.bench, bench, alignment.rows[row].bench);
    }
    return isRotated;
}

} // namespace driftscope::batching
