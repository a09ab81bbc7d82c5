// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/outcomes/RunResults.h"

#include "compare/operators/OperatorRegistry.h"
#include "compare/outcomes/UpdatePhase.h"

#include <algorithm>
#include <cstddef>
#include <set>
#include <string_view>
#include <utility>

namespace driftscope {
namespace {

/// The number of trailing calls that are searched for an index selection.
constexpr std::size_t maxPostprocessingCalls = 8;
constexpr std::size_t maxSecondaryOutputs = 3;

class ResultFinder
{
public:
    explicit ResultFinder(const AlignedRun &run)
        : m_run(run)
        , m_dump(run.dump)
    {
        collectRootCalls();
    }

    RunResults findResults() &&
    {
        findBackwardLosses();
        m_results.hasBackwardLosses = !m_results.losses.empty();
        if (m_results.losses.empty())
            findForwardLosses();
        findModuleOutputs();
        if (m_results.outputs.empty())
            findLossOperands();
        findLastValue();
        return std::move(m_results);
    }

private:
    /// The forward calls that no recorded module encloses, in execution order.
    void collectRootCalls()
    {
        const Table<NodeId, UpdatePhase> phases = findUpdatePhases(m_dump);
        Table<NodeId, std::uint8_t> isEnclosed(m_dump.nodes.size());
        for (const NodeId id : m_dump.tree.topDown()) {
            if (const NodeId parent = m_dump.tree.parent(id))
                isEnclosed[id] = isEnclosed[parent] != 0 || !m_dump.nodes[parent].values.empty() ? 1 : 0;
        }
        for (const NodeId id : m_dump.nodes.ids()) {
            const Node &node = m_dump.nodes[id];
            if (isEnclosed[id] == 0 && phases[id] == UpdatePhase::None && isOriginalForward(node)
                && !node.values.empty())
                m_rootCalls.push_back(id);
        }
    }

    static bool isOriginalForward(const Node &node)
    {
        return node.direction == Direction::Forward && !node.isRecomputed;
    }

    bool isScalar(ValueId id) const
    {
        const Value &value = m_dump.values[id];
        return value.isTensor() && isInexact(value.dtype) && m_dump.getShape(id).elementCount == 1;
    }

    /// The rows of the tensors that @p node wrote and returned.
    std::vector<AlignedValueId> listOutputs(NodeId node) const
    {
        std::vector<AlignedValueId> outputs;
        for (const AlignedValueId row : m_run.alignment.pairs[m_run.pairOfNode[node]].rows) {
            if (m_run.getValueId(row) && m_run.getValue(row).role == ValueRole::Output && m_run.getValue(row).isTensor()
                && m_run.countElements(row) > 0 && !m_run.flow.rows[row].isUnwritten && !m_run.getValue(row).isUnwritten
                && !m_run.alignment.rows[row].isCovered)
                outputs.push_back(row);
        }
        return outputs;
    }

    AlignedValueId findScalarOutput(NodeId node) const
    {
        for (const AlignedValueId row : listOutputs(node)) {
            if (isScalar(m_run.getValueId(row)))
                return row;
        }
        return {};
    }

    ValueId findIncomingGradient(const Node &node) const
    {
        for (const ValueId id : node.values) {
            if (m_dump.values[id].role == ValueRole::Input && m_dump.values[id].isTensor())
                return id;
        }
        return {};
    }

    /// A backward pass starts with the calls that receive a scalar gradient. The loss is the last of their results.
    void findBackwardLosses()
    {
        std::set<AlignedValueId> losses;
        AlignedValueId loss;
        NodeId passStart;
        bool isAtStart = false;
        for (const NodeId id : m_dump.nodes.ids()) {
            const Node &node = m_dump.nodes[id];
            const ValueId gradient = node.direction == Direction::Backward ? findIncomingGradient(node) : ValueId();
            if (!gradient || !node.forward)
                continue;
            const bool isNewPass = !passStart || node.microStep != m_dump.nodes[passStart].microStep
                || (node.forward > passStart && !m_dump.nodes[node.forward].isRecomputed);
            if (isNewPass) {
                losses.insert(std::exchange(loss, {}));
                passStart = id;
                isAtStart = true;
            }
            isAtStart = isAtStart && isScalar(gradient);
            if (const AlignedValueId output = isAtStart ? findScalarOutput(node.forward) : AlignedValueId())
                loss = loss ? std::max(loss, m_run.findProducer(output)) : m_run.findProducer(output);
        }
        losses.insert(loss);
        losses.erase(AlignedValueId());
        m_results.losses.assign(losses.begin(), losses.end());
    }

    /// Whether the call multiplies or divides its only tensor, which holds the elements of @p loss.
    bool isRescaling(AlignedValueId output, OperatorClass category, AlignedValueId loss) const
    {
        if (category != OperatorClass::Multiply && category != OperatorClass::Divide)
            return false;
        const AlignedValueId operand = m_run.findOperand(output);
        return operand && m_run.findProducer(operand) == loss;
    }

