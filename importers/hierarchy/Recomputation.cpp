// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/hierarchy/Passes.h"

#include <algorithm>

namespace driftscope {
namespace {

/// What a call's stack, or the collector, says about why it ran.
enum class Caller : std::uint8_t {
    Other,
    BackwardPass, ///< Perhaps a recomputation; perhaps a hook or a hand-written gradient.
    Checkpoint,
};

/// The innermost sign decides: a checkpoint's backward function also runs the gradients of what it recomputed.
Caller getCaller(const Dump &dump, const std::vector<FrameId> &stack)
{
    for (const FrameId id : stack) {
        const std::string_view function = dump.strings[dump.frames[id].function];
        const std::string_view path = dump.strings[dump.frames[id].file];
        const std::string_view file = path.substr(path.rfind('/') + 1);
        const auto fileHas = [&](std::string_view word) { return file.contains(word); };
        if (function == "recompute_fn" || function == "checkpoint_function_backward")
            return Caller::Checkpoint;
        if (function == "backward" || function == "bprop") {
            // Megatron keeps its checkpoint function in random.py.
            const bool isCheckpoint = fileHas("checkpoint") || fileHas("recompute") || file == "random.py";
            return isCheckpoint ? Caller::Checkpoint : Caller::BackwardPass;
        }
    }
    return Caller::Other;
}

/// Forward calls by a key, newest first.
class CallHistory
{
public:
    explicit CallHistory(std::size_t nodeCount)
        : m_earlier(nodeCount)
    {
    }

    void add(std::uint64_t key, NodeId node) { m_earlier[node] = std::exchange(m_newest[key], node); }

    /// Calls that are no longer open are forgotten for good.
    template<typename IsOpen>
    NodeId newestOpen(std::uint64_t key, const IsOpen &isOpen)
    {
        const auto found = m_newest.find(key);
        if (found == m_newest.end())
            return {};
        NodeId &node = found.value();
        while (node && !isOpen(node))
            node = m_earlier[node];
        return node;
    }

private:
    NodeMap m_newest;
    Table<NodeId, NodeId> m_earlier;
};

/// Works through the stretches of forward calls that lie between backward nodes.
class RecomputationFinder
{
public:
    explicit RecomputationFinder(HierarchyBuildState &draft)
        : m_draft(draft)
        , m_dump(draft.dump)
        , m_tree(draft.tree())
        , m_callers(draft.nodes.size())
        , m_isRepeated(draft.nodes.size())
        , m_byInputs(draft.nodes.size())
        , m_byCallee(draft.nodes.size())
    {
        Table<StackId, Caller> byStack;
        for (const std::vector<FrameId> &stack : m_dump.stacks)
            byStack.add(getCaller(m_dump, stack));
        for (const NodeId id : draft.nodes.ids()) {
            Node &node = m_dump.nodes[id];
            const NodeId parent = m_tree.parent(id);
            const bool isInBackward
                = parent && parent > id && !draft.isForward(parent) && m_dump.nodes[parent].hasRecord;
            const bool isHinted = std::exchange(node.isRecomputed, false) || isInBackward;
            m_callers[id] = std::max(node.stack ? byStack[node.stack] : Caller::Other,
                                     isHinted ? Caller::BackwardPass : Caller::Other);
        }
    }

    void run()
    {
        std::vector<NodeId> starts;
        std::size_t length = 0;
        for (const NodeId node : m_draft.nodes.ids()) {
            if (m_draft.isForward(node)) {
                ++length;
                if (mayStartRecomputation(node))
                    starts.push_back(node);
            } else if (length > 0) {
                evaluateRules(starts, length);
                starts.clear();
                length = 0;
            }
        }
        evaluateRules(starts,
                      std::numeric_limits<std::size_t>::max()); // No backward pass uses these: repeats prove nothing.
    }

private:
    bool isCertain(NodeId node) const
    {
        return m_callers[node] == Caller::Checkpoint
            || (m_callers[node] == Caller::BackwardPass && m_draft.isModule(node));
    }

    bool mayStartRecomputation(NodeId node) const
    {
        const NodeId parent = m_tree.parent(node);
        if (parent && m_draft.isForward(parent))
            return isCertain(node) && !isCertain(parent);
        return m_dump.nodes[node].kind == NodeKind::Module || m_dump.nodes[node].kind == NodeKind::Api;
    }

    /// @p starts are the outermost calls of a stretch of @p length nodes.
    void evaluateRules(const std::vector<NodeId> &starts, std::size_t length)
    {
        // A stretch as long as the whole forward pass is another micro-step, even on the same data.
        const bool isRepeat = length < m_passLength && mostlyRepeats(starts);
        bool hasFirstRuns = false;
        NodeId previous;
        for (const NodeId node : starts) {
            const NodeId original = isRepeat || isCertain(node) ? findOriginal(node, previous) : NodeId();
            if (original || isCertain(node))
                markRecomputed(node, original);
            else
                hasFirstRuns = hasFirstRuns || m_callers[node] == Caller::Other;
            previous = original ? original : previous;
        }
        if (hasFirstRuns && !isRepeat)
            m_passLength = std::max(m_passLength, length);
    }

