// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/SummaryMessages.h"
#include "exporters/columns/Columns.h"
#include "exporters/html/Sections.h"
#include "model/Names.h"

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

Markup sourceBlock(const SourceLine &source)
{
    if (source.file.empty())
        return {};
    Markup block;
    block << "<code class=\"muted\">" << source.file << ":" << std::to_string(source.line) << "</code>";
    return source.code.empty() ? block : block << "<code class=\"source\">" << source.code << "</code>";
}

Markup roundedCell(const Comparison &comparison, AlignedValueId row, const Column &column)
{
    Cell cell;
    column.read(comparison, row, cell);
    Markup shown;
    if (cell.kind == Cell::Kind::Text || cell.kind == Cell::Kind::Integer || !std::isfinite(cell.number))
        return shown << cell.toString();
    shown << formatRoundedNumber(cell.number, 5);
    return cell.kind == Cell::Kind::Percent ? shown << "%" : shown;
}

/// Those of @p headers that the report has for this kind of dump.
std::vector<Column> chosenColumns(const Comparison &comparison, std::initializer_list<std::string_view> headers)
{
    std::vector<Column> columns = getColumns(comparison);
    std::erase_if(columns, [&](const Column &column) { return std::ranges::count(headers, column.header) == 0; });
    return columns;
}

/// Empty where the names say it all.
Markup pairingNote(const Alignment &alignment, AlignedNodeId id)
{
    if (!id || !alignment.pairs[id].isPaired())
        return {};
    const AlignedNode &pair = alignment.pairs[id];
    if (pair.confidence == 1 && alignment.target->getName(pair.target) == alignment.bench->getName(pair.bench))
        return {};
    return Markup()
        << TranslatableMessage::tr("%1 (confidence %2%)").arg(describe(pair.reason)).arg(100.0 * pair.confidence);
}

Markup sourceRows(const Finding &finding)
{
    if (finding.targetSource == finding.benchSource)
        return formatFactRow(TranslatableMessage::tr("Both sources"), sourceBlock(finding.targetSource));
    return formatFactRow(TranslatableMessage::tr("Target source"), sourceBlock(finding.targetSource))
        << formatFactRow(TranslatableMessage::tr("Bench source"), sourceBlock(finding.benchSource));
}

} // namespace

// Each row has the target above the bench, so that it fits the page.
Markup formatValueTable(const Comparison &comparison, AlignedNodeId pair, bool isOpen)
{
    const Alignment &alignment = *comparison.alignment;
    if (!pair || alignment.pairs[pair].rows.empty())
        return {};
    const std::vector<Column> metrics
        = chosenColumns(comparison,
                        {"Cosine", "MaxAbsErr", "Relative L2 Error", "NPU Local Error", "NPU Local Error Bound",
                         "Bench Local Error", "Inherited Error"});
    const std::vector<Column> target
        = chosenColumns(comparison, {"NPU Dtype", "NPU Tensor Shape", "NPU max", "NPU min", "NPU l2norm", "NPU MD5"});
    const std::vector<Column> bench = chosenColumns(
        comparison, {"Bench Dtype", "Bench Tensor Shape", "Bench max", "Bench min", "Bench l2norm", "BENCH MD5"});
    Markup table;
    if (const Markup note = pairingNote(alignment, pair); !note.html().empty())
        table << R"(<table class="facts">)" << formatFactRow(TranslatableMessage::tr("Pairing"), note) << "</table>";
    table << "<details" << (isOpen ? " open" : "") << "><summary>" << TranslatableMessage::tr("Inputs and outputs")
          << R"(</summary><div class="scroll"><table class="grid"><tr><th colspan="3"></th>)";
    for (const Column &column : target)
        table << "<th>" << column.header.substr(column.header.find(' ') + 1) << "</th>";
    for (const Column &column : metrics)
        table << "<th title=\"" << column.description << "\">" << column.header << "</th>";
    table << "</tr>\n";
    const IdRange<AlignedValueId> rows = alignment.pairs[pair].rows;
    for (const AlignedValueId row :
         IdRange<AlignedValueId>{rows.first, std::min<std::uint32_t>(rows.count, longestPageList)}) {
        table << "<tr><td>" << formatSlotLabel(alignment.getPrimaryDump(row), alignment.getPrimaryValueId(row))
              << "</td><td>" << formatStatusBadge(comparison.evaluation->rows[row].status, comparison.evaluation->rules)
              << "</td><td class=\"muted\">" << TranslatableMessage::tr("Target") << "<br>"
              << TranslatableMessage::tr("Bench") << "</td>";
        for (std::size_t index = 0; index < target.size(); ++index) {
            table << "<td>" << roundedCell(comparison, row, target[index]) << "<br>"
                  << roundedCell(comparison, row, bench[index]) << "</td>";
        }
        for (const Column &column : metrics)
            table << "<td>"
                  << (alignment.getPrimaryValue(row).isTensor() ? roundedCell(comparison, row, column) : Markup())
                  << "</td>";
        table << "</tr>\n";
    }
    return table << "</table></div>" << formatRemainder(rows.count, longestPageList) << "</details>";
}

Markup formatFindingCard(const Overview &overview, std::size_t number, const Markup &valueTable)
{
    const Finding &finding = overview.findings[number - 1].finding;
    Markup evidence;
    for (const TranslatableMessage &sentence :
         std::span(finding.evidence).first(std::min(finding.evidence.size(), longestPageList)))
        evidence << "<div>" << sentence << "</div>";
    Markup nodes;
    nodes << "<code>" << finding.node << "</code>";
    if (!finding.benchNode.empty() && finding.benchNode != finding.node)
        nodes << " ↔ <code>" << finding.benchNode << "</code>";
    nodes << R"(&emsp;<span class="muted">)" << overview.describeFindingLocation(finding) << "</span>";
    return Markup() << "<article id=\"finding-" << number << "\" class=\"card "
                    << getStyleClass(finding.isSuppressed ? Status::NotCompared : Status::Origin) << "\"><h3>" << number
                    << ". <span class=\"badge\">" << describeKind(finding) << "</span> " << finding.summary
                    << "</h3><table class=\"facts\">" << formatFactRow(TranslatableMessage::tr("Node"), nodes)
                    << formatFactRow(TranslatableMessage::tr("Evidence"), evidence) << sourceRows(finding)
                    << formatFactRow(TranslatableMessage::tr("Next step"), Markup() << finding.advice) << "</table>"
                    << valueTable << "</article>\n";
}

} // namespace driftscope
