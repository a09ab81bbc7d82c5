// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/json/AclGraphRecords.h"

#include "importers/hierarchy/HierarchyBuildState.h"
#include "importers/hierarchy/NodeName.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>

namespace driftscope {
namespace {

bool containsModulePath(std::string_view outer, std::string_view inner)
{
    return outer == "__root__" || (inner.starts_with(outer) && inner.substr(outer.size()).starts_with('.'));
}

/// Replays the start order. The dump does not say when a module returned: that is taken to be when a call inside it
/// has produced its first output, or when a module outside it starts.
class StartOrderSorter
{
public:
    explicit StartOrderSorter(const Dump &dump)
        : m_dump(dump)
    {
    }

    std::vector<ParentLink> sort(Table<NodeId, Node> &sorted) &&
    {
        std::vector<NodeName> names;
        for (const NodeId node : m_dump.nodes.ids())
            names.push_back(parseNodeName(m_dump.getName(node)));
        std::vector<ParentLink> links;
        std::size_t nextModule = 0;
        for (const NodeId node : m_dump.nodes.ids()) {
            while (nextModule < names.size()
                   && (nextModule < node.index() || names[nextModule].kind != NodeKind::Module))
                ++nextModule;
            const bool isModule = nextModule == node.index();
            const std::string_view nextPath = nextModule < names.size() ? names[nextModule].path : std::string_view();
            while (!m_open.empty() && (isModule || m_open.back().hasReturned)
                   && (nextPath.empty() || nextPath == m_open.back().path
                       || !containsModulePath(m_open.back().path, nextPath)))
                closeModule();
            links.push_back(
                {m_dump.nodes[node].name, m_open.empty() ? StringId() : m_dump.nodes[m_open.back().node].name, {}});
            if (isModule)
                m_open.push_back({node, nextPath, hashFirstOutput(node)});
            else
                finishCall(node);
        }
        while (!m_open.empty())
            closeModule();
        sorted = std::move(m_finished);
        return links;
    }

private:
    struct OpenModule
    {
        NodeId node;
        std::string_view path;
        std::uint64_t outputHash = 0;
        bool hasReturned = false;
    };

    std::uint64_t hashFirstOutput(NodeId node) const
    {
        for (const ValueId value : m_dump.nodes[node].values) {
            if (isProduced(m_dump.values[value].role))
                return contentHash(m_dump.values[value]);
        }
        return 0;
    }

    void finishCall(NodeId node)
    {
        m_finished.add(m_dump.nodes[node]);
        for (const ValueId value : m_dump.nodes[node].values) {
            if (!m_open.empty() && isProduced(m_dump.values[value].role))
                m_open.back().hasReturned |= contentHash(m_dump.values[value]) == m_open.back().outputHash;
        }
    }

    void closeModule()
    {
        const NodeId module = m_open.back().node;
        m_open.pop_back();
        finishCall(module);
    }

    const Dump &m_dump;
    std::vector<OpenModule> m_open;
    Table<NodeId, Node> m_finished;
};

} // namespace

bool hasAclGraphRecords(const Dump &dump)
{
    return dump.framework == Framework::PyTorch && dump.task == "statistics" && !dump.values.empty()
        && std::ranges::all_of(dump.values, [](const Value &value) {
               return value.isTensor() && !value.requiresGrad.has_value() && !value.checksum
                   && value.role != ValueRole::Parameter && value.role != ValueRole::Result;
           });
}

void restoreNonFiniteStatistics(Dump &dump)
{
    constexpr double infinity = std::numeric_limits<double>::infinity();
    for (Value &value : dump.values) {
        const bool hasMax = value.statistic(Statistic::Max).has_value();
        const bool hasMin = value.statistic(Statistic::Min).has_value();
        if ((hasMax && hasMin) || dump.shapes[value.shape].elementCount == 0)
            continue;
        // Two nulls are NaN, or infinities of both signs. One null can only be an infinity.
        if (!hasMax && !hasMin) {
            value.statistics.fill(std::numeric_limits<double>::quiet_NaN());
            value.forms.fill(NumberForm::Real);
            continue;
        }
        value.setStatistic(hasMax ? Statistic::Min : Statistic::Max, hasMax ? -infinity : infinity);
        value.setStatistic(Statistic::Mean, hasMax ? -infinity : infinity);
        value.setStatistic(Statistic::Norm, infinity);
    }
}

std::vector<ParentLink> sortAclGraphRecords(Dump &dump)
{
    Table<NodeId, Node> sorted;
    std::vector<ParentLink> links = StartOrderSorter(dump).sort(sorted);
    dump.nodes = std::move(sorted);
    for (const NodeId node : dump.nodes.ids()) {
        for (const ValueId value : dump.nodes[node].values)
            dump.values[value].node = node;
    }
    return links;
}

} // namespace driftscope
