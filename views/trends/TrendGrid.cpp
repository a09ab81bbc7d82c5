// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/trends/TrendGrid.h"

#include "base/Parallel.h"
#include "compare/timeseries/TimeSeriesReader.h"
#include "views/plots/PlotStyle.h"

#include <map>

namespace driftscope {
namespace {

bool isChosen(const QString &node, const TrendChoice &choice)
{
    return (choice.metric.isEmpty() || node.startsWith(choice.metric + u'/'))
        && node.contains(choice.filter, Qt::CaseInsensitive);
}

void addTrendLine(TrendGrid &grid, const QString &node, const TrendChoice &choice)
{
    grid.nodes << node;
    grid.heat.rows << (choice.metric.isEmpty() ? node : node.mid(choice.metric.size() + 1));
}

double heatOfGap(double gap)
{
    constexpr double decades = 4;
    return 1 + std::log10(gap) / decades;
}

/// Tensors differ in size by orders of magnitude, so each line is coloured against its own typical number.
void turnSizesIntoHeat(std::span<float> numbers)
{
    double sum = 0;
    double count = 0;
    for (float &number : numbers) {
        number = std::log10(std::abs(number));
        sum += std::isfinite(number) ? number : 0;
        count += std::isfinite(number) ? 1 : 0;
    }
    const auto typical = static_cast<float>(sum / std::max(count, 1.0));
    for (float &number : numbers)
        number = 0.35F + 0.7F * (number - typical);
}

/// The numbers behind a grid by steps.
class StepNumbers
{
public:
    StepNumbers(ComparisonPtr comparison, std::optional<Quantity> quantity)
        : m_comparison(std::move(comparison))
        , m_quantity(quantity)
        , m_benchColumns(targetSeries().steps.size())
    {
        if (m_comparison->alignment->isSingleRun())
            return;
        for (const trends::SharedStep index : trends::findSharedSteps(targetSeries(), *m_comparison->timeSeries->bench))
            m_benchColumns[index.target] = index.bench;
    }

    const TimeSeriesTable &targetSeries() const { return *m_comparison->timeSeries->target; }

    void fillLine(AlignedValueId row, std::span<const float> negligible, std::span<HeatCell> cells) const
    {
        const auto [target, bench] = getReaders(row);
        std::vector<float> heats(cells.size());
        for (std::size_t index = 0; index < cells.size(); ++index) {
            const std::optional<std::size_t> other = m_benchColumns[index];
            if (m_quantity)
                heats[index] = target.read(*m_quantity, index);
            else if (bench && other)
                heats[index] = static_cast<float>(
                    heatOfGap(computeLogRatio(target, *bench, {index, *other}, negligible[index]).size));
            else
                heats[index] = std::numeric_limits<float>::quiet_NaN();
        }
        if (m_quantity)
            turnSizesIntoHeat(heats);

        const Status status = m_comparison->evaluation->rows[row].status;
        const std::int32_t shownStep = m_comparison->evaluation->shownSteps[row];
        for (std::size_t index = 0; index < cells.size(); ++index) {
            const bool isFlagged = status >= Status::Inherited && targetSeries().steps[index] >= shownStep;
            if (isFlagged && targetSeries().steps[index] == shownStep)
                cells[index] = {status, 1};
            else if (isFlagged && target.isBroken(index))
                cells[index] = {Status::Inherited, 1};
            else if (!std::isnan(heats[index]))
                cells[index]
                    = isFlagged && !m_quantity ? HeatCell(Status::Inherited, heats[index]) : HeatCell(heats[index]);
        }
    }

    QStringList describe(AlignedValueId row, std::size_t index) const
    {
        const auto [target, bench] = getReaders(row);
        const auto getNumber = [&](const trends::TimeSeriesReader &reader, std::size_t column) {
            if (!reader.isRecorded(column))
                return TranslatableMessage::tr("no record").toQString();
            return plotNumber(m_quantity ? reader.read(*m_quantity, column) : reader.size(column));
        };
        const QString quantity
            = describeQuantity(m_quantity.value_or(target.hasNorm() ? Quantity::Norm : Quantity::Max));
        const Dump &dump = m_comparison->target();
        QStringList lines
            = {toQString(dump.getName(m_comparison->alignment->getPrimaryValue(row).node)),
               TranslatableMessage::tr("Step %1").arg(targetSeries().steps[index]).toQString(),
               TranslatableMessage::tr("%1 in the target: %2").toQString().arg(quantity, getNumber(target, index))};
        if (const std::optional<std::size_t> other = m_benchColumns[index]; bench && other)
            lines
                << TranslatableMessage::tr("%1 in the bench: %2").toQString().arg(quantity, getNumber(*bench, *other));
        return lines;
    }

private:
    std::pair<trends::TimeSeriesReader, std::optional<trends::TimeSeriesReader>> getReaders(AlignedValueId id) const
    {
        const AlignedValue &row = m_comparison->alignment->rows[id];
        return {trends::TimeSeriesReader(targetSeries().tracks[row.target]),
                row.bench ? std::optional(trends::TimeSeriesReader(m_comparison->timeSeries->bench->tracks[row.bench]))
                          : std::nullopt};
    }

