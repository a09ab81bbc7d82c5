// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/details/DetailText.h"

#include "exporters/columns/CellReaders.h"
#include "model/Names.h"
#include "model/Recomputation.h"
#include "views/ColumnTitle.h"
#include "views/Theme.h"
#include "views/details/Emphasis.h"
#include "views/plots/PlotStyle.h"

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

QString escapedText(const QString &text)
{
    constexpr qsizetype longest = 2000;
    return (text.size() > longest ? text.left(longest) + u'…' : text).toHtmlEscaped();
}

QString inColor(const QString &text, const QColor &color)
{
    if (text.isEmpty())
        return text;
    return QStringLiteral("<span style='color:%1'>%2</span>").arg(color.name(), escapedText(text));
}

QString inBold(const QString &html)
{
    return QStringLiteral("<b>%1</b>").arg(html);
}

QString formatParagraph(const QString &html)
{
    return html.isEmpty() ? html : QStringLiteral("<p style='margin:4px 0 0 0'>%1</p>").arg(html);
}

QString getTable(const QString &rows)
{
    return QStringLiteral("<table width='100%' cellspacing='0' cellpadding='1' style='margin-top:6px'>%1</table>")
        .arg(rows);
}

QString roundedText(const Cell &cell)
{
    if (cell.kind == Cell::Kind::Text || cell.kind == Cell::Kind::Integer)
        return toQString(cell.toString());
    if (!std::isfinite(cell.number))
        return plotNumber(cell.number);
    return cell.kind == Cell::Kind::Percent ? QString::number(cell.number, 'g', 4) + u'%'
                                            : QString::number(cell.number, 'g', 7);
}

/// "float32" in any framework, and "float" for Python's "<class 'float'>".
void readPlainTypeName(const Dump &dump, ValueId value, Cell &cell)
{
    const Value &leaf = dump.values[value];
    constexpr std::string_view opening = "<class '";
    cells::readDType(dump, value, cell);
    if (leaf.isTensor() && leaf.dtype != DType::Unknown)
        cell.setText(getTraits(leaf.dtype).name);
    else if (cell.text.starts_with(opening))
        cell.setText(cell.text.substr(opening.size(), cell.text.rfind('\'') - opening.size()));
}

} // namespace

DetailText::DetailText(const Comparison &comparison, const QPalette &palette)
    : m_comparison(comparison)
    , m_alignment(*comparison.alignment)
    , m_evaluation(*comparison.evaluation)
    , m_palette(palette)
{
}

QString DetailText::ofNode(AlignedNodeId pair) const
{
    return getNames(pair) + formatParagraph(selectReason(pair)) + describeRecomputation(pair)
        + formatParagraph(inColor(getFacts(pair), mutedColor(m_palette)));
}

QString DetailText::getNames(AlignedNodeId pair) const
{
    const QString target = toQString(m_alignment.target->getName(m_alignment.pairs[pair].target));
    const QString bench = toQString(m_alignment.bench->getName(m_alignment.pairs[pair].bench));
    const QColor muted = mutedColor(m_palette);
    if (target == bench || m_alignment.isSingleRun())
        return inColor(target, muted);
    const auto line = [&](const QString &side, const QColor &color, const QString &name) {
        return QStringLiteral("<tr><td style='white-space:pre'>%1  </td><td>%2</td></tr>")
            .arg(inColor(side, color), inColor(name.isEmpty() ? tr("no such node") : name, muted));
    };
    return QStringLiteral("<table cellspacing='0' cellpadding='0'>%1%2</table>")
        .arg(line(tr("Target"), targetColor(m_palette), target), line(tr("Bench"), benchColor(m_palette), bench));
}

QString DetailText::selectReason(AlignedNodeId pair) const
{
    for (const Finding &finding : m_evaluation.findings) {
        if (finding.pair == pair)
            return escapedText(finding.summary.toQString());
        if (std::ranges::find(finding.repeats, pair) != finding.repeats.end())
            return escapedText(tr("The same cause as an earlier finding: %1").arg(finding.summary.toQString()));
    }
    const NodeEvaluation &evaluate = m_evaluation.pairs[pair];
    if (!m_alignment.getPrimaryNode(pair).hasRecord)
        return escapedText(tr("The dump has no values for this node."));
    if (m_alignment.isSingleRun())
        return {};
    QStringList sentences;
    if (!m_alignment.pairs[pair].isPaired() && m_alignment.pairs[pair].reason == PairReason::Decomposed)
        sentences << tr("The other run computes this inside a fused operator, so only the final result is compared.");
    else if (evaluate.status == Status::Unpaired)
        sentences << (m_alignment.pairs[pair].target ? tr("Only the target made this call.")
                                                     : tr("Only the bench made this call."));
    else if (evaluate.status == Status::Inherited && m_evaluation.rules == RuleSetKind::Rounding)
        sentences << tr("It propagates an error that originates elsewhere.");
    if (evaluate.error > 0 && std::isfinite(evaluate.error)) {
        sentences << (std::isfinite(evaluate.tolerance)
                          ? tr("Its outputs have a relative error of %1; the rounding tolerance is %2.")
                                .arg(plotNumber(evaluate.error), plotNumber(evaluate.tolerance))
                          : tr("Its outputs have a relative error of %1.").arg(plotNumber(evaluate.error)));
    }
    if (evaluate.worstInside == Status::Origin && evaluate.status != Status::Origin)
        sentences << tr("Error enters at a node inside it.");
    return escapedText(sentences.join(u' '));
}

