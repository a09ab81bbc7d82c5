// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/xlsx/FindingsSheet.h"

#include "exporters/SummaryMessages.h"
#include "exporters/xlsx/SheetCursor.h"

#include <QByteArrayList>

#include <xlsxwriter.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <utility>

namespace driftscope {
namespace {

constexpr std::size_t longestSheetList = 1000;

struct FindingsColumn
{
    TranslatableMessage heading;
    double width = 0;
};

std::vector<FindingsColumn> findingsColumns()
{
    return {{TranslatableMessage::tr("Kind"), 30},        {TranslatableMessage::tr("Node"), 38},
            {TranslatableMessage::tr("Summary"), 50},     {TranslatableMessage::tr("Evidence"), 50},
            {TranslatableMessage::tr("Next step"), 42},   {TranslatableMessage::tr("Target source"), 46},
            {TranslatableMessage::tr("Bench source"), 46}};
}

/// About how many lines a text takes in a column. LibreOffice does not fit a row's height to its text.
std::size_t wrappedLineCount(std::string_view text, double width)
{
    constexpr double usedShare = 0.85; // Lines break between words.
    std::size_t lines = 0;
    for (const QByteArray &line : QByteArray(text.data(), std::ssize(text)).split('\n'))
        lines += 1 + static_cast<std::size_t>(static_cast<double>(line.size()) / (usedShare * width));
    return lines;
}

class FindingsSheet
{
public:
    FindingsSheet(Workbook &workbook, const Comparison &comparison, const RunContext &run,
                  SheetCursor::LinkResolver resolveLink)
        : m_cursor(workbook, std::move(resolveLink))
        , m_comparison(comparison)
        , m_run(run)
        , m_wrapped(addWrappedFormat())
        , m_link(addWrappedFormat())
    {
        constexpr lxw_col_t lastMapColumn = 24;
        format_set_font_color(m_link, 0x0b57d0);
        format_set_underline(m_link, LXW_UNDERLINE_SINGLE);
        lxw_col_t column = 0;
        for (const FindingsColumn &described : findingsColumns()) {
            worksheet_set_column(m_cursor.sheet(), column, column, described.width, nullptr);
            ++column;
        }
        worksheet_set_column(m_cursor.sheet(), column, lastMapColumn, 22, nullptr);
    }

    void write()
    {
        addVerdict();
        addOverviewSummary(m_cursor, m_run.overview);
        addFindings();
        addOverviewFigures(m_cursor, m_run.overview);
        addProblems();
    }

private:
    void addVerdict()
    {
        const Overview &overview = m_run.overview;
        lxw_format *verdict = m_cursor.workbook().addFormat();
        format_set_bold(verdict);
        format_set_font_size(verdict, 14);
        format_set_bg_color(verdict, getFill(overview.verdictStatus).value_or(0xc6efce));
        worksheet_set_row(m_cursor.sheet(), m_cursor.row(), 24, nullptr);
        m_cursor.writeText(0, overview.verdict.toUtf8(), verdict);
        m_cursor.writeText(1, overview.headline.toUtf8(), m_cursor.boldFormat());
        m_cursor.advance();
        const std::vector<DumpSource> &sources = m_comparison.target().sources;
        if (overview.hasSeveralDumpPairs && sources.size() == 1) {
            const Evaluation &evaluation = *m_comparison.evaluation;
            m_cursor.addLine(
                TranslatableMessage::tr("This workbook (%1)")
                    .arg(describeLocation(sources.front().step, sources.front().rank)),
                TranslatableMessage::tr("%1. %2").arg(describe(evaluation.verdict)).arg(evaluation.headline).toUtf8());
        }
    }

    /// This comparison's findings, then those that only other steps and ranks have.
    void addFindings()
    {
        std::vector<std::pair<const Finding *, std::size_t>> findings;
        std::set<std::string_view> keys;
        for (const Finding &finding : m_comparison.evaluation->findings) {
            findings.emplace_back(&finding, m_run.dumpPairIndex);
            keys.insert(finding.key);
        }
        for (const ReportFinding &entry : m_run.overview.findings) {
            if (entry.dumpPairIndex != m_run.dumpPairIndex && !keys.contains(entry.finding.key))
                findings.emplace_back(&entry.finding, entry.dumpPairIndex);
        }
        if (findings.empty())
            return;
        std::vector<TranslatableMessage> headings;
        for (const FindingsColumn &described : findingsColumns())
            headings.push_back(described.heading);
        m_cursor.addHeadings(headings);
        for (const auto &[finding, dumpPairIndex] :
             std::span(findings).first(std::min(findings.size(), longestSheetList)))
            addFinding(*finding, dumpPairIndex);
        addRemainder(findings.size());
    }

