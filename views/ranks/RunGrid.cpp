// SPDX-License-Identifier: GPL-3.0-or-later
#include "views/ranks/RunGrid.h"

#include "model/NumberPhrases.h"
#include "views/Workspace.h"

#include <map>

namespace driftscope {
namespace {

QString formatRankLabel(const DumpPair &dumpPair, bool namesDirectory)
{
    std::vector<int> ranks;
    ranks.reserve(dumpPair.target.size());
    for (const DumpSource &source : dumpPair.target)
        ranks.push_back(source.rank.value_or(0));
    if (!namesDirectory)
        return toQString(listNumbers(ranks));
    const QString file = toQString(dumpPair.target.front().file);
    return QStringLiteral("%1 (%2/…/%3)")
        .arg(toQString(listNumbers(ranks)), file.section(u'/', -4, -4), file.section(u'/', -1));
}

} // namespace

RunGrid::RunGrid(ComparisonReportPtr concluded)
    : result(std::move(concluded))
{
    // Directories of several runs repeat a step and rank. Each repeat gets a row of its own.
    using RowKey = std::pair<int, int>;
    std::map<std::pair<int, int>, int> repeats;
    std::map<int, int> columnOfStep;
    std::map<RowKey, std::size_t> firstOfRow;
    std::vector<RowKey> rowKeys;
    for (const DumpPairSummary &summary : result->dumpPairs) {
        const int step = summary.dumpPair.step().value_or(0);
        const int rank = summary.dumpPair.rank().value_or(0);
        rowKeys.emplace_back(repeats[{step, rank}]++, rank);
        firstOfRow.try_emplace(rowKeys.back(), rowKeys.size() - 1);
        columnOfStep[step] = 0;
    }
    for (auto &[step, column] : columnOfStep) {
        column = static_cast<int>(steps.size());
        steps << QString::number(step);
    }
    std::map<RowKey, int> rowOfKey;
    for (const auto &[key, dumpPair] : firstOfRow) {
        rowOfKey[key] = static_cast<int>(ranks.size());
        ranks << formatRankLabel(result->dumpPairs[dumpPair].dumpPair, repeats.size() < rowKeys.size());
    }

    dumpPairs.resize(static_cast<std::size_t>(steps.size() * ranks.size()));
    for (std::size_t dumpPairIndex = 0; dumpPairIndex < rowKeys.size(); ++dumpPairIndex) {
        const int column = columnOfStep[result->dumpPairs[dumpPairIndex].dumpPair.step().value_or(0)];
        const QPoint cell = cells.emplace_back(column, rowOfKey[rowKeys[dumpPairIndex]]);
        dumpPairs[cell.y() * steps.size() + cell.x()] = dumpPairIndex;
    }
}

std::optional<std::size_t> RunGrid::getOpenDumpPairIndex(const Workspace &workspace) const
{
    const bool isOpen = workspace.comparison() && workspace.dumpPairIndex() < cells.size();
    return isOpen ? std::optional(workspace.dumpPairIndex()) : std::nullopt;
}

QString RunGrid::getLocation(QPoint cell) const
{
    return TranslatableMessage::tr("Step %1, rank %2")
        .arg(steps[cell.x()].toStdString())
        .arg(ranks[cell.y()].toStdString())
        .toQString();
}

} // namespace driftscope
