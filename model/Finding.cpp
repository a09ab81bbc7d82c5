// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Finding.h"

namespace driftscope {
namespace {

struct KindNames
{
    std::string_view keyword;
    TranslatableMessage label;
};

KindNames getNames(FindingKind kind)
{
    switch (kind) {
    case FindingKind::InputData:
        return {"input-data", TranslatableMessage::tr("Different input data")};
    case FindingKind::Weight:
        return {"weight", TranslatableMessage::tr("Different weight")};
    case FindingKind::Argument:
        return {"argument", TranslatableMessage::tr("Different argument")};
    case FindingKind::DTypeChange:
        return {"dtype", TranslatableMessage::tr("Different dtype")};
    case FindingKind::ShapeChange:
        return {"shape", TranslatableMessage::tr("Different shape")};
    case FindingKind::OneSidedOperator:
        return {"one-sided-operator", TranslatableMessage::tr("One-sided operator")};
    case FindingKind::WrongResult:
        return {"wrong-result", TranslatableMessage::tr("Wrong result")};
    case FindingKind::LostPrecision:
        return {"lost-precision", TranslatableMessage::tr("Lost precision")};
    case FindingKind::ChangedBetween:
        return {"changed-between", TranslatableMessage::tr("Changed between operators")};
    case FindingKind::BackwardOnly:
        return {"backward-only", TranslatableMessage::tr("Wrong gradient")};
    case FindingKind::IndexMismatch:
        return {"choice", TranslatableMessage::tr("Index mismatch")};
    case FindingKind::Overflow:
        return {"overflow", TranslatableMessage::tr("NaN or overflow")};
    case FindingKind::Growth:
        return {"growth", TranslatableMessage::tr("Growing values")};
    case FindingKind::Communication:
        return {"communication", TranslatableMessage::tr("Arrives by communication")};
    case FindingKind::ReplicaMismatch:
        return {"replica-mismatch", TranslatableMessage::tr("Replicas disagree")};
    case FindingKind::Divergence:
        return {"parting", TranslatableMessage::tr("Divergence starts")};
    case FindingKind::Spike:
        return {"spike", TranslatableMessage::tr("Spike")};
    case FindingKind::Outcome:
        return {"outcome", TranslatableMessage::tr("Outcomes differ")};
    case FindingKind::Hyperparameter:
        return {"hyperparameter", TranslatableMessage::tr("Different hyperparameter")};
    case FindingKind::WeightUpdate:
        return {"weight-update", TranslatableMessage::tr("Different weight update")};
    case FindingKind::MissingGradient:
        return {"missing-gradient", TranslatableMessage::tr("Missing gradient")};
    case FindingKind::ParameterSharing:
        return {"parameter-sharing", TranslatableMessage::tr("Different parameter sharing")};
    case FindingKind::GradientClipping:
        return {"gradient-clipping", TranslatableMessage::tr("One-sided gradient clipping")};
    case FindingKind::RandomState:
        return {"random-state", TranslatableMessage::tr("Different random numbers")};
    case FindingKind::ReducedPrecision:
        return {"reduced-precision", TranslatableMessage::tr("Reduced-precision mode")};
    case FindingKind::Configuration:
        return {"configuration", TranslatableMessage::tr("Different configuration")};
    case FindingKind::MissingTensor:
        return {"missing-tensor", TranslatableMessage::tr("Missing tensor")};
    case FindingKind::Threshold:
        break;
    }
    return {"threshold", TranslatableMessage::tr("Threshold exceeded")};
}

} // namespace

std::string_view getKeyword(FindingKind kind)
{
    return getNames(kind).keyword;
}

TranslatableMessage describe(FindingKind kind)
{
    return getNames(kind).label;
}

} // namespace driftscope
