// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/outcomes/ParameterRows.h"

#include "base/OrderedParallelFor.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

namespace driftscope {
namespace {

/// What names a parameter in one dump: its module's path and its slot.
struct ParameterKey
{
    StringId path;
    StringId slot;
    bool isParameter = false;
};

/// Whether @p id is a parameter of a module or the gradient of one, and which.
ParameterKey findParameterKey(const Dump &dump, ValueId id)
{
    if (!id || !dump.values[id].isTensor() || dump.values[id].isUnwritten)
        return {};
    const Value &value = dump.values[id];
    const Node &node = dump.nodes[value.node];
    return {node.path, value.slot, value.role == ValueRole::Parameter || node.direction == Direction::Gradient};
}

/// All that is needed of a row that holds a parameter. Such rows are sparse, so reading them is a task for all cores.
struct ParameterRecord
{
    AlignedValueId row;
    ParameterKey target;
    ParameterKey bench;
    bool isGradient = false;
    bool isPaired = false;
};

void listParameterRecords(const Alignment &alignment, IdRange<AlignedNodeId> pairs,
                          std::vector<ParameterRecord> &records)
{
    records.clear();
    for (const AlignedNodeId pair : pairs) {
        const Node &node = alignment.getPrimaryNode(pair);
        if (node.kind != NodeKind::Module || node.direction == Direction::Backward)
            continue;
        for (const AlignedValueId row : alignment.pairs[pair].rows) {
            const AlignedValue &values = alignment.rows[row];
            const ParameterKey target = findParameterKey(*alignment.target, values.target);
            const ParameterKey bench = findParameterKey(*alignment.bench, values.bench);
            if (!values.isCovered && (target.isParameter || bench.isParameter))
                records.push_back({row, target, bench, node.direction == Direction::Gradient, values.isPaired()});
        }
    }
}

/// Maps the parameters of one dump, by name, to their indices in the result.
class ParameterIndex
{
public:
    explicit ParameterIndex(const Dump &dump)
        : m_dump(dump)
    {
    }

    /// None unless @p key is that of a parameter.
    StringId internName(const ParameterKey &key)
    {
        if (!key.isParameter)
            return {};
        const std::string_view slot = m_dump.strings[key.slot];
        m_name.assign(m_dump.strings[key.path]).append(".").append(slot.substr(0, slot.find('.')));
        const StringId name = m_names.intern(m_name);
        m_indices.resize(m_names.size(), noIndex);
        return name;
    }

    std::string_view getName(StringId name) const { return m_names[name]; }

    std::size_t findIndex(StringId name, std::size_t fallback) const
    {
        return name && m_indices[name] != noIndex ? m_indices[name] : fallback;
    }

    void setIndexOnce(StringId name, std::size_t index)
    {
        if (name && m_indices[name] == noIndex)
            m_indices[name] = index;
    }

private:
    static constexpr std::size_t noIndex = std::numeric_limits<std::size_t>::max();

    const Dump &m_dump;
    StringPool m_names;
    Table<StringId, std::size_t> m_indices;
    std::string m_name;
};

} // namespace

std::vector<ParameterRows> findParameterRows(const Alignment &alignment)
{
    std::vector<ParameterRows> parameters;
    ParameterIndex target(*alignment.target);
    ParameterIndex bench(*alignment.bench);
    const auto addRecord = [&](const ParameterRecord &record) {
        const StringId targetName = target.internName(record.target);
        const StringId benchName = bench.internName(record.bench);
        const std::size_t index = target.findIndex(targetName, bench.findIndex(benchName, parameters.size()));
        if (index == parameters.size())
            parameters.push_back(
                {std::string(targetName ? target.getName(targetName) : bench.getName(benchName)), {}, {}, {}});
        ParameterRows &parameter = parameters[index];
        if (record.isGradient) {
            parameter.targetGradient = targetName ? record.row : parameter.targetGradient;
            parameter.benchGradient = benchName ? record.row : parameter.benchGradient;
        } else if (!parameter.weight || (record.isPaired && !alignment.rows[parameter.weight].isPaired())) {
            parameter.weight = record.row;
        }
        target.setIndexOnce(targetName, index);
        bench.setIndexOnce(benchName, index);
    };
    using Records = std::vector<ParameterRecord>;
    orderedParallelForIds<Records>(alignment.pairs.ids(), std::bind_front(listParameterRecords, std::cref(alignment)),
                                   [&](const Records &records) { std::ranges::for_each(records, addRecord); });
    return parameters;
}

} // namespace driftscope
