// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// For suites that link driftscope_pipeline.

#include "app/pipeline/ComparisonPipeline.h"
#include "exporters/columns/Columns.h"
#include "model/Names.h"
#include "tests/support/DumpWriter.h"
#include "tests/support/Files.h"
#include "tests/support/TestRegistry.h"

#include <QTemporaryDir>

namespace driftscope::test {

/// The first dump pair of two dump directories, through the whole pipeline.
inline ComparisonPtr compareDirectories(const std::string &target, const std::string &bench,
                                        ComparisonOptions settings = {})
{
    settings.target = target;
    settings.bench = bench;
    return ComparisonPipeline(std::move(settings)).compare(0);
}

/// A temporary directory for pairs of dumps and the files that go with them.
class Workspace
{
public:
    std::string path(const std::string &name) const { return m_directory.path().toStdString() + '/' + name; }

    /// Returns the file's path.
    std::string write(const std::string &name, std::string_view content) const
    {
        writeFile(path(name), content);
        return path(name);
    }

    ComparisonPtr compare(const DumpWriter &target, const DumpWriter &bench, ComparisonOptions settings = {})
    {
        const std::string pair = path("pair" + std::to_string(m_pairCount++));
        return compareDirectories(target.write(pair + "/target"), bench.write(pair + "/bench"), std::move(settings));
    }

private:
    QTemporaryDir m_directory;
    int m_pairCount = 0;
};

/// The unpacked parity corpus, or nothing.
inline std::string parityCorpus()
{
    return qgetenv("DRIFTSCOPE_PARITY").toStdString();
}

/// Throws if the target has no such node.
inline const AlignedNode &pairNamed(const Comparison &comparison, std::string_view node)
{
    const Alignment &alignment = *comparison.alignment;
    return alignment.pairs[alignment.pairOfTarget.at(alignment.target->findNode(node).index())];
}

/// Empty if the target's node has no partner.
inline QString findPartner(const Comparison &comparison, std::string_view node)
{
    return toQString(comparison.bench().getName(pairNamed(comparison, node).bench));
}

/// Throws if the target has no such row.
inline AlignedValueId rowNamed(const Comparison &comparison, std::string_view name)
{
    for (const AlignedValueId row : comparison.alignment->rows.ids()) {
        const ValueId value = comparison.alignment->rows[row].target;
        if (value && formatRowName(comparison.target(), value) == name)
            return row;
    }
    throw std::out_of_range("No row is named " + std::string(name));
}

/// What the report shows in one cell. Throws if there is no such column.
inline QString getCell(const Comparison &comparison, AlignedValueId row, std::string_view header)
{
    for (const Column &column : getColumns(comparison)) {
        if (column.header == header) {
            Cell cell;
            column.read(comparison, row, cell);
            return toQString(cell.toString());
        }
    }
    throw std::out_of_range("No column is named " + std::string(header));
}

inline QString getCell(const Comparison &comparison, std::string_view row, std::string_view header)
{
    return getCell(comparison, rowNamed(comparison, row), header);
}

/// The node of the first finding, or failing that the verdict.
inline QString getOutcome(const Comparison &comparison)
{
    const Evaluation &evaluation = *comparison.evaluation;
    return toQString(evaluation.findings.empty() ? getKeyword(evaluation.verdict) : evaluation.findings.front().node);
}

} // namespace driftscope::test
