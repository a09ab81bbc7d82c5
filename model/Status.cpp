// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Status.h"

#include <algorithm>
#include <array>

namespace driftscope {
namespace {

constexpr std::array<std::string_view, 4> rulesKeywords = {"rounding", "exact", "msprobe", "msprobe-classic"};

template<typename Enum>
std::string_view getKeywordAt(Enum value, std::initializer_list<std::string_view> keywords)
{
    return std::data(keywords)[static_cast<std::size_t>(value)];
}

} // namespace

std::string_view getKeyword(Status status)
{
    return getKeywordAt(status, {"identical", "rounding", "not compared", "unpaired", "inherited", "origin"});
}

std::string_view getResultKeyword(Status status)
{
    return getKeywordAt(status, {"pass", "pass", "skipped", "unmatched", "warning", "error"});
}

std::string_view getKeyword(Verdict verdict)
{
    return getKeywordAt(verdict, {"match", "inconclusive", "diverged"});
}

std::string_view getKeyword(OverflowLevel level)
{
    return getKeywordAt(level, {"", "medium", "high", "critical"});
}

std::string_view getKeyword(RuleSetKind rules)
{
    return rulesKeywords[static_cast<std::size_t>(rules)];
}

std::optional<RuleSetKind> parseRuleSetKind(std::string_view keyword)
{
    const auto *found = std::ranges::find(rulesKeywords, keyword);
    return found == rulesKeywords.end() ? std::nullopt
                                        : std::optional(static_cast<RuleSetKind>(found - rulesKeywords.begin()));
}

TranslatableMessage describe(Status status, RuleSetKind rules)
{
    const bool usesThresholds = rules == RuleSetKind::Msprobe || rules == RuleSetKind::MsprobeClassic;
    switch (status) {
    case Status::Identical:
        return TranslatableMessage::tr("identical");
    case Status::Rounding:
        return usesThresholds ? TranslatableMessage::tr("pass") : TranslatableMessage::tr("rounding");
    case Status::NotCompared:
        break;
    case Status::Unpaired:
        return TranslatableMessage::tr("unpaired");
    case Status::Inherited:
        return usesThresholds ? TranslatableMessage::tr("warning") : TranslatableMessage::tr("inherited");
    case Status::Origin:
        return usesThresholds ? TranslatableMessage::tr("error") : TranslatableMessage::tr("origin");
    }
    return TranslatableMessage::tr("not compared");
}

TranslatableMessage describe(Verdict verdict)
{
    if (verdict == Verdict::Inconclusive)
        return TranslatableMessage::tr("Inconclusive");
    return verdict == Verdict::Match ? TranslatableMessage::tr("Match") : TranslatableMessage::tr("Diverged");
}

} // namespace driftscope
