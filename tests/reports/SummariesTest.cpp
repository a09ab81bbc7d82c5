// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/Reports.h"
#include "tests/reports/ReportFixture.h"

using namespace driftscope;
using namespace driftscope::test;

class SummariesTest : public QObject
{
    Q_OBJECT

    Workspace m_space;

    ComparisonReport awkwardResult()
    {
        const auto pair = awkwardComparison(m_space);
        return ComparisonPipeline(
                   {.target = pair->target().sources.front().file, .bench = pair->bench().sources.front().file})
            .compareAll();
    }

    static bool movesTheCursor(std::string_view text)
    {
        return std::ranges::any_of(
            text, [](char letter) { return static_cast<unsigned char>(letter) < 0x20 && letter != '\n'; });
    }

    QString formatHtml(const Comparison &comparison)
    {
        writeHtml(comparison, m_space.path("report.html"));
        return toQString(readFile(m_space.path("report.html")));
    }

private Q_SLOTS:
    void jsonFollowsTheContractAndKeepsText()
    {
        const ComparisonReport result = awkwardResult();
        const std::string text = formatSummaryJson(result);
        QVERIFY(!movesTheCursor(text));
        const auto json = QJsonDocument::fromJson(QByteArray::fromStdString(text));
        QCOMPARE(json[u"schema"].toInt(), 1);
        QCOMPARE(json[u"verdict"].toString(), u"diverged");
        QCOMPARE(json[u"coverage"][u"target_nodes"].toInt(), 5);
        QCOMPARE(json[u"coverage"][u"bench_nodes"].toInt(), 5);
        QCOMPARE(json[u"coverage"][u"paired_nodes"].toInt(), 4);
        const QJsonValue first = json[u"findings"][0];
        QCOMPARE(first[u"node"].toString(), u"Torch.tanh.0.forward");
        for (const char *key : {"bench_node", "step", "rank", "kind", "summary"})
            QVERIFY(first.toObject().contains(QLatin1String(key)));
        QCOMPARE(first[u"target_source"][u"code"].toString(),
                 toQString(result.findings.at(0).finding.targetSource.code));
        QVERIFY(json[u"diagnostics"].isArray());
    }

    void theTerminalGetsNoControlCharacters()
    {
        const std::string text = formatSummaryText(awkwardResult());
        QVERIFY(text.starts_with("Diverged. "));
        QVERIFY(text.contains("\\u001b[2J") && text.contains("%1 层"));
        QVERIFY(!movesTheCursor(text));
    }

    void htmlIsOneFileInWhichTextStaysText()
    {
        const QString page = formatHtml(*awkwardComparison(m_space));
        for (const char *active : {"<script", "<img", "<link", "http:", "https:", "\x1b"})
            QVERIFY2(!page.contains(QLatin1String(active)), active);
        for (const char *shown : {"&lt;script&gt;alert(1)", "&lt;img src=x&gt;", "&amp;amp;", "<h1>Diverged</h1>",
                                  "<svg", "href=\"#finding-1\"", "id=\"finding-1\"", "Torch.tanh.0.forward"})
            QVERIFY2(page.contains(QLatin1String(shown)), shown);
    }

    void htmlStaysSmallAndNeedsNoFindingsOrBench()
    {
        DumpWriter run;
        for (unsigned call = 0; call < 3000; ++call)
            run.api("Torch.abs").in({randomTensor({2}, call)}).out({randomTensor({2}, call + 1)});
        const auto result = m_space.compare(run, run);
        const QString page = formatHtml(*result);
        QVERIFY(page.contains(u"<h1>Match</h1>") && page.size() < 100'000);
        QVERIFY(formatHtml(*compareDirectories(result->target().sources.front().file, "")).endsWith(u"</html>\n"));
        QVERIFY(formatHtml(*m_space.compare(DumpWriter(), DumpWriter())).contains(u"<h1>Inconclusive</h1>"));
    }
};

DRIFTSCOPE_TEST(SummariesTest)
#include "SummariesTest.moc"
