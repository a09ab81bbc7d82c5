// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/overview/Overview.h"

#include "app/pipeline/Export.h"
#include "exporters/html/HtmlReport.h"
#include "model/Generation.h"
#include "model/TokenAlignment.h"
#include "model/TreeSummary.h"
#include "model/Vocabulary.h"
#include "tests/outcomes/TrainingRun.h"
#include "tests/support/RunDirectory.h"
#include "tests/support/SmallNetwork.h"
#include "tests/support/TestRegistry.h"

#include <QRegularExpression>
#include <QTest>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <stdexcept>

using namespace driftscope;
using namespace driftscope::test;

namespace {

template<typename Figure>
const Figure &findFigure(const Overview &overview, std::string_view title)
{
    for (const std::vector<OverviewFigure> &figures : overview.figureRows) {
        for (const OverviewFigure &figure : figures) {
            if (const auto *found = std::get_if<Figure>(&figure); found && found->title.toUtf8() == title)
                return *found;
        }
    }
    throw std::out_of_range("The overview has no figure named " + std::string(title));
}

/// One letter for each cell: "..Oi" is two matching layers, an origin and an inherited error.
QString formatMapRow(const OverviewMap &map, std::string_view name)
{
    QString letters;
    for (std::size_t row = 0; row < map.rows.size(); ++row) {
        if (map.describeRow(row).toUtf8() != name)
            continue;
        for (const std::optional<OverviewMap::Cell> &cell : map.rows[row].cells)
            letters += QLatin1Char(cell ? std::string_view("..??iO")[static_cast<std::size_t>(cell->status)] : ' ');
    }
    return letters;
}

QString formatOverviewPage(const ComparisonReport &report, const std::string &file)
{
    const Overview overview = buildOverview(report);
    HtmlReport(overview).write(file);
    return toQString(readFile(file));
}

} // namespace

class OverviewTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void plotsTheLossAndGradientNormOfBothRuns()
    {
        const RunDirectory runs;
        const auto target = TrainingRun{.stepCount = 3, .learningRate = 0.02}.write(runs.path("target"));
        const auto bench = TrainingRun{.stepCount = 3}.write(runs.path("bench"));
        const Overview overview = buildOverview(runs.result());
        const auto &loss = findFigure<OverviewChart>(overview, "Loss");
        const auto &norm = findFigure<OverviewChart>(overview, "Gradient norm");
        QCOMPARE(loss.points.size(), 3U);
        for (std::size_t step = 0; step < 3; ++step) {
            QVERIFY(std::abs(loss.series[0].values[step] / target[step].loss - 1) < 1e-5);
            QVERIFY(std::abs(loss.series[1].values[step] / bench[step].loss - 1) < 1e-5);
            QVERIFY(std::abs(norm.series[0].values[step] / target[step].gradientNorm - 1) < 1e-5);
            QCOMPARE(loss.points[step].link.dumpPairIndex, step);
            QCOMPARE(loss.points[step].status,
                     (std::array{Status::Rounding, Status::Origin, Status::Inherited}.at(step)));
        }
        QCOMPARE(overview.tiles.back().title.toUtf8(), "Weight update");
        // Only the two steps together show the fault, and only the first step with other weights has an origin.
        const auto &map = findFigure<OverviewMap>(overview, "Layers");
        QCOMPARE(formatMapRow(map, "Weights (step 0)"), u"...");
        QVERIFY(formatMapRow(map, "Weights (step 1)").contains(u'O'));
        QCOMPARE(formatMapRow(map, "Weights (step 2)"), u"iii");
    }

    void mapsAForwardFaultToItsLayerAndRank()
    {
        const RunDirectory runs;
        SmallNetwork().writeRun(runs.path("target"), {0}, {0, 2});
        SmallNetwork{.faultyLayer = 1}.writeRun(runs.path("target"), {0}, {1});
        SmallNetwork().writeRun(runs.path("bench"), {0}, {0, 1, 2});
        const ComparisonReport report = runs.result();
        const Overview overview = buildOverview(report);
        const auto &map = findFigure<OverviewMap>(overview, "Layers");
        QCOMPARE(formatMapRow(map, "Outputs"), u".Oi");
        QCOMPARE(formatMapRow(map, "Weights"), u"...");
        QCOMPARE(formatMapRow(map, "Gradients"), u"");
        QCOMPARE(map.rows[0].cells[1].value().link.dumpPairIndex, 1U);
        QCOMPARE(map.rows[0].cells[1].value().link.pair, report.findings.at(0).finding.pair);
        QCOMPARE(formatMapRow(findFigure<OverviewMap>(overview, "Steps and ranks"), ""), u".O.");
    }

    void omitsComparisonsWithoutABench()
    {
        const RunDirectory runs;
        TrainingRun{.stepCount = 2}.write(runs.path("target"));
        const Overview overview = buildOverview(runs.result());
        QCOMPARE(overview.verdict.toUtf8(), "No fault found");
        QCOMPARE(findFigure<OverviewChart>(overview, "Loss").series.size(), 1U);
        QVERIFY_THROWS_EXCEPTION(std::out_of_range, findFigure<OverviewMap>(overview, "Layers"));
        QVERIFY(std::ranges::none_of(overview.coverage, [](const OverviewCount &count) { return !!count.total; }));
    }

    void plotsTheGradientNormOfMonitors()
    {
        const auto spike = [](const MonitoredRun::NodeLocation &location) {
            return location.metric == "grad_reduced" && location.layer == 1 && location.step == 301 ? 1000.0 : 1.0;
        };
        const RunDirectory runs({.stepCount = 450, .layerCount = 3, .fault = spike},
                                MonitoredRun{.stepCount = 450, .layerCount = 3});
        const Overview overview = buildOverview(runs.result());
        const auto &chart = findFigure<OverviewChart>(overview, "Gradient norm");
        QCOMPARE(chart.columns.size(), 200U);
        for (std::size_t column = 0; column < chart.columns.size(); ++column) {
            const double ratio = chart.series[0].values[column] / chart.series[1].values[column];
            QVERIFY(chart.columns[column].label == "301" ? ratio > 100 : ratio == 1);
        }
        QVERIFY(std::ranges::contains(chart.columns, "301", &FigureColumn::label));
    }

    void writesOneHtmlFileWhoseLinksResolve()
    {
        const RunDirectory runs;
        TrainingRun{.stepCount = 3, .learningRate = 0.02}.write(runs.path("target"));
        TrainingRun{.stepCount = 3}.write(runs.path("bench"));
        const ExportedRun exported
            = exportRun(ComparisonPipeline(runs.request()), {Format::Html, Format::Drift}, runs.path("output"));
        QCOMPARE(exported.files.size(), 2U);
        const QString page = toQString(readFile(exported.files.front()));
        QVERIFY(page.contains(u"Tree of step 1, rank 0") && page.contains(u"href=\"#node-"));
        for (const auto &link : QRegularExpression(QStringLiteral("href=\"#([^\"]*)\"")).globalMatch(page))
            QVERIFY2(page.contains(QStringLiteral("id=\"%1\"").arg(link.captured(1))), qPrintable(link.captured(1)));
        const ComparisonPipeline saved({exported.files.back()});
        QCOMPARE(toQString(readFile(exportRun(saved, {Format::Html}, runs.path("saved")).files.at(0))), page);
    }

    void showsTokensAsText()
    {
        const RunDirectory runs;
        ComparisonReport report = compareTrainingRuns({}, {});
        GeneratedSequence sequence{.targetTokens = {{0, {}}, {1, {}}}, .benchTokens = {{0, {}}, {2, {}}}};
        sequence.divergence = TokenDivergence{
            .tokenIndex = 1, .cause = DivergenceCause::Tie, .candidates = {{2, 7.25, 7.5}, {1, 7.5, 7.25}}};
        auto outcomes = std::make_shared<OutcomeTable>();
        outcomes->generation = std::make_shared<const Generation>(Generation{.sequences = {sequence}});
        report.dumpPairs.front().outcomes = outcomes;
        report.vocabulary = std::make_shared<const Vocabulary>(Vocabulary{{"The", "<s>", " cat"}});
        auto tokens = std::make_shared<TokenAlignment>();
        for (int position = 0; position < 1000; ++position)
            tokens->tokens.push_back({0, position, 0, 1, position == 617 ? -1.75 : -1, -1, {}});
        report.dumpPairs.front().tokens = tokens;

        const Overview overview = buildOverview(report);
        QCOMPARE(overview.generation.value().candidates.at(0).selection.toUtf8(), "Bench");
        const auto &chart = findFigure<OverviewChart>(overview, "Log-probability difference");
        QCOMPARE(std::ranges::min(chart.series.front().values), -0.75);
        const QString page = formatOverviewPage(report, runs.path("tokens.html"));
        for (const char *text : {">&lt;s&gt;</a>", "> cat</a>", "7.25", "position 617"})
            QVERIFY2(page.contains(QLatin1String(text)), text);
    }

    void staysSmallAndHidesNoOriginInALargeRun()
    {
        const RunDirectory runs;
        ComparisonReport report = compareTrainingRuns({}, {});
        const DumpPairSummary healthy = report.dumpPairs.front();
        auto tree = std::make_shared<TreeSummary>();
        for (int layer = 0; layer < 130; ++layer) {
            tree->layers.push_back(healthy.tree->layers.front());
            tree->layers.back().name = "layers." + std::to_string(layer);
        }
        report.dumpPairs.assign(600, healthy);
        for (std::size_t index = 0; index < report.dumpPairs.size(); ++index) {
            report.dumpPairs[index].dumpPair.target.front().step = static_cast<int>(index / 2);
            report.dumpPairs[index].dumpPair.target.front().rank = static_cast<int>(index % 2);
            report.dumpPairs[index].tree = tree;
        }
        auto faultyTree = std::make_shared<TreeSummary>(*tree);
        faultyTree->layers[77].errors.front().status = Status::Origin;
        report.dumpPairs[433].tree = faultyTree;
        report.dumpPairs[433].worst = Status::Origin;
        const Overview overview = buildOverview(report);
        QCOMPARE(formatMapRow(findFigure<OverviewMap>(overview, "Layers"), "Outputs (steps 180–239)").count(u'O'), 1);
        QVERIFY(formatOverviewPage(report, runs.path("large.html")).size() < 700'000);
    }

    void axesHoldEveryValue()
    {
        std::mt19937 random(1);
        std::normal_distribution<double> normal;
        for (int trial = 0; trial < 300; ++trial) {
            OverviewChart chart;
            chart.isLogarithmic = trial % 2 == 0;
            const double scale = std::pow(10.0, 8 * normal(random));
            const double spread = std::pow(0.1, trial % 7);
            chart.series.emplace_back().values = {NAN, scale, scale * std::exp(spread * normal(random))};
            QVERIFY(chart.fitAxis());
            QVERIFY(chart.ticks.size() >= 2 && chart.ticks.size() <= 7);
            for (const double value : std::span(chart.series.front().values).subspan(1))
                QVERIFY(value >= chart.minValue * (1 - 1e-9) && value <= chart.maxValue * (1 + 1e-9));
            QCOMPARE(chart.computePosition(HUGE_VAL), 1.0);
            QVERIFY(chart.ticks[0].label != chart.ticks[1].label);
        }
    }
};

DRIFTSCOPE_TEST(OverviewTest)
#include "OverviewTest.moc"
