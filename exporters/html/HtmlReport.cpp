// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/html/HtmlReport.h"

#include "base/AtomicFile.h"
#include "exporters/Reports.h"
#include "exporters/SummaryMessages.h"
#include "exporters/html/Sections.h"

#include <algorithm>
#include <array>
#include <utility>

namespace driftscope {
namespace {

std::span<const ReportFinding> getFindingsOnPage(const Overview &overview)
{
    return std::span(overview.findings).first(std::min(overview.findings.size(), findingsOnPage));
}

Markup formatProblems(const Overview &overview)
{
    constexpr std::array tones = {Status::NotCompared, Status::Inherited, Status::Origin};
    Markup list;
    for (const Diagnostic &problem :
         std::span(overview.problems).first(std::min(overview.problems.size(), longestPageList))) {
        list << "<p><span class=\"badge " << getStyleClass(tones[static_cast<std::size_t>(problem.severity)]) << "\">"
             << describeSeverity(problem.severity) << "</span> " << describeProblem(problem) << "</p>\n";
    }
    return list << formatRemainder(overview.problemCount, longestPageList);
}

Markup titledCard(const TranslatableMessage &title, const Markup &content)
{
    if (content.html().empty())
        return {};
    return Markup() << "<section class=\"card\"><h2>" << title << "</h2>" << content << "</section>\n";
}

} // namespace

Markup formatFactRow(const TranslatableMessage &label, const Markup &value)
{
    if (value.html().empty())
        return {};
    return Markup() << "<tr><th>" << label << "</th><td>" << value << "</td></tr>\n";
}

Markup formatRemainder(std::size_t count, std::size_t shownCount)
{
    if (count <= shownCount)
        return {};
    return Markup() << "<p class=\"muted\">"
                    << TranslatableMessage::tr("Not listed here: %1 more.").arg(count - shownCount) << "</p>";
}

HtmlReport::HtmlReport(const Overview &overview)
    : m_overview(overview)
    , m_detailedDumpPairs({overview.focusIndex})
{
    constexpr std::size_t maxDetailedCount = 4;
    for (const ReportFinding &entry : getFindingsOnPage(overview)) {
        if (m_detailedDumpPairs.size() < maxDetailedCount)
            m_detailedDumpPairs.insert(entry.dumpPairIndex);
    }
}

void HtmlReport::addComparison(std::size_t dumpPairIndex, const Comparison &comparison)
{
    if (!m_detailedDumpPairs.contains(dumpPairIndex))
        return;
    const std::scoped_lock lock(m_mutex);
    const auto isValid = [&](AlignedNodeId pair) { return pair && pair.index() < comparison.alignment->pairs.size(); };
    FindingNumbers numbers;
    std::size_t number = 0;
    for (const auto &[finding, index, indexInSummary] : getFindingsOnPage(m_overview)) {
        ++number;
        if (index != dumpPairIndex || !isValid(finding.pair))
            continue;
        m_valueTables[number] = formatValueTable(comparison, finding.pair, number == 1);
        if (!finding.isSuppressed)
            numbers.emplace(finding.pair, number);
    }
    std::set<AlignedNodeId> linkedNodes;
    for (const TreeLink &link : m_overview.listLinks()) {
        if (link.dumpPairIndex == dumpPairIndex && isValid(link.pair))
            linkedNodes.insert(link.pair);
    }
    Markup tree = suspectTree(comparison, numbers);
    if (!linkedNodes.empty()) {
        tree << "<details><summary>" << TranslatableMessage::tr("Nodes that the overview links to") << "</summary>"
             << formatLinkedTree(comparison, dumpPairIndex, linkedNodes) << "</details>";
    }
    const std::vector<DumpSource> &sources = comparison.target().sources;
    const TranslatableMessage location = m_overview.hasSeveralDumpPairs && !sources.empty()
        ? describeLocation(sources.front().step, sources.front().rank)
        : TranslatableMessage();
    m_sections[dumpPairIndex] << "<h2 id=\"tree-" << dumpPairIndex << "\">"
                              << (location.empty() ? TranslatableMessage::tr("Tree")
                                                   : TranslatableMessage::tr("Tree of %1").arg(location))
                              << "</h2>"
                              << titledCard(TranslatableMessage::tr("Relative error of each node's outputs"),
                                            errorPlot(comparison, numbers))
                              << titledCard(numbers.empty() ? TranslatableMessage::tr("The top of the tree")
                                                            : TranslatableMessage::tr("Around the findings"),
                                            tree);
}

Markup HtmlReport::formatLink(const TreeLink &link) const
{
    const std::span<const ReportFinding> findings = getFindingsOnPage(m_overview);
    const auto found = std::ranges::find_if(findings, [&](const ReportFinding &entry) {
        return link.pair && entry.dumpPairIndex == link.dumpPairIndex && entry.finding.pair == link.pair;
    });
    if (found != findings.end())
        return Markup() << " href=\"#finding-" << static_cast<std::size_t>(found - findings.begin() + 1) << "\"";
    if (!m_sections.contains(link.dumpPairIndex))
        return {};
    return link.pair ? Markup() << " href=\"#" << formatNodeAnchor(link.dumpPairIndex, link.pair) << "\""
                     : Markup() << " href=\"#tree-" << link.dumpPairIndex << "\"";
}

void HtmlReport::write(const std::string &file, const TaskContext &task) const
{
    Markup page;
    page << R"(<!DOCTYPE html>
<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Driftscope: )"
         << m_overview.verdict << "</title>\n"
         << formatStyleSheet() << "</head><body><main>\n"
         << formatOverview(m_overview, [this](const TreeLink &link) { return formatLink(link); });
    if (!m_overview.findings.empty())
        page << "<h2>" << TranslatableMessage::tr("Findings in detail") << "</h2>\n";
    for (std::size_t number = 1; number <= getFindingsOnPage(m_overview).size(); ++number) {
        const auto table = m_valueTables.find(number);
        page << formatFindingCard(m_overview, number, table == m_valueTables.end() ? Markup() : table->second);
    }
    page << formatRemainder(m_overview.findingCount, findingsOnPage);
    for (const auto &[dumpPairIndex, section] : m_sections)
        page << section;
    page << titledCard(TranslatableMessage::tr("Problems and notes"), formatProblems(m_overview))
         << "<footer>Driftscope " DRIFTSCOPE_VERSION "</footer></main></body></html>\n";
    task.throwIfCancelled();
    writeFileAtomically(file, page.html());
}

void writeHtml(const Comparison &comparison, const std::string &file, const TaskContext &task)
{
    const Overview overview = buildOverview(reportSingleComparison(comparison));
    HtmlReport report(overview);
    report.addComparison(0, comparison);
    report.write(file, task);
}

} // namespace driftscope
