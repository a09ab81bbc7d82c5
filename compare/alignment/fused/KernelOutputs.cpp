// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/fused/KernelOutputs.h"

#include "compare/alignment/NodeFeatureTable.h"
#include "compare/alignment/Similarity.h"
#include "compare/operators/BoundArguments.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

/// How many recorded calls after a kernel can be the first to read its result.
constexpr int maxReaderDistance = 8;
constexpr std::size_t maxPendingWrites = 64;

bool isVoidKernel(const Dump &dump, const Node &node)
{
    const std::string_view prefix = dump.strings[node.prefix];
    return node.kind == NodeKind::Api && node.direction == Direction::Forward && !node.values.empty()
        && (prefix == "NPU" || prefix == "MindSpeed" || prefix == "Triton")
        && std::ranges::none_of(
               std::span(dump.values).subspan(node.values.first, node.values.count),
               [](const Value &value) { return isProduced(value.role) && value.kind != ValueKind::Null; });
}

/// These tensors often have one shape, so their names must tell them apart.
bool isAttentionOperand(std::string_view name)
{
    constexpr std::array<std::string_view, 5> names = {"query", "key", "value", "key_cache", "value_cache"};
    return std::ranges::contains(names, name);
}

/// For each kernel, the values that record its results, by output index.
using KernelResults = std::map<NodeId, std::map<std::size_t, ValueId>>;

class KernelResultFinder
{
public:
    explicit KernelResultFinder(Dump &dump)
        : m_dump(dump)
    {
        for (const Value &value : dump.values) {
            if (value.role == ValueRole::Parameter)
                m_seen.insert(computeFingerprint(value));
        }
    }

    KernelResults find() &&
    {
        for (const NodeId id : m_dump.nodes.ids()) {
            const Node &node = m_dump.nodes[id];
            if (node.direction != Direction::Forward || !node.hasRecord)
                continue;
            if (!m_pending.empty())
                visitReader(id);
            if (isVoidKernel(m_dump, node))
                addPendingWrites(id);
            for (const ValueId value : node.values)
                m_seen.insert(computeFingerprint(m_dump.values[value]));
        }
        return std::move(m_results);
    }

private:
    struct PendingWrite
    {
        ValueId argument;
        std::string_view name; ///< Empty for a Triton kernel, whose written arguments are not known.
        std::size_t outputIndex = 0;
        int remainingCalls = maxReaderDistance;
        bool isProduced = false; ///< An earlier call recorded the argument's elements.
    };

    /// Survives reshapes.
    std::uint64_t computeFingerprint(const Value &value) const
    {
        auto key = static_cast<std::uint64_t>(m_dump.shapes[value.shape].elementCount);
        for (const double statistic : {value.statistics[0], value.statistics[1]})
            key = pairing::mixKeys(key, std::bit_cast<std::uint64_t>(statistic));
        return pairing::mixKeys(key, value.checksum.index());
    }

    void addPendingWrites(NodeId kernel)
    {
        const BoundArguments arguments(m_dump, kernel);
        std::vector<PendingWrite> writes;
        for (const Argument &argument : arguments.getArguments()) {
            const ValueId tensor = argument.getTensor();
            if (!tensor || argument.access == ArgumentAccess::Read)
                continue;
            m_dump.values[tensor].isUnwritten = argument.access == ArgumentAccess::Write;
            writes.push_back({tensor, argument.name, writes.size()});
        }
        if (writes.empty() && m_dump.strings[m_dump.nodes[kernel].prefix] == "Triton") {
            for (const ValueId id : m_dump.nodes[kernel].values) {
                if (m_dump.values[id].isTensor() && m_dump.getShape(id).dimensions.size() > 1)
                    writes.push_back({id, {}, 0, 1, m_seen.contains(computeFingerprint(m_dump.values[id]))});
            }
            // By convention a result goes to the last of the buffers that no call has filled.
            std::ranges::reverse(writes);
            std::ranges::stable_sort(writes, {}, &PendingWrite::isProduced);
        }
        if (!arguments.getOperator().hasFlag(OperatorFlag::Optimizer)
            && m_pending.size() + writes.size() <= maxPendingWrites)
            m_pending.insert(m_pending.begin(), writes.begin(), writes.end());
    }

