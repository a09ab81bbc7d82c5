// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/training/TrainingFindings.h"

#include "compare/training/ParameterFindings.h"
#include "compare/training/UpdateFindings.h"
#include "model/RecordLoss.h"

namespace driftscope {

void addTrainingFindings(const RuleInput &ruleInput, EvaluationBuilder &builder)
{
    if (ruleInput.alignment.isSingleRun() || !builder.evaluation().outcomes)
        return;
    if (!haveWholeSteps(*ruleInput.alignment.target, *ruleInput.alignment.bench))
        return;
    addParameterFindings(ruleInput, builder);
    addUpdateFindings(ruleInput.alignment, builder);
}

} // namespace driftscope
