// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Alignment.h"

namespace driftscope {

std::string_view getKeyword(PairReason reason)
{
    static constexpr std::array<std::string_view, 11> keywords
        = {"unpaired",   "same name", "equivalent", "structure", "parameters", "forward",
           "recomputed", "fused",     "decomposed", "mapping",   "manual"};
    static_assert(keywords.size() == static_cast<std::size_t>(PairReason::Manual) + 1);
    return keywords[static_cast<std::size_t>(reason)];
}

TranslatableMessage describe(PairReason reason)
{
    switch (reason) {
    case PairReason::Unpaired:
        break;
    case PairReason::SameName:
        return TranslatableMessage::tr("same name and position");
    case PairReason::Equivalent:
        return TranslatableMessage::tr("equivalent operator");
    case PairReason::Structure:
        return TranslatableMessage::tr("same position and shapes");
    case PairReason::Parameters:
        return TranslatableMessage::tr("same weights");
    case PairReason::Forward:
        return TranslatableMessage::tr("follows its forward call");
    case PairReason::Recomputed:
        return TranslatableMessage::tr("recomputed call");
    case PairReason::Fused:
        return TranslatableMessage::tr("fused projection and its parts");
    case PairReason::Decomposed:
        return TranslatableMessage::tr("fused operator and its unfused form");
    case PairReason::Mapping:
        return TranslatableMessage::tr("mapping file");
    case PairReason::Manual:
        return TranslatableMessage::tr("paired manually");
    }
    return TranslatableMessage::tr("no counterpart");
}

} // namespace driftscope