    /// A kernel's tensors have one row for each token. A reader may split the tokens and the heads in any way, and an
    /// attention may also exchange those two axes.
    static bool canBeViewOf(const Shape &written, const Shape &read, bool isSameOperand)
    {
        if (pairing::elementsCorrespond(written, read))
            return true;
        if (written.elementCount != read.elementCount || written.elementCount == 0 || written.dimensions.size() < 2)
            return false;
        const std::int64_t tokenCount = written.dimensions.front();
        return pairing::elementsCorrespond(makeShape(std::array{tokenCount, written.elementCount / tokenCount}), read)
            || (isSameOperand && read.dimensions.size() == 4 && read.dimensions[0] * read.dimensions[2] == tokenCount);
    }

    bool canRecord(const PendingWrite &write, ValueId reader, std::string_view readerName) const
    {
        const Value &before = m_dump.values[write.argument];
        const Value &after = m_dump.values[reader];
        if (before.dtype != after.dtype
            || !canBeViewOf(m_dump.getShape(write.argument), m_dump.getShape(reader),
                            isAttentionOperand(readerName) && write.name == readerName)
            || (isAttentionOperand(write.name) && isAttentionOperand(readerName) && write.name != readerName))
            return false;
        const std::uint64_t fingerprint = computeFingerprint(after);
        return !m_seen.contains(fingerprint) || (!write.name.empty() && fingerprint == computeFingerprint(before));
    }

    void visitReader(NodeId node)
    {
        // A module's inputs were recorded before the calls inside it, and its outputs after them.
        const bool isModule = m_dump.nodes[node].kind == NodeKind::Module;
        const BoundArguments arguments(m_dump, node);
        for (const ValueId id : m_dump.nodes[node].values) {
            const Value &value = m_dump.values[id];
            const Argument *argument = isModule ? nullptr : arguments.findArgument(id);
            if (!value.isTensor() || isProduced(value.role) != isModule
                || (argument && argument->access == ArgumentAccess::Write))
                continue;
            const auto write = std::ranges::find_if(m_pending, [&](const PendingWrite &candidate) {
                return canRecord(candidate, id, argument ? argument->name : std::string_view());
            });
            if (write == m_pending.end())
                continue;
            auto &results = m_results[m_dump.values[write->argument].node];
            results.emplace(write->name.empty() ? results.size() : write->outputIndex, id);
            m_dump.values[write->argument].isUnwritten |= write->name.empty() && !write->isProduced;
            m_seen.insert(computeFingerprint(value));
            m_pending.erase(write);
        }
        for (PendingWrite &write : m_pending)
            write.remainingCalls -= isModule ? 0 : 1;
        std::erase_if(m_pending, [](const PendingWrite &write) { return write.remainingCalls == 0; });
    }

    Dump &m_dump;
    std::unordered_set<std::uint64_t> m_seen;
    std::vector<PendingWrite> m_pending; ///< Those of the latest kernel first.
    KernelResults m_results;
};

} // namespace

void addKernelOutputs(Dump &dump)
{
    if (!dump.derivations.empty()
        || std::ranges::none_of(dump.nodes, [&](const Node &node) { return isVoidKernel(dump, node); }))
        return;
    const KernelResults results = KernelResultFinder(dump).find();
    Table<ValueId, Value> values;
    values.reserve(dump.values.size() + results.size());
    for (const NodeId id : dump.nodes.ids()) {
        const auto first = static_cast<std::uint32_t>(values.size());
        const auto kernel = results.find(id);
        for (const ValueId value : dump.nodes[id].values) {
            if (kernel == results.end() || !isProduced(dump.values[value].role))
                values.add(dump.values[value]);
        }
        if (kernel != results.end()) {
            for (const auto &[index, reader] : kernel->second) {
                Value &output = values.emplace_back(dump.values[reader]);
                output.node = id;
                output.role = ValueRole::Output;
                output.slot = dump.strings.intern(std::to_string(index));
                output.isUnwritten = false;
            }
        }
        dump.nodes[id].values = {first, static_cast<std::uint32_t>(values.size()) - first};
    }
    dump.values = std::move(values);
}

} // namespace driftscope
