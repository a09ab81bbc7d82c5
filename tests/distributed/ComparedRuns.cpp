// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/distributed/ComparedRuns.h"

#include <QStringList>

#include <algorithm>

namespace driftscope::test {

QString getOutcome(const ComparisonReport &result)
{
    QStringList findings;
    for (const ReportFinding &entry : result.findings) {
        findings << QStringLiteral("%1 %2 step %3 rank %4")
                        .arg(toQString(getKeyword(entry.finding.kind)), toQString(entry.finding.node))
                        .arg(entry.finding.step.value_or(-1))
                        .arg(entry.finding.rank.value_or(-1));
    }
    return findings.empty() ? toQString(getKeyword(result.verdict)) : findings.join(QStringLiteral("; "));
}

bool mentions(const std::vector<TranslatableMessage> &texts, std::string_view words)
{
    return std::ranges::any_of(texts, [&](const TranslatableMessage &text) { return text.toUtf8().contains(words); });
}

bool mentions(const Diagnostics &diagnostics, std::string_view words)
{
    return std::ranges::any_of(diagnostics,
                               [&](const Diagnostic &entry) { return mentions(std::vector{entry.message}, words); });
}

} // namespace driftscope::test
