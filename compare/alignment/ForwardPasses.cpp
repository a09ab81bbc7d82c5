// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/ForwardPasses.h"

#include "base/Parallel.h"
#include "compare/operators/OperatorRegistry.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

namespace driftscope {
namespace {

/// The number of trailing matrix products and modules whose width can identify the token embedding.
constexpr int maxOutputCandidates = 8;

bool isIndexTensor(const Value &value)
{
    return value.isTensor() && getTraits(value.dtype).family == DTypeFamily::Integer;
}

bool isRealTensor(const Value &value)
{
    return value.isTensor() && isInexact(value.dtype);
}

/// A vocabulary is padded by less than a tenth, in either the embedding or the logits.
bool isSameVocabularySize(std::int64_t first, std::int64_t second)
{
    return std::max(first, second) - std::min(first, second) <= std::max(first, second) / 10;
}

struct EmbeddingTable
{
    std::vector<NodeId> lookups;
    std::int64_t rowCount = 0; ///< 0 if the dump does not record the weight.
    std::int64_t width = 0;
};

class ForwardPassFinder
{
public:
    explicit ForwardPassFinder(const Dump &dump)
        : m_dump(dump)
        , m_operators(dump)
    {
    }

    std::vector<ForwardPass> findPasses() &&
    {
        const std::vector<EmbeddingTable> tables = findTables();
        if (tables.empty())
            return {};
        const EmbeddingTable &table = selectTokenTable(tables);
        std::vector<ForwardPass> passes(table.lookups.size());
        for (std::size_t index = 0; index < passes.size(); ++index) {
            passes[index].lookup = table.lookups[index];
            passes[index].tokens = findValue(table.lookups[index], false, isIndexTensor);
        }
        assignNodeRanges(passes);
        for (ForwardPass &pass : passes) {
            if (const NodeId head = findLogits(table, pass))
                findSelection(head, pass);
        }
        return passes;
    }

private:
    bool isOriginalForwardCall(NodeId id) const
    {
        const Node &node = m_dump.nodes[id];
        return node.direction == Direction::Forward && !node.isRecomputed && !node.isCopy && !node.values.empty();
    }

    ValueId findValue(NodeId node, bool isOutput, bool (*isMatch)(const Value &)) const
    {
        for (const ValueId id : m_dump.nodes[node].values) {
            if (isProduced(m_dump.values[id].role) == isOutput && isMatch(m_dump.values[id]))
                return id;
        }
        return {};
    }

    /// In the order of their first calls. A module whose lookup is recorded as an API call counts once.
    std::vector<EmbeddingTable> findTables() const
    {
        std::vector<EmbeddingTable> tables;
        std::map<std::tuple<std::string_view, ShapeId, std::int64_t>, std::size_t> tableIndices;
        NodeId previous;
        for (const NodeId id : m_dump.nodes.ids()) {
            if (m_operators[id].getCategory() != OperatorClass::Lookup || !isOriginalForwardCall(id))
                continue;
            const ValueId output = findValue(id, true, isRealTensor);
            if (!output || !findValue(id, false, isIndexTensor))
                continue;
            if (const NodeId inner = std::exchange(previous, id); inner && m_dump.tree.parent(inner) == id)
                continue;
            const ValueId weight = findValue(id, false, isRealTensor);
            const std::string_view path = m_dump.getModulePath(id);
            // Without modules, only the weight's statistics tell two tables of one shape apart.
            const auto maximumBits = std::bit_cast<std::int64_t>(
                weight && path.empty() ? m_dump.values[weight].getStatistic(Statistic::Max) : 0.0);
            const auto [entry, isNew] = tableIndices.try_emplace(
                {path, weight ? m_dump.values[weight].shape : ShapeId(), maximumBits}, tables.size());
            if (isNew) {
                const bool hasMatrix = weight && m_dump.getShape(weight).dimensions.size() == 2;
                tables.push_back(
                    {{}, hasMatrix ? m_dump.getShape(weight).dimensions[0] : 0, getLastDimension(m_dump, output)});
            }
            tables[entry->second].lookups.push_back(id);
        }
        return tables;
    }

    /// The output of @p id if the call is a matrix product or a module.
    ValueId findLogitsCandidate(NodeId id) const
    {
        const bool isCandidate
            = m_dump.nodes[id].kind == NodeKind::Module || m_operators[id].getCategory() == OperatorClass::Contraction;
        return isCandidate && isOriginalForwardCall(id) ? findValue(id, true, isRealTensor) : ValueId();
    }

    /// Without logits, the table that is called first.
    const EmbeddingTable &selectTokenTable(const std::vector<EmbeddingTable> &tables) const
    {
        int candidateCount = 0;
        for (std::size_t end = m_dump.nodes.size(); end > 0 && candidateCount < maxOutputCandidates; --end) {
            const ValueId output = findLogitsCandidate(NodeId(end - 1));
            if (!output)
                continue;
            ++candidateCount;
            const std::int64_t width = getLastDimension(m_dump, output);
            const EmbeddingTable *best = nullptr;
            for (const EmbeddingTable &table : tables) {
                // An encoder's table is called once, and the decoder's in every step.
                if (width != table.width && isSameVocabularySize(width, table.rowCount)
                    && (!best || table.lookups.size() > best->lookups.size()))
                    best = &table;
            }
            if (best)
                return *best;
        }
        return tables.front();
    }

