// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"

#include <numeric>
#include <span>

namespace driftscope {

/// A forest over the ids of one table. The id "none" stands for the invisible root.
template<typename IdType>
class Tree
{
public:
    Tree() = default;

    /// @p parents must hold no loop. @p siblingOrder lists every id once; siblings keep its order.
    Tree(Table<IdType, IdType> parents, std::span<const IdType> siblingOrder)
        : m_parents(std::move(parents))
        , m_positions(m_parents.size())
        , m_starts(m_parents.size() + 2)
        , m_children(m_parents.size())
    {
        for (const IdType id : siblingOrder)
            m_positions[id] = m_starts[slot(m_parents[id]) + 1]++;
        std::partial_sum(m_starts.begin(), m_starts.end(), m_starts.begin());
        for (const IdType id : siblingOrder)
            m_children[m_starts[slot(m_parents[id])] + m_positions[id]] = id;
        listTopDown();
    }

    IdType parent(IdType id) const { return m_parents[id]; }
    std::uint32_t positionInParent(IdType id) const { return m_positions[id]; }
    std::span<const IdType> roots() const { return children({}); }

    std::span<const IdType> children(IdType id) const
    {
        const std::size_t first = m_starts[slot(id)];
        return std::span(m_children).subspan(first, m_starts[slot(id) + 1] - first);
    }

    /// Every id, parents before their children and siblings in sequence. Hierarchies can be too deep to recurse over.
    const std::vector<IdType> &topDown() const { return m_topDown; }

private:
    static std::size_t slot(IdType id) { return id ? id.index() + 1 : 0; }

    /// Depth first, so that a pass in this order reads neighbouring ids.
    void listTopDown()
    {
        m_topDown.reserve(m_parents.size());
        m_topDown.append_range(roots());
        std::vector<std::span<const IdType>> pending = {roots()};
        while (!pending.empty()) {
            if (pending.back().empty()) {
                pending.pop_back();
                continue;
            }
            const std::span<const IdType> below = children(pending.back().front());
            pending.back() = pending.back().subspan(1);
            if (!below.empty()) {
                m_topDown.append_range(below);
                pending.push_back(below);
            }
        }
    }

    Table<IdType, IdType> m_parents;
    Table<IdType, std::uint32_t> m_positions;
    std::vector<std::uint32_t> m_starts = {0, 0};
    std::vector<IdType> m_children;
    std::vector<IdType> m_topDown;
};

} // namespace driftscope