    ComparisonPtr m_comparison;
    std::optional<Quantity> m_quantity;
    std::vector<std::optional<std::size_t>> m_benchColumns;
};

} // namespace

QString describeQuantity(std::optional<Quantity> quantity)
{
    const std::array<TranslatableMessage, quantityCount> names
        = {TranslatableMessage::tr("Max"),  TranslatableMessage::tr("Min"),   TranslatableMessage::tr("Mean"),
           TranslatableMessage::tr("Norm"), TranslatableMessage::tr("Zeros"), TranslatableMessage::tr("NaN count")};
    return (quantity ? names[static_cast<std::size_t>(*quantity)]
                     : TranslatableMessage::tr("Difference from the bench"))
        .toQString();
}

TrendGrid gridBySteps(const ComparisonPtr &comparison, const TrendChoice &choice, const TaskContext &task)
{
    const Alignment &alignment = *comparison->alignment;
    const Dump &dump = comparison->target();
    const auto numbers = std::make_shared<const StepNumbers>(comparison, choice.quantity);
    TrendGrid grid;
    grid.heat.columnTitle = TranslatableMessage::tr("Step").toQString();
    for (const std::int32_t step : numbers->targetSeries().steps)
        grid.heat.columns << QString::number(step);

    const std::size_t width = numbers->targetSeries().steps.size();
    std::vector<AlignedValueId> rows;
    for (const IdRange<ValueId> metric : trends::computeMetrics(dump)) {
        const std::size_t first = rows.size();
        for (const ValueId value : metric) {
            const NodeId node = dump.values[value].node;
            if (const QString name = toQString(dump.getName(node)); isChosen(name, choice)) {
                addTrendLine(grid, name, choice);
                rows.push_back(alignment.pairs[alignment.pairOfTarget[node]].rows[0]);
            }
        }
        const std::vector<float> negligible = choice.quantity || rows.size() == first
            ? std::vector<float>()
            : trends::computeNegligibleSizes(numbers->targetSeries(), metric);
        grid.heat.cells.resize(rows.size() * width);
        parallelFor(rows.size() - first, [&](std::size_t index) {
            task.throwIfCancelled();
            const std::size_t line = first + index;
            numbers->fillLine(rows[line], negligible, std::span(grid.heat.cells).subspan(line * width, width));
        });
    }
    grid.heat.describe = [numbers, rows](QPoint cell) { return numbers->describe(rows[cell.y()], cell.x()); };
    return grid;
}

TrendGrid gridByRanks(const ComparisonReportPtr &result, const TrendChoice &choice)
{
    TrendGrid grid;
    grid.heat.columnTitle = TranslatableMessage::tr("Rank").toQString();
    for (std::size_t dumpPairIndex = 0; dumpPairIndex < result->dumpPairs.size(); ++dumpPairIndex) {
        if (!result->dumpPairs[dumpPairIndex].trace.tracks.empty()) {
            grid.dumpPairs.push_back(dumpPairIndex);
            grid.heat.columns << QString::number(result->dumpPairs[dumpPairIndex].dumpPair.rank().value_or(0));
        }
    }
    const std::size_t width = grid.dumpPairs.size();
    std::map<std::string_view, std::size_t> getLine;
    std::vector<const TimeSeriesSummary *> briefs;
    for (std::size_t column = 0; column < width; ++column) {
        for (const TimeSeriesSummary &track : result->dumpPairs[grid.dumpPairs[column]].trace.tracks) {
            const QString name = toQString(track.node);
            if (!isChosen(name, choice))
                continue;
            const auto [line, isNew] = getLine.try_emplace(track.node, getLine.size());
            if (isNew)
                addTrendLine(grid, name, choice);
            briefs.resize(getLine.size() * width);
            briefs[line->second * width + column] = &track;
        }
    }

    const bool isSingleRun = result->dumpPairs.front().dumpPair.bench.empty();
    std::vector<float> heats;
    heats.reserve(briefs.size());
    for (const TimeSeriesSummary *brief : briefs)
        heats.push_back(!brief            ? unknownError
                            : isSingleRun ? brief->error
                                          : static_cast<float>(heatOfGap(brief->error)));
    for (std::size_t first = 0; isSingleRun && first < heats.size(); first += width)
        turnSizesIntoHeat(std::span(heats).subspan(first, width));
    grid.heat.cells.resize(briefs.size());
    for (std::size_t index = 0; index < briefs.size(); ++index) {
        // Judged alone, a rank takes what it received for an origin.
        const Status worst = result->dumpPairs[grid.dumpPairs[index % width]].worst;
        if (briefs[index] && briefs[index]->status >= Status::Inherited)
            grid.heat.cells[index]
                = {std::min(briefs[index]->status, worst), std::isnan(heats[index]) ? 1 : heats[index]};
        else if (!std::isnan(heats[index]))
            grid.heat.cells[index] = HeatCell(heats[index]);
    }
    grid.heat.getText = [result, briefs, width](QPoint cell) {
        const TimeSeriesSummary &brief = *briefs[cell.y() * width + cell.x()];
        return brief.status >= Status::Inherited ? TranslatableMessage::tr("step %1").arg(brief.step).toQString()
                                                 : plotNumber(brief.error);
    };
    grid.heat.describe = [result, briefs, width, isSingleRun](QPoint cell) -> QStringList {
        const TimeSeriesSummary *brief = briefs[cell.y() * width + cell.x()];
        if (!brief)
            return {TranslatableMessage::tr("This rank did not record the tensor.").toQString()};
        return {toQString(brief->node), TranslatableMessage::tr("Step %1").arg(brief->step).toQString(),
                (isSingleRun ? TranslatableMessage::tr("Size: %1")
                             : TranslatableMessage::tr("Difference from the bench: %1"))
                    .arg(brief->error)
                    .toQString()};
    };
    return grid;
}

} // namespace driftscope