    void findForwardLosses()
    {
        std::vector<AlignedValueId> &losses = m_results.losses;
        for (const NodeId id : m_dump.nodes.ids()) {
            const Node &node = m_dump.nodes[id];
            bool returnsScalar = false;
            for (const ValueId value : isOriginalForward(node) ? node.values : IdRange<ValueId>())
                returnsScalar |= m_dump.values[value].role == ValueRole::Output && isScalar(value);
            const AlignedValueId output = returnsScalar ? findScalarOutput(id) : AlignedValueId();
            if (!output)
                continue;
            const OperatorClass category = resolveOperator(m_dump, id).getCategory();
            const AlignedValueId producer = m_run.findProducer(output);
            if (!losses.empty() && isRescaling(output, category, losses.back()))
                losses.back() = output;
            else if ((category == OperatorClass::Loss || m_dump.strings[m_run.getValue(output).slot].ends_with("loss"))
                     && (losses.empty() || losses.back() < producer))
                losses.push_back(producer);
        }
    }

    std::vector<AlignedValueId> listTensorOutputs(NodeId node) const
    {
        std::vector<AlignedValueId> outputs = listOutputs(node);
        std::erase_if(outputs, [&](AlignedValueId row) {
            return !isInexact(m_run.getValue(row).dtype) || m_run.countElements(row) == 1;
        });
        return outputs;
    }

    void findModuleOutputs()
    {
        const auto lastModule = std::find_if(m_rootCalls.rbegin(), m_rootCalls.rend(), [&](NodeId id) {
            return m_dump.nodes[id].kind == NodeKind::Module && !listTensorOutputs(id).empty();
        });
        if (lastModule == m_rootCalls.rend())
            return;
        for (const NodeId id : m_rootCalls) {
            if (m_dump.nodes[id].kind != NodeKind::Module || m_dump.nodes[id].path != m_dump.nodes[*lastModule].path)
                continue;
            const std::vector<AlignedValueId> outputs = listTensorOutputs(id);
            for (std::size_t index = 0; index < std::min(outputs.size(), 1 + maxSecondaryOutputs); ++index)
                (index == 0 ? m_results.outputs : m_results.secondaryOutputs).push_back(outputs[index]);
        }
    }

    void findLossOperands()
    {
        for (const AlignedValueId loss : m_results.losses) {
            if (const AlignedValueId operand = m_run.findOperand(loss); operand && m_run.countElements(operand) > 1)
                m_results.secondaryOutputs.push_back(operand);
        }
    }

    /// Rounding can flip such a call's result, and only the margins of its scores tell a tie from a fault.
    bool isSharedSelection(NodeId id) const
    {
        const Alignment &alignment = m_run.alignment;
        const AlignedNode &pair = alignment.pairs[m_run.pairOfNode[id]];
        const ResolvedOperator resolved = resolveOperator(m_dump, id);
        const OperatorClass category = resolved.getCategory();
        if (!pair.isPaired() || (category != OperatorClass::IndexSelection && category != OperatorClass::Discontinuous))
            return false;
        return resolveOperator(*alignment.target, pair.target).definition
            == resolveOperator(*alignment.bench, pair.bench).definition;
    }

    void findLastValue()
    {
        std::size_t end = m_rootCalls.size();
        for (std::size_t count = 1; count <= std::min(m_rootCalls.size(), maxPostprocessingCalls); ++count) {
            const std::size_t index = m_rootCalls.size() - count;
            if (m_dump.nodes[m_rootCalls[index]].kind == NodeKind::Module)
                break;
            if (isSharedSelection(m_rootCalls[index]))
                end = index;
        }
        for (; end > 0 && !m_results.lastValue; --end) {
            const NodeId id = m_rootCalls[end - 1];
            const std::vector<AlignedValueId> outputs = listOutputs(id);
            const OperatorClass category = resolveOperator(m_dump, id).getCategory();
            // The result of an asynchronous transfer may be recorded before it arrives.
            if (!outputs.empty() && category != OperatorClass::Receive && category != OperatorClass::Collective)
                m_results.lastValue = outputs.front();
        }
    }

    const AlignedRun &m_run;
    const Dump &m_dump;
    std::vector<NodeId> m_rootCalls;
    RunResults m_results;
};

} // namespace

AlignedRun AlignedRun::fromTarget(const Alignment &alignment, const DataFlow &flow)
{
    return {alignment, *alignment.target, flow.target(), &AlignedValue::target, alignment.pairOfTarget};
}

AlignedRun AlignedRun::fromBench(const Alignment &alignment, const DataFlow &flow)
{
    return {alignment, *alignment.bench, flow.bench(), &AlignedValue::bench, alignment.pairOfBench};
}

AlignedValueId AlignedRun::findOperand(AlignedValueId row) const
{
    for (const AlignedValueId operand : alignment.pairs[alignment.rows[row].pair].rows) {
        if (getValueId(operand) && getValue(operand).role <= ValueRole::Keyword && getValue(operand).isTensor()
            && isInexact(getValue(operand).dtype))
            return operand;
    }
    return {};
}

AlignedValueId AlignedRun::findProducer(AlignedValueId row) const
{
    const ProducerEdge link = flow.rows[row].link;
    return link.row && link.isSameValue() && isProduced(getValue(link.row).role) ? link.row : row;
}

RunResults findRunResults(const AlignedRun &run)
{
    return ResultFinder(run).findResults();
}

} // namespace driftscope
