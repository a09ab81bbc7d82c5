// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TranslatableMessage.h"

#include <cstdint>
#include <optional>

namespace driftscope {

/// From best to worst. Under the threshold rule sets, Rounding is a pass, Inherited a warning and Origin an error.
enum class Status : std::uint8_t { Identical, Rounding, NotCompared, Unpaired, Inherited, Origin };
inline constexpr std::size_t statusCount = 6;

enum class Verdict : std::uint8_t { Match, Inconclusive, Diverged };

enum class RuleSetKind : std::uint8_t { Rounding, Exact, Msprobe, MsprobeClassic };

enum class OverflowLevel : std::uint8_t { None, Medium, High, Critical };

/// The untranslated words of reports and JSON: "not compared", "skipped", "diverged", "msprobe-classic", "high".
std::string_view getKeyword(Status status);
std::string_view getResultKeyword(Status status);
std::string_view getKeyword(Verdict verdict);
std::string_view getKeyword(RuleSetKind rules);
std::string_view getKeyword(OverflowLevel level);
std::optional<RuleSetKind> parseRuleSetKind(std::string_view keyword);

/// The word that a person sees, which depends on who judged.
TranslatableMessage describe(Status status, RuleSetKind rules);
TranslatableMessage describe(Verdict verdict);

} // namespace driftscope
