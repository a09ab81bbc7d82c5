// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/DumpChecker.h"

#include "compare/reference/driver/ApiCheck.h"
#include "compare/reference/driver/CollectiveChecker.h"
#include "compare/reference/driver/ModuleChecker.h"
#include "compare/reference/driver/StaleOperands.h"

#include <algorithm>

namespace driftscope {

struct DumpChecker::Checkers
{
    Checkers(const Dump &checkedDump, const TensorSource &tensorSource, PeerDumps peers)
        : dump(checkedDump)
        , tensors(tensorSource)
        , operators(dump)
        , staleOperands(dump, operators)
        , modules(dump, operators)
        , collectives(dump, std::move(peers))
    {
    }

    std::optional<reference::CallCheck> checkRecord(NodeId node, const reference::CheckContext &context) const
    {
        const Node &record = dump.nodes[node];
        if (record.hasRecord && record.kind == NodeKind::Module)
            return modules.checkModule(node, context);
        if (!record.hasRecord || record.kind != NodeKind::Api)
            return std::nullopt;
        const ResolvedOperator &resolved = operators[node];
        if (record.direction != Direction::Forward)
            return reference::checkBackwardApi(node, resolved, context);
        if (resolved.hasFlag(OperatorFlag::Reducing))
            return collectives.checkCollective(node, context);
        return reference::checkForwardApi(node, resolved, context);
    }

    const Dump &dump;
    const TensorSource &tensors;
    NodeOperators operators;
    reference::StaleOperands staleOperands;
    reference::ModuleChecker modules;
    reference::CollectiveChecker collectives;
};

DumpChecker::DumpChecker(const Dump &dump, const TensorSource &tensors, PeerDumps peers)
    : m_checkers(std::make_unique<Checkers>(dump, tensors, std::move(peers)))
{
}

DumpChecker::~DumpChecker() = default;

RecomputedNode DumpChecker::checkNode(NodeId node, const TaskContext &task, ReferenceTensors *references) const
{
    try {
        std::optional<reference::CallCheck> check
            = m_checkers->checkRecord(node, {m_checkers->dump, m_checkers->tensors, task, references != nullptr});
        if (!check)
            return {};
        if (check->isFaulty()) {
            if (TranslatableMessage reason = m_checkers->staleOperands.findReason(node); !reason.empty())
                return {RecomputationState::MissingTensor, std::move(reason), {}};
        }
        if (references != nullptr)
            *references = std::move(check->references);
        std::ranges::sort(check->values, {}, &RecomputedValue::value);
        const TranslatableMessage limitation = check->isLastStepOnly
            ? TranslatableMessage::tr("The record holds only the call's last autograd step.")
            : TranslatableMessage();
        return {RecomputationState::Recomputed, limitation, std::move(check->values)};
    } catch (const reference::SkippedCallError &error) {
        return {error.state, error.reason, {}};
    } catch (const Error &error) {
        const Diagnostic &cause = error.diagnostic();
        if (cause.file.empty())
            return {RecomputationState::UnsupportedArguments, cause.message, {}};
        return {RecomputationState::MissingTensor,
                TranslatableMessage::tr("Cannot read %1: %2").arg(cause.file).arg(cause.message),
                {},
                true};
    }
}

} // namespace driftscope
