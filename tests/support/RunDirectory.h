// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/ComparisonPipeline.h"
#include "tests/support/ErrorMessage.h"
#include "tests/support/Files.h"
#include "tests/support/MonitorWriter.h"

#include <QFileInfo>
#include <QTemporaryDir>

namespace driftscope::test {

/// A scratch directory for the runs "target" and, if it is written, "bench".
class RunDirectory
{
public:
    RunDirectory() = default;

    RunDirectory(const MonitoredRun &target, const std::optional<MonitoredRun> &bench)
    {
        target.write(path("target/Jan05_01-00-16-rank0-c2df2238"));
        if (bench)
            bench->write(path("bench/Jan04_23-10-02-rank0-2b8605a4"));
    }

    std::string path(const std::string &name) const { return m_directory.path().toStdString() + '/' + name; }
    void write(const std::string &name, std::string_view text) const { writeFile(path(name), text); }

    ComparisonOptions request() const
    {
        return {path("target"), QFileInfo::exists(toQString(path("bench"))) ? path("bench") : std::string()};
    }

    ComparisonReport result() const { return ComparisonPipeline(request()).compareAll(); }
    ComparisonPtr comparison() const { return ComparisonPipeline(request()).compare(0); }

    /// The message with which the run is refused, or an empty one.
    QString refusal() const
    {
        return captureErrorMessage([&] { result(); });
    }

private:
    QTemporaryDir m_directory;
};

/// "parting actv/layers.3.output 120; ...", with the rank after the step where it is not 0.
inline std::string getFindings(const ComparisonReport &result)
{
    QStringList lines;
    for (const ReportFinding &found : result.findings) {
        const Finding &finding = found.finding;
        lines << toQString(getKeyword(finding.kind)) + u' ' + toQString(finding.node);
        if (finding.step)
            lines.back() += u' ' + QString::number(*finding.step);
        if (finding.rank.value_or(0) != 0)
            lines.back() += u'@' + QString::number(finding.rank.value_or(0));
    }
    return lines.join(u"; ").toStdString();
}

inline bool mentions(const Diagnostics &diagnostics, std::string_view words)
{
    return std::ranges::any_of(diagnostics,
                               [&](const Diagnostic &note) { return note.message.toUtf8().contains(words); });
}

} // namespace driftscope::test