    /// Nodes are in the order in which calls finished, so a call's descendants directly precede it.
    NodeId findFirstDescendant(NodeId id) const
    {
        NodeId first = id;
        while (!m_dump.tree.children(id).empty()) {
            id = m_dump.tree.children(id).front();
            first = std::min(first, id);
        }
        return first;
    }

    /// The outermost call around @p id, or @p id itself, that contains neither @p previous nor @p next.
    NodeId findOutermostCall(NodeId id, NodeId previous, NodeId next) const
    {
        for (NodeId parent = m_dump.tree.parent(id); parent; parent = m_dump.tree.parent(id)) {
            if ((next && parent > next) || (previous && findFirstDescendant(parent) <= previous))
                break;
            id = parent;
        }
        return id;
    }

    void assignNodeRanges(std::vector<ForwardPass> &passes) const
    {
        for (std::size_t index = 0; index < passes.size(); ++index) {
            const NodeId previous = index > 0 ? passes[index - 1].lookup : NodeId();
            const NodeId next = index + 1 < passes.size() ? passes[index + 1].lookup : NodeId();
            const NodeId first = findFirstDescendant(findOutermostCall(passes[index].lookup, previous, next));
            // In reordered records, the first descendant of an enclosing call can follow the lookup.
            passes[index].nodes.first
                = std::clamp(first.index(), previous ? previous.index() + 1 : 0, passes[index].lookup.index());
        }
        for (std::size_t index = 0; index < passes.size(); ++index) {
            const std::size_t limit = index + 1 < passes.size() ? passes[index + 1].nodes.first : m_dump.nodes.size();
            std::uint32_t end = passes[index].lookup.index() + 1;
            while (end < limit && m_dump.nodes[NodeId(end)].direction == Direction::Forward)
                ++end;
            passes[index].nodes.count = end - passes[index].nodes.first;
        }
    }

    /// Sets ForwardPass::logits, and returns the innermost call that is known to compute them.
    NodeId findLogits(const EmbeddingTable &table, ForwardPass &pass) const
    {
        NodeId head;
        for (NodeId id = pass.nodes[pass.nodes.count - 1]; id > pass.lookup; id = NodeId(id.index() - 1)) {
            const ValueId output = findLogitsCandidate(id);
            if (!output)
                continue;
            const std::int64_t width = getLastDimension(m_dump, output);
            if (table.rowCount > 0 ? isSameVocabularySize(width, table.rowCount) : width > table.width) {
                pass.logits = pass.logits ? pass.logits : output;
                head = id;
            }
            // A value head, which returns one column, may follow the logits.
            if (m_operators[id].getCategory() == OperatorClass::Contraction && width > 1)
                break;
        }
        return head;
    }

    void findSelection(NodeId head, ForwardPass &pass) const
    {
        for (NodeId id(head.index() + 1); pass.nodes.contains(id); id = NodeId(id.index() + 1)) {
            const ValueId indices = isOriginalForwardCall(id) ? findValue(id, true, isIndexTensor) : ValueId();
            if (!indices)
                continue;
            const std::int64_t count = m_dump.getShape(indices).elementCount;
            const ResolvedOperator &resolved = m_operators[id];
            if (resolved.getCategory() == OperatorClass::IndexSelection || resolved.getName() == "max") {
                const ValueId scores = findValue(id, false, isRealTensor);
                const std::int64_t width = scores ? getLastDimension(m_dump, scores) : 0;
                if (width > 1 && count > 0 && m_dump.getShape(scores).elementCount / width == count) {
                    pass.selection = id;
                    pass.scores = scores;
                    pass.selectedTokens = indices;
                }
            } else if (pass.selection && (resolved.getName() == "gather" || resolved.getName() == "take_along_dim")
                       && count == m_dump.getShape(pass.selectedTokens).elementCount) {
                const ValueId sorted = findValue(id, false, isIndexTensor);
                if (sorted && m_dump.getShape(sorted).dimensions == m_dump.getShape(pass.scores).dimensions)
                    pass.selectedTokens = indices;
            }
        }
    }

    const Dump &m_dump;
    NodeOperators m_operators;
};

} // namespace

std::vector<ForwardPass> findForwardPasses(const Dump &dump)
{
    return ForwardPassFinder(dump).findPasses();
}

std::shared_ptr<const RunPasses> findRunPasses(const Dump &target, const Dump *bench)
{
    const auto passes = std::make_shared<RunPasses>();
    parallelInvoke({[&] { passes->target = findForwardPasses(target); },
                    [&] { passes->bench = bench ? findForwardPasses(*bench) : std::vector<ForwardPass>(); }});
    return passes;
}

std::shared_ptr<const RunPasses> findRunPasses(const Alignment &alignment)
{
    return alignment.passes ? alignment.passes : findRunPasses(*alignment.target, alignment.bench.get());
}

std::int64_t getLastDimension(const Dump &dump, ValueId value)
{
    const std::vector<std::int64_t> &dimensions = dump.getShape(value).dimensions;
    return dimensions.empty() ? 1 : dimensions.back();
}

} // namespace driftscope