    bool mostlyRepeats(const std::vector<NodeId> &starts)
    {
        std::size_t recorded = 0;
        std::size_t repeats = 0;
        NodeId previous;
        for (const NodeId node : starts) {
            if (!m_dump.nodes[node].hasRecord)
                continue;
            ++recorded;
            const StackId stack = m_dump.nodes[node].stack;
            if (m_callers[node] == Caller::Other && stack && m_dump.framework == Framework::PyTorch)
                continue; // PyTorch's stacks would show it.
            NodeId original = withSameInputs(node, starts.front());
            if (!original && m_callers[node] != Caller::Other)
                original = following(previous, node);
            if (original && !(stack && stack == m_dump.nodes[original].stack)) {
                ++repeats;
                previous = original;
            }
        }
        return repeats * 2 > recorded;
    }

    NodeId findOriginal(NodeId node, NodeId previous)
    {
        const NodeId next = following(previous, node);
        if (next && inputsHash(next) == inputsHash(node))
            return next;
        if (const NodeId same = withSameInputs(node, node))
            return same;
        if (next || !m_draft.isModule(node))
            return next;
        return m_byCallee.newestOpen(m_draft.nodes[node].callee.index(),
                                     [&](NodeId call) { return isOpen(call, node); });
    }

    /// The call after @p previous, if @p node could repeat it.
    NodeId following(NodeId previous, NodeId node) const
    {
        if (!previous)
            return {};
        const std::span<const NodeId> siblings = m_tree.children(m_tree.parent(previous));
        const std::size_t index = m_tree.positionInParent(previous) + 1;
        const NodeId next = index < siblings.size() ? siblings[index] : NodeId();
        const bool fits = next && next < node && m_draft.nodes[next].callee == m_draft.nodes[node].callee
            && m_draft.isForward(next) && !m_dump.nodes[next].isRecomputed && !m_isRepeated[next];
        return fits ? next : NodeId();
    }

    /// Searches the calls before @p now. They are indexed only here, since most dumps recompute nothing.
    NodeId withSameInputs(NodeId node, NodeId now)
    {
        for (; m_indexed < now.index(); ++m_indexed) {
            const NodeId call(m_indexed);
            if (m_draft.isForward(call) && m_callers[call] == Caller::Other) {
                m_byInputs.add(inputsHash(call), call);
                m_byCallee.add(m_draft.nodes[call].callee.index(), call);
            }
        }
        if (!m_dump.nodes[node].hasRecord)
            return {};
        return m_byInputs.newestOpen(inputsHash(node), [&](NodeId call) { return isOpen(call, now); });
    }

    /// Whether the backward pass may still need @p call.
    bool isOpen(NodeId call, NodeId now) const
    {
        const NodeId backward = m_draft.nodes[call].backward;
        return !m_isRepeated[call] && !m_dump.nodes[call].isRecomputed && !(backward && backward < now);
    }

    std::uint64_t inputsHash(NodeId node) const
    {
        std::uint64_t hash = m_draft.nodes[node].callee.index();
        for (const ValueId value : m_dump.nodes[node].values) {
            if (!isProduced(m_dump.values[value].role))
                hash = mixHash(hash, contentHash(m_dump.values[value]));
        }
        return hash;
    }

    /// Inside, the k-th call of each module or API repeats the k-th in the original.
    void markRecomputed(NodeId start, NodeId original)
    {
        m_dump.nodes[start].original = original;
        std::vector<std::pair<CalleeId, NodeId>> candidates;
        for (std::vector<NodeId> waiting = {start}; !waiting.empty();) {
            const NodeId id = waiting.back();
            waiting.pop_back();
            Node &node = m_dump.nodes[id];
            node.isRecomputed = true;
            candidates.clear();
            if (node.original) {
                m_isRepeated[node.original] = true;
                for (const NodeId child : m_tree.children(node.original)) {
                    if (m_draft.isForward(child) && !m_dump.nodes[child].isRecomputed)
                        candidates.emplace_back(m_draft.nodes[child].callee, child);
                }
            }
            std::ranges::sort(candidates);
            for (const NodeId child : m_tree.children(id)) {
                if (!m_draft.isForward(child) || m_dump.nodes[child].isRecomputed)
                    continue;
                const CalleeId callee = m_draft.nodes[child].callee;
                const auto match = std::partition_point(candidates.begin(), candidates.end(), [&](const auto &entry) {
                    return entry.first < callee || (entry.first == callee && !entry.second);
                });
                if (match != candidates.end() && match->first == callee && match->second < child)
                    m_dump.nodes[child].original = std::exchange(match->second, {});
                waiting.push_back(child);
            }
        }
    }

    HierarchyBuildState &m_draft;
    Dump &m_dump;
    Tree<NodeId> m_tree;
    Table<NodeId, Caller> m_callers;
    Table<NodeId, bool> m_isRepeated;
    CallHistory m_byInputs;
    CallHistory m_byCallee;
    std::uint32_t m_indexed = 0;
    std::size_t m_passLength = 0;
};

} // namespace

void findRecomputation(HierarchyBuildState &draft)
{
    RecomputationFinder(draft).run();
}

} // namespace driftscope
