// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/LocalError.h"

#include <array>
#include <utility>

namespace driftscope {

std::string_view getKeyword(RecomputationState state)
{
    constexpr std::array keywords
        = {"not-applicable",   "recomputed", "unknown-operator", "unsupported-arguments", "missing-tensor",
           "nondeterministic", "too-large",  "missing-ranks",    "last-autograd-step"};
    return keywords.at(std::to_underlying(state));
}

std::string_view getKeyword(LocalErrorPattern pattern)
{
    constexpr std::array keywords
        = {"none",      "gain",     "offset", "rounding",  "tf32",        "hf32",       "zeroed-tail",
           "stale-row", "no-write", "region", "row-gains", "permutation", "saturation", "non-finite"};
    return keywords.at(std::to_underlying(pattern));
}

TranslatableMessage describe(RecomputationState state)
{
    switch (state) {
    case RecomputationState::NotApplicable:
        return {};
    case RecomputationState::Recomputed:
        return TranslatableMessage::tr("recomputed");
    case RecomputationState::UnknownOperator:
        return TranslatableMessage::tr("no reference function");
    case RecomputationState::UnsupportedArguments:
        return TranslatableMessage::tr("unsupported arguments");
    case RecomputationState::MissingTensor:
        return TranslatableMessage::tr("missing or unreadable tensor");
    case RecomputationState::Nondeterministic:
        return TranslatableMessage::tr("random or uninitialized result");
    case RecomputationState::TooLarge:
        return TranslatableMessage::tr("operands exceed the memory limit");
    case RecomputationState::MissingRanks:
        return TranslatableMessage::tr("other ranks are missing");
    case RecomputationState::LastAutogradStep:
        return TranslatableMessage::tr("only the last autograd step is recorded");
    }
    return {};
}

} // namespace driftscope
