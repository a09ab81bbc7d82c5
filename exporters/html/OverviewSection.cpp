// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/SummaryMessages.h"
#include "exporters/html/Sections.h"

#include <algorithm>

namespace driftscope {
namespace {

Markup formatStatusText(Status status, const TranslatableMessage &text)
{
    return Markup() << "<span class=\"status " << getStyleClass(status) << "\">" << text << "</span>";
}

Markup formatVerdictCard(const Overview &overview)
{
    const auto formatPath
        = [](const std::string &path) { return path.empty() ? Markup() : Markup() << "<code>" << path << "</code>"; };
    return Markup() << "<header class=\"card " << getStyleClass(overview.verdictStatus) << "\"><h1>" << overview.verdict
                    << "</h1><p class=\"headline\">" << overview.headline << R"(</p><table class="facts small">)"
                    << formatFactRow(TranslatableMessage::tr("Sensitivity"), Markup() << overview.sensitivity)
                    << formatFactRow(TranslatableMessage::tr("Target"), formatPath(overview.targetPath))
                    << formatFactRow(TranslatableMessage::tr("Bench"), formatPath(overview.benchPath))
                    << formatFactRow(TranslatableMessage::tr("Scope"), Markup() << overview.scope)
                    << "</table></header>\n";
}

Markup formatTiles(const Overview &overview, const LinkFormatter &formatLink)
{
    Markup tiles;
    for (const OverviewTile &tile : overview.tiles) {
        tiles << R"(<a class="card tile")" << formatLink(tile.link) << "><div><strong>" << tile.title
              << R"(</strong> <span class="location muted">)" << tile.location << "</span></div><div><b>" << tile.value
              << R"(</b> <span class="muted">)" << tile.valueCaption << R"(</span></div><div class="muted">)"
              << tile.detail << "</div>" << formatStatusText(tile.status, tile.statusText) << "</a>\n";
    }
    return tiles.html().empty() ? tiles : Markup() << R"(<div class="row">)" << tiles << "</div>\n";
}

Markup formatFindingList(const Overview &overview)
{
    constexpr std::size_t maxListedCount = 4;
    if (overview.findings.empty())
        return {};
    Markup list;
    list << R"(<section class="card wide"><h2>)" << TranslatableMessage::tr("Findings") << R"( <span class="muted">)"
         << overview.findingCount << "</span></h2>";
    for (std::size_t index = 0; index < std::min(overview.findings.size(), maxListedCount); ++index) {
        const Finding &finding = overview.findings[index].finding;
        list << R"(<a class="entry" href="#finding-)" << index + 1 << R"("><div class="small">)"
             << formatStatusText(finding.isSuppressed ? Status::NotCompared : Status::Origin, describeKind(finding))
             << R"( <span class="muted">)" << overview.describeFindingLocation(finding) << "</span></div><div>"
             << finding.summary << "</div>";
        if (index == 0 && !finding.targetSource.file.empty())
            list << R"(<code class="source">)" << describeSource(finding.targetSource) << "</code>";
        if (index == 0 && !finding.evidence.empty())
            list << R"(<p class="small muted">)" << finding.evidence.front() << "</p>";
        if (index == 0 && !finding.advice.empty())
            list << R"(<p class="small">)" << finding.advice << "</p>";
        list << "</a>\n";
    }
    return list << formatRemainder(overview.findingCount, maxListedCount) << "</section>\n";
}

Markup formatCoverage(const Overview &overview, const LinkFormatter &formatLink)
{
    Markup card;
    card << R"(<section class="card narrow"><h2>)" << TranslatableMessage::tr("Coverage") << "</h2>";
    for (const OverviewCount &count : overview.coverage) {
        card << R"(<a class="entry")" << formatLink(count.link) << R"(><div class="count"><span>)" << count.label
             << "</span><span>" << count.describeValue() << "</span></div>";
        if (count.total) {
            card << R"(<div class="bar"><div style="width:)"
                 << std::min(100.0,
                             100.0 * static_cast<double>(count.count)
                                 / std::max(1.0, static_cast<double>(*count.total)))
                 << "%\"></div></div>";
        }
        card << "</a>\n";
    }
    card << R"(<p class="small">)";
    for (const OverviewCount &count : overview.statusCounts) {
        card << "<a" << formatLink(count.link) << R"( style="white-space:nowrap">)"
             << formatStatusText(count.status.value_or(Status::NotCompared), count.label) << " "
             << count.describeValue() << "</a>&emsp;<wbr>";
    }
    card << R"(</p><p class="small muted">)";
    for (const TranslatableMessage &note : overview.coverageNotes)
        card << note << " ";
    return card << "</p></section>\n";
}

Markup formatTokenRow(const TranslatableMessage &label, std::span<const OverviewGeneration::Token> tokens,
                      const LinkFormatter &formatLink)
{
    if (tokens.empty())
        return {};
    Markup row;
    row << "<tr><th>" << label << "</th>";
    for (const OverviewGeneration::Token &token : tokens) {
        row << "<td class=\"" << getStyleClass(token.status) << "\"><a" << formatLink(token.link) << " title=\""
            << token.description << "\">" << token.text << "</a></td>";
    }
    return row << "</tr>\n";
}

Markup formatGeneration(const OverviewGeneration &generation, const LinkFormatter &formatLink)
{
    constexpr std::size_t tokensPerLine = 16;
    Markup card;
    card << R"(<section class="card"><h2>)" << TranslatableMessage::tr("Generation") << R"( <span class="muted">)"
         << generation.location << "</span></h2><p>";
    if (!generation.statusText.empty())
        card << formatStatusText(generation.status, generation.statusText) << " ";
    for (const TranslatableMessage &sentence : generation.sentences)
        card << sentence << " ";
    card << R"(</p><div class="scroll"><table class="grid tokens compact">)";
    const std::size_t count = std::max(generation.targetTokens.size(), generation.benchTokens.size());
    for (std::size_t first = 0; first < count; first += tokensPerLine) {
        const auto getLine = [&](std::span<const OverviewGeneration::Token> tokens) {
            tokens = tokens.subspan(std::min(first, tokens.size()));
            return tokens.first(std::min(tokensPerLine, tokens.size()));
        };
        card << R"(<tr class="muted"><th>)" << TranslatableMessage::tr("Token") << "</th>";
        for (std::size_t index = first; index < std::min(count, first + tokensPerLine); ++index)
            card << "<td>" << generation.firstTokenIndex + index << "</td>";
        card << "</tr>"
             << formatTokenRow(TranslatableMessage::tr("Target"), getLine(generation.targetTokens), formatLink)
             << formatTokenRow(TranslatableMessage::tr("Bench"), getLine(generation.benchTokens), formatLink);
    }
    card << "</table></div>";
    if (generation.candidates.empty())
        return card << "</section>\n";
    card << R"(<p></p><table class="grid compact"><tr><th>)" << TranslatableMessage::tr("Candidate") << "</th><th>"
         << TranslatableMessage::tr("Target logit") << "</th><th>" << TranslatableMessage::tr("Bench logit")
         << "</th><th>" << TranslatableMessage::tr("Selected by") << "</th></tr>\n";
    for (const OverviewGeneration::Candidate &candidate : generation.candidates) {
        card << "<tr><td>" << candidate.token << R"(</td><td class="number">)"
             << formatFigureNumber(candidate.targetLogit, 6) << R"(</td><td class="number">)"
             << formatFigureNumber(candidate.benchLogit, 6) << "</td><td>" << candidate.selection << "</td></tr>\n";
    }
    return card << "</table></section>\n";
}

} // namespace

Markup formatOverview(const Overview &overview, const LinkFormatter &formatLink)
{
    constexpr double fullWidth = 1158;
    constexpr double halfWidth = 552;
    Markup page;
    page << formatVerdictCard(overview) << formatTiles(overview, formatLink);
    const Markup lists = Markup() << R"(<div class="row">)" << formatFindingList(overview)
                                  << formatCoverage(overview, formatLink) << "</div>\n";
    if (!overview.findings.empty())
        page << lists;
    if (overview.generation)
        page << formatGeneration(*overview.generation, formatLink);
    for (const std::vector<OverviewFigure> &figures : overview.figureRows) {
        page << R"(<div class="row">)";
        for (const OverviewFigure &figure : figures)
            page << formatFigure(figure, figures.size() > 1 ? halfWidth : fullWidth, formatLink);
        page << "</div>\n";
    }
    return overview.findings.empty() ? page << lists : page;
}

} // namespace driftscope