    void addProblems()
    {
        const Diagnostics problems = sortBySeverity(m_comparison.diagnostics());
        m_cursor.advance();
        for (const Diagnostic &problem : std::span(problems).first(std::min(problems.size(), longestSheetList)))
            m_cursor.addLine(describeSeverity(problem.severity), describeProblem(problem));
        addRemainder(problems.size());
    }

    lxw_format *addWrappedFormat()
    {
        lxw_format *format = m_cursor.workbook().addFormat();
        format_set_text_wrap(format);
        format_set_align(format, LXW_ALIGN_VERTICAL_TOP);
        format_set_bottom(format, LXW_BORDER_THIN);
        format_set_bottom_color(format, 0xd0d4da);
        return format;
    }

    void addRemainder(std::size_t count)
    {
        if (count > longestSheetList)
            m_cursor.addLine(
                {}, TranslatableMessage::tr("Not listed here: %1 more.").arg(count - longestSheetList).toUtf8());
    }

    void addFinding(const Finding &finding, std::size_t dumpPairIndex)
    {
        std::string evidence;
        for (const TranslatableMessage &sentence : finding.evidence)
            evidence.append(evidence.empty() ? "" : "\n").append(sentence.toUtf8());
        const bool isLinked = m_cursor.writeLink(1, {dumpPairIndex, finding.pair, finding.row});
        const std::array texts
            = {describeKind(finding).toUtf8(),
               dumpPairIndex == m_run.dumpPairIndex ? finding.node
                                                    : TranslatableMessage::tr("%1 (%2)")
                                                          .arg(finding.node)
                                                          .arg(describeLocation(finding.step, finding.rank))
                                                          .toUtf8(),
               finding.summary.toUtf8(),
               evidence,
               finding.advice.toUtf8(),
               describeSource(finding.targetSource),
               describeSource(finding.benchSource)};
        std::size_t lines = 1;
        std::size_t column = 0;
        for (const FindingsColumn &described : findingsColumns()) {
            lines = std::max(lines, wrappedLineCount(texts[column], described.width));
            m_cursor.writeText(column, texts[column], column == 1 && isLinked ? m_link : m_wrapped);
            ++column;
        }
        constexpr std::size_t maxLines = 25; // A row is at most 409 points high.
        worksheet_set_row(m_cursor.sheet(), m_cursor.row(),
                          LXW_DEF_ROW_HEIGHT * static_cast<double>(std::min(lines, maxLines)) + 6, nullptr);
        m_cursor.advance();
    }

    SheetCursor m_cursor;
    const Comparison &m_comparison;
    const RunContext &m_run;
    lxw_format *m_wrapped;
    lxw_format *m_link;
};

} // namespace

void addFindingsSheet(Workbook &workbook, const Comparison &comparison, const SheetTable &table,
                      std::span<const AlignedValueId> rows, const RunContext *run)
{
    const Overview ownOverview = run ? Overview() : buildOverview(reportSingleComparison(comparison));
    const RunContext context = run ? *run : RunContext{ownOverview, 0};
    const Alignment &alignment = *comparison.alignment;
    Table<AlignedValueId, std::optional<std::uint32_t>> positions(alignment.rows.size());
    for (std::uint32_t position = 0; position < rows.size(); ++position)
        positions[rows[position]] = position;
    const auto resolveLink = [&](const TreeLink &link) {
        if (link.dumpPairIndex != context.dumpPairIndex)
            return std::string();
        std::optional<std::uint32_t> position = link.row ? positions[link.row] : std::nullopt;
        for (const AlignedValueId row : link.pair ? alignment.pairs[link.pair].rows : IdRange<AlignedValueId>())
            position = position ? position : positions[row];
        return position ? table.linkTo(*position) : std::string();
    };
    FindingsSheet(workbook, comparison, context, resolveLink).write();
}

} // namespace driftscope