QString DetailText::describeRecomputation(AlignedNodeId pair) const
{
    if (!m_comparison.recomputation)
        return {};
    const Recomputation &recomputation = *m_comparison.recomputation;
    const auto describeSide = [&](const QString &side, const RecomputedNode &node) {
        if (node.state == RecomputationState::NotApplicable)
            return QString();
        const RecomputedValue *worst = node.findWorstValue();
        if (worst == nullptr)
            return inColor(
                tr("%1: not recomputed (%2). %3").arg(side, describe(node.state).toQString(), node.reason.toQString()),
                mutedColor(m_palette));
        const QString text = tr("%1: local error %2, bound %3.")
                                 .arg(side, plotNumber(worst->localError.error), plotNumber(worst->localError.bound));
        return node.isFaulty() ? inBold(inColor(text, statusColor(Status::Origin, m_palette))) : escapedText(text);
    };
    QStringList lines = {describeSide(tr("Target"), recomputation.target.getNode(m_alignment.pairs[pair].target)),
                         describeSide(tr("Bench"), recomputation.bench.getNode(m_alignment.pairs[pair].bench))};
    float inheritedError = unknownError;
    for (const AlignedValueId row : m_alignment.pairs[pair].rows)
        inheritedError = std::fmax(inheritedError, recomputation.getInheritedError(row));
    if (!std::isnan(inheritedError))
        lines << escapedText(tr("Inherited from the inputs: %1.").arg(plotNumber(inheritedError)));
    lines.removeAll(QString());
    return formatParagraph(lines.join(QStringLiteral("<br>")));
}

QString DetailText::getFacts(AlignedNodeId id) const
{
    const AlignedNode &pair = m_alignment.pairs[id];
    const Node &node = m_alignment.getPrimaryNode(id);
    const NodeEvaluation &evaluate = m_evaluation.pairs[id];
    QStringList facts;
    if (pair.isPaired())
        facts << tr("Paired: %1, confidence %2%")
                     .arg(describe(pair.reason).toQString(), QString::number(qRound(pair.confidence * 100)));
    if (node.microStep > 0)
        facts << tr("Micro-step %1").arg(node.microStep);
    if (node.isRecomputed)
        facts << tr("Recomputed");
    const QStringList levels = {{}, tr("medium"), tr("high"), tr("critical")};
    if (evaluate.targetOverflow != OverflowLevel::None)
        facts << tr("Overflow in the target: %1").arg(levels.value(static_cast<int>(evaluate.targetOverflow)));
    if (evaluate.benchOverflow != OverflowLevel::None)
        facts << tr("Overflow in the bench: %1").arg(levels.value(static_cast<int>(evaluate.benchOverflow)));
    return facts.join(QStringLiteral(" · "));
}

QString DetailText::ofRow(AlignedValueId row) const
{
    return notesOn(row) + getSides(row) + computeMetrics(row);
}

QString DetailText::notesOn(AlignedValueId id) const
{
    const AlignedValue &row = m_alignment.rows[id];
    const TensorMetrics &metrics = m_comparison.measurements->of(id);
    const bool isTensor = m_alignment.getPrimaryValue(id).isTensor();
    QStringList notes;
    const QString nodeReason = selectReason(row.pair);
    for (const Note *note : m_evaluation.getNotes(id)) {
        if (const QString text = note->text.toQString(); escapedText(text) != nodeReason)
            notes << text;
    }
    if (!metrics.note.empty())
        notes << metrics.note.toQString();
    if (metrics.state == MeasureState::Pending)
        notes << tr("The tensors are still being measured.");
    else if (m_comparison.timeSeries)
        notes << tr("The numbers are those of step %1.").arg(m_evaluation.shownSteps[id]);
    else if (isTensor && metrics.state != MeasureState::Measured && m_evaluation.rows[id].error > 0
             && !m_comparison.reportedResults && m_alignment.mode() >= DumpMode::Statistics)
        notes << tr("The error is an estimate from statistics.");
    if (row.tokenScope == TokenScope::Whole
        && ((row.target && m_alignment.target->values[row.target].derivation)
            || (row.bench && m_alignment.bench->values[row.bench].derivation)))
        notes << tr("This tensor is assembled from parts, so its statistics are estimates.");
    notes.removeDuplicates();

    QString html = escapedText(notes.join(u' '));
    const auto edge = std::ranges::lower_bound(m_evaluation.flow, id, {}, &FlowEdge::to);
    if (edge != m_evaluation.flow.end() && edge->to == id) {
        const AlignedNodeId producer = m_alignment.rows[edge->from].pair;
        const QString name
            = describeNode(m_alignment.getPrimaryDump(producer), m_alignment.getPrimaryNodeId(producer)).toQString();
        const QString link
            = QStringLiteral("<a href='row:%1'>%2</a>")
                  .arg(QString::number(edge->from.index()), inColor(name, m_palette.color(QPalette::Link)));
        html += u' ' + (edge->confidence < 0.75F ? tr("It may come from %1.") : tr("It comes from %1.")).arg(link);
    }
    return formatParagraph(html.trimmed());
}

