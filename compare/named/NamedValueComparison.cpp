// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/NamedValueComparison.h"

#include "compare/named/checkpoints/CheckpointAlignment.h"
#include "compare/named/checkpoints/CheckpointRules.h"
#include "compare/named/tables/CheckResultRules.h"
#include "compare/named/tables/ConfigurationRules.h"
#include "compare/named/tables/TableAlignment.h"
#include "model/InputKind.h"

namespace driftscope {

bool comparesNamedValues(const Dump &target, const Dump *bench)
{
    return holdsNamedValues(target) || (bench && holdsNamedValues(*bench));
}

Alignment alignNamedValues(DumpPtr target, DumpPtr bench, const Mapping &mapping, const TensorSource &tensors,
                           const TaskContext &task)
{
    task.report(Stage::Align, 0, 1);
    for (const DumpPtr &side : {target, bench}) {
        if (!bench || !holdsTextValues(*side))
            continue;
        const std::string &file = side->sources.front().file;
        if (getInputKind(*side) == InputKind::CheckResults)
            throw Error(file,
                        TranslatableMessage::tr("A result file contains both runs. Open it without a second dump."));
        if (getInputKind(*target) != getInputKind(*bench))
            throw Error(file,
                        TranslatableMessage::tr("A configuration can only be compared with another configuration."));
    }
    return holdsTextValues(*target) ? alignTables(std::move(target), std::move(bench))
                                    : alignCheckpoints(target, bench, mapping, tensors, task);
}

const RuleSet *findNamedValueRules(RuleSetKind rules, const Alignment &alignment)
{
    const InputKind kind = getInputKind(*alignment.target);
    if (kind == InputKind::Configuration)
        return &getConfigurationRules();
    if (kind == InputKind::CheckResults)
        return &getCheckResultRules();
    const bool usesThresholds = rules == RuleSetKind::Msprobe || rules == RuleSetKind::MsprobeClassic;
    return kind == InputKind::NamedTensors && !alignment.isSingleRun() && !usesThresholds ? &getCheckpointRules()
                                                                                          : nullptr;
}

} // namespace driftscope
