// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Descriptions.h"

#include "compare/operators/BoundArguments.h"
#include "model/Names.h"
#include "model/NumberPhrases.h"
#include "model/Outcome.h"

#include <cmath>
#include <optional>
#include <string>

namespace driftscope {

TranslatableMessage describeValue(const Dump &dump, ValueId value)
{
    if (!value)
        return TranslatableMessage::tr("not given");
    const Value &leaf = dump.values[value];
    if (leaf.isTensor())
        return TranslatableMessage::tr("a tensor of shape %1").arg(dump.getShape(value).text);
    if (leaf.kind == ValueKind::Size)
        return TranslatableMessage::verbatim(dump.getShape(value).text);
    return TranslatableMessage::verbatim(leaf.kind == ValueKind::Null ? "None" : dump.strings[leaf.text]);
}

TranslatableMessage describePair(const Alignment &alignment, AlignedNodeId pair)
{
    return describeNode(alignment.getPrimaryDump(pair), alignment.getPrimaryNodeId(pair));
}

TranslatableMessage describeError(double error)
{
    if (std::isinf(error))
        return TranslatableMessage::tr("NaN or Inf");
    return formatPercentage(error);
}

std::string formatRowLabel(const Alignment &alignment, AlignedValueId row)
{
    const Dump &dump = alignment.getPrimaryDump(row);
    const ValueId id = alignment.getPrimaryValueId(row);
    const Value &value = dump.values[id];
    if (value.role == ValueRole::Keyword || value.role == ValueRole::Parameter)
        return std::string(dump.strings[value.slot]);
    const bool isArgument = value.role == ValueRole::Input && dump.nodes[value.node].direction == Direction::Forward;
    std::string name = isArgument ? formatArgumentName(dump, id) : std::string();
    return name.empty() ? formatSlotLabel(dump, id) : name;
}

TranslatableMessage describeArgument(const Alignment &alignment, AlignedValueId row, ValueId AlignedValue::*side)
{
    const bool isTarget = side == &AlignedValue::target;
    const Dump &dump = isTarget ? *alignment.target : *alignment.bench;
    const AlignedValue &ids = alignment.rows[row];
    const NodeId node = isTarget ? alignment.pairs[ids.pair].target : alignment.pairs[ids.pair].bench;
    const auto describeTensor = [&](ValueId tensor) {
        return TranslatableMessage::verbatim("%1%2")
            .arg(getTraits(dump.values[tensor].dtype).name)
            .arg(dump.getShape(tensor).text);
    };
    if (ids.*side && dump.values[ids.*side].isTensor())
        return describeTensor(ids.*side);
    if (ids.isPaired()) {
        // A computed scalar, such as a step size, is recorded with 17 digits.
        constexpr std::size_t maxLiteralLength = 10;
        const Value &target = alignment.target->values[ids.target];
        const Value &bench = alignment.bench->values[ids.bench];
        const std::optional<double> number = (isTarget ? target : bench).statistic(Statistic::Max);
        const std::optional<double> other = (isTarget ? bench : target).statistic(Statistic::Max);
        if (target.kind == ValueKind::Real && bench.kind == ValueKind::Real && number && other
            && dump.strings[dump.values[ids.*side].text].size() > maxLiteralLength)
            return formatDistinctNumber(*number, *other);
    }
    if (!(ids.*side) && node) {
        const BoundArguments arguments(dump, node);
        const Argument &argument = arguments[formatRowLabel(alignment, row)];
        // The call can have the argument although the row does not pair it, as when the shapes differ.
        if (const ValueId tensor = argument.getTensor())
            return describeTensor(tensor);
        std::string literal = argument.formatValue();
        std::erase(literal, '\''); // A recorded string has no quotes either.
        if (argument.isRecorded())
            return TranslatableMessage::verbatim(literal);
        if (argument.source == ArgumentSource::Default)
            return TranslatableMessage::tr("%1 (default)").arg(literal);
    }
    return describeValue(dump, ids.*side);
}

} // namespace driftscope