QString DetailText::getSides(AlignedValueId id) const
{
    const AlignedValue &row = m_alignment.rows[id];
    const bool hasBench = !m_alignment.isSingleRun();
    QString rows;
    const auto addLine = [&](const QString &label, const QString &target, const QString &bench) {
        rows += QStringLiteral("<tr><td width='30%'>%1</td><td width='35%'>%2</td><td width='35%'>%3</td></tr>")
                    .arg(inColor(label, mutedColor(m_palette)), target, hasBench ? bench : QString());
    };
    const auto add = [&](const QString &label, bool mustAgree, const auto &read) {
        const auto getText = [&](const Dump &dump, ValueId value) {
            Cell cell;
            if (value)
                read(dump, value, cell);
            return !value || cell.text == cells::notApplicable ? QString() : roundedText(cell);
        };
        const QString target = getText(*m_alignment.target, row.target);
        const QString bench = getText(*m_alignment.bench, row.bench);
        const auto formatHtml = [&](const QString &text) {
            const bool differs = mustAgree && !target.isEmpty() && !bench.isEmpty() && target != bench;
            if (text.isEmpty())
                return inColor(QStringLiteral("–"), mutedColor(m_palette));
            return differs || text == u"NaN" || text.endsWith(u"Inf")
                ? inBold(inColor(text, statusColor(Status::Origin, m_palette)))
                : escapedText(text);
        };
        if (!target.isEmpty() || !bench.isEmpty())
            addLine(label, formatHtml(target), formatHtml(bench));
    };

    if (hasBench)
        addLine({}, inBold(inColor(tr("Target"), targetColor(m_palette))),
                inBold(inColor(tr("Bench"), benchColor(m_palette))));
    const bool isTensor = m_alignment.getPrimaryValue(id).isTensor();
    const bool isFaulty = isDifferenceFaulty(m_comparison, id);
    add(tr("Type"), isTensor ? isDTypeFaulty(m_comparison, id) : isFaulty, readPlainTypeName);
    if (!isTensor) {
        add(tr("Value"), isFaulty && row.isPaired() && nonTensorValuesDiffer(m_alignment, id),
            [](const Dump &dump, ValueId value, Cell &cell) {
                cell.setText(dump.values[value].kind == ValueKind::Null ? "None"
                                                                        : dump.strings[dump.values[value].text]);
            });
        return getTable(rows);
    }
    if (!m_comparison.timeSeries)
        add(tr("Shape"), isFaulty && !row.isReshaped, cells::readShape);
    const QStringList labels = {tr("Maximum"), tr("Minimum"), tr("Mean"), tr("L2 norm")};
    for (const Statistic which : allStatistics) {
        add(labels.value(static_cast<int>(which)), false, [which](const Dump &dump, ValueId value, Cell &cell) {
            if (dump.values[value].statistic(which))
                cells::readStatistic(dump, value, which, cell);
        });
    }
    add(tr("Checksum"), isFaulty, cells::readChecksum);
    add(tr("requires_grad"), true, cells::readRequiresGrad);
    return getTable(rows);
}

QString DetailText::computeMetrics(AlignedValueId row) const
{
    if (!m_alignment.rows[row].isPaired() || !m_alignment.getPrimaryValue(row).isTensor())
        return {};
    QString rows;
    const auto add = [&](const QString &label, const QString &description, const QString &value) {
        rows += QStringLiteral("<tr><td width='65%'><span title=\"%1\">%2</span></td><td width='35%'>%3</td></tr>")
                    .arg(escapedText(description), inColor(label, mutedColor(m_palette)), escapedText(value));
    };
    for (const Column &column : getColumns(m_comparison)) {
        // The only other whole numbers are counts of unusual elements, which matter when there are some.
        Cell cell;
        const bool isCount = column.header.ends_with(" Count");
        if (column.isMetric || isCount)
            column.read(m_comparison, row, cell);
        if (cell.kind != Cell::Kind::Text && (!isCount || cell.number > 0))
            add(formatTitle(column), column.description.toQString(), roundedText(cell));
    }
    if (const TensorMetrics *metrics = m_comparison.measurements->measured(row))
        add(tr("Elements that differ"), {}, tr("%L1 of %L2").arg(metrics->differingCount).arg(metrics->elementCount));
    return rows.isEmpty()
        ? rows
        : getTable(QStringLiteral("<tr><td><b>%1</b></td><td><b>%2</b></td></tr>").arg(tr("Metrics"), tr("Of the pair"))
                   + rows);
}

} // namespace driftscope
