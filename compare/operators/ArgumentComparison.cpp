// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/operators/ArgumentComparison.h"

#include <algorithm>
#include <array>

namespace driftscope {
namespace {

bool isKnownArgument(const Argument &argument)
{
    return argument.isRecorded() || argument.source == ArgumentSource::Default;
}

/// Parameters of convolution and pooling, for which one number applies to every spatial dimension.
bool isPerDimension(std::string_view parameter)
{
    constexpr auto names = std::to_array<std::string_view>(
        {"dilation", "kernel_size", "output_padding", "output_size", "padding", "scale_factor", "stride"});
    return std::ranges::find(names, parameter) != names.end();
}

template<typename Number>
bool haveEqualNumbers(std::vector<Number> first, std::vector<Number> second, bool broadcasts)
{
    if (first.size() > second.size())
        first.swap(second);
    if (broadcasts && first.size() == 1)
        first.resize(second.size(), Number(first.front()));
    return first == second;
}

} // namespace

bool haveEqualValues(const Argument &first, const Argument &second)
{
    if (!isKnownArgument(first) || !isKnownArgument(second) || !first.getTensors().empty()
        || !second.getTensors().empty())
        return false;
    const bool broadcasts = isPerDimension(first.name);
    if (const auto left = first.getIntegers(), right = second.getIntegers(); left && right)
        return haveEqualNumbers(*left, *right, broadcasts);
    if (const auto left = first.getReals(), right = second.getReals(); left && right)
        return haveEqualNumbers(*left, *right, broadcasts);
    if (const auto left = first.getString(), right = second.getString(); left && right)
        return left == right;
    return first.formatValue() == second.formatValue();
}

std::optional<ArgumentPair> findArgumentPair(const Alignment &alignment, AlignedValueId row)
{
    const AlignedValue &values = alignment.rows[row];
    const AlignedNode &pair = alignment.pairs[values.pair];
    const Node &node = alignment.getPrimaryNode(values.pair);
    if (!pair.isPaired() || node.kind != NodeKind::Api || node.direction != Direction::Forward)
        return std::nullopt;
    const BoundArguments target(*alignment.target, pair.target);
    const BoundArguments bench(*alignment.bench, pair.bench);
    if (!target.isComplete() || !bench.isComplete()
        || target.getOperator().definition != bench.getOperator().definition)
        return std::nullopt;
    const Argument *argument = values.target ? target.findArgument(values.target) : bench.findArgument(values.bench);
    if (argument == nullptr || !isKnownArgument(target[argument->name]) || !isKnownArgument(bench[argument->name]))
        return std::nullopt;
    return ArgumentPair{target[argument->name], bench[argument->name]};
}

} // namespace driftscope
