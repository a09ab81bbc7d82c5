// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ComparisonPipeline.h"
#include "tests/support/SmallNetwork.h"
#include "tests/support/TestRegistry.h"

#include <QTemporaryDir>

#include <filesystem>

using namespace driftscope;
using namespace driftscope::test;

class PlanningTest : public QObject
{
    Q_OBJECT

    std::string path(const std::string &name) const { return m_directory->path().toStdString() + '/' + name; }

    ComparisonPipeline plan(ComparisonOptions request = {}) const
    {
        request.target = path("t");
        request.bench = path("b");
        return ComparisonPipeline(request);
    }

    /// "t/step1/rank0=b/step0/rank0 ...".
    std::string getPairs(const ComparisonPipeline &run) const
    {
        const auto getName = [&](const DumpSource &source) {
            return std::filesystem::path(source.file).parent_path().native().substr(path("").size());
        };
        std::string text;
        for (const DumpPair &dumpPair : run.dumpPairs())
            text
                += (text.empty() ? "" : " ") + getName(dumpPair.target.front()) + '=' + getName(dumpPair.bench.front());
        return text;
    }

    static std::ptrdiff_t countOf(const ComparisonPipeline &run, Severity severity)
    {
        return std::ranges::count(run.diagnostics(), severity, &Diagnostic::severity);
    }

    std::unique_ptr<QTemporaryDir> m_directory;

private Q_SLOTS:
    void init() { m_directory = std::make_unique<QTemporaryDir>(); }

    void equalDirectoriesPairQuietlyInNumericOrder()
    {
        for (const char *side : {"t", "b"})
            SmallNetwork().writeRun(path(side), {2, 10});
        const ComparisonPipeline run = plan();
        QCOMPARE(getPairs(run), "t/step2/rank0=b/step2/rank0 t/step10/rank0=b/step10/rank0");
        QVERIFY(run.diagnostics().empty());
    }

    void aWarmUpShiftsTheSteps()
    {
        SmallNetwork{.batch = 1}.writeRun(path("t"), {0, 1, 2});
        SmallNetwork{.batch = 2}.writeRun(path("b"), {0, 1, 2});
        const ComparisonPipeline run = plan();
        QCOMPARE(getPairs(run), "t/step1/rank0=b/step0/rank0 t/step2/rank0=b/step1/rank0");
        QCOMPARE(countOf(run, Severity::Info), 2);
        QCOMPARE(countOf(run, Severity::Error), 2);
        const ComparisonReport result = run.compareAll();
        QCOMPARE(result.verdict, Verdict::Inconclusive);
        QVERIFY(result.findings.empty());
        QCOMPARE(plan({.steps = {1, 2}}).compareAll().verdict, Verdict::Match);
    }

    void oneStepWithOtherDataIsAFindingAndNoShift()
    {
        for (const char *step : {"0", "1", "2"}) {
            SmallNetwork().write(path("t/step") + step + "/rank0");
            SmallNetwork().write(path("b/step") + step + "/rank0");
        }
        SmallNetwork{.batch = 9}.write(path("t/step0/rank0"));
        const ComparisonPipeline run = plan();
        QCOMPARE(run.dumpPairs().size(), 3U);
        QVERIFY(run.diagnostics().empty());
        QCOMPARE(run.compareAll().inputs, Agreement::Differ);
    }

    void stepsWithNothingInCommonPairInOrderWithAWarning()
    {
        SmallNetwork().writeRun(path("t"), {0, 1});
        SmallNetwork().writeRun(path("b"), {5, 6});
        const ComparisonPipeline run = plan();
        QCOMPARE(getPairs(run), "t/step0/rank0=b/step5/rank0 t/step1/rank0=b/step6/rank0");
        QCOMPARE(countOf(run, Severity::Warning), 2);
    }

    void extraRanksAreListedAndPreventAMatch()
    {
        SmallNetwork().writeRun(path("t"), {0}, {0, 1, 2});
        SmallNetwork().writeRun(path("b"), {0}, {0, 1});
        QCOMPARE(countOf(plan(), Severity::Error), 1);
        QCOMPARE(plan().compareAll().verdict, Verdict::Inconclusive);
        const ComparisonPipeline swapped({.target = path("b"), .bench = path("t")});
        QCOMPARE(countOf(swapped, Severity::Error), 1);
        QCOMPARE(swapped.compareAll().verdict, Verdict::Inconclusive);
    }

    void aTargetThatEndedEarlyMatchesOnlyWhenChosenSo()
    {
        SmallNetwork().writeRun(path("t"), {0});
        SmallNetwork().writeRun(path("b"), {0, 1});
        QCOMPARE(plan().compareAll().verdict, Verdict::Inconclusive);
        QCOMPARE(plan({.steps = {0, 1}}).compareAll().verdict, Verdict::Inconclusive);
        QCOMPARE(plan({.steps = {0}}).compareAll().verdict, Verdict::Match);
        QCOMPARE(ComparisonPipeline({.target = path("t/step0"), .bench = path("b")}).compareAll().verdict,
                 Verdict::Match);
    }

    void aLostDumpKeepsOneRunFromPassing()
    {
        SmallNetwork().writeRun(path("t"), {0});
        std::filesystem::create_directories(path("t/step1/rank0"));
        QCOMPARE(ComparisonPipeline({.target = path("t")}).compareAll().verdict, Verdict::Inconclusive);
    }

    void processDirectoriesPairByTheirInputs()
    {
        SmallNetwork{.batch = 1}.write(path("t/step0/proc11"));
        SmallNetwork{.batch = 2, .faultyLayer = 0}.write(path("t/step0/proc12"));
        SmallNetwork{.batch = 2}.write(path("b/step0/proc21"));
        SmallNetwork{.batch = 1}.write(path("b/step0/proc22"));
        QCOMPARE(getPairs(plan()), "t/step0/proc11=b/step0/proc22 t/step0/proc12=b/step0/proc21");
    }

    void stagesPairByNameAndThenInOrder()
    {
        for (const char *stage : {"t/actor", "t/ref", "b/ref", "b/policy"})
            SmallNetwork().writeRun(path(stage), {0});
        const ComparisonPipeline run = plan();
        QCOMPARE(getPairs(run), "t/ref/step0/rank0=b/ref/step0/rank0 t/actor/step0/rank0=b/policy/step0/rank0");
        QCOMPARE(countOf(run, Severity::Warning), 1);
    }

    void hostDirectoriesMakeUpOneRun()
    {
        SmallNetwork().writeRun(path("t/host0"), {0}, {0});
        SmallNetwork().writeRun(path("t/host1"), {0}, {1});
        SmallNetwork().writeRun(path("b"), {0}, {0, 1});
        QCOMPARE(getPairs(plan()), "t/host0/step0/rank0=b/step0/rank0 t/host1/step0/rank1=b/step0/rank1");
    }
};

DRIFTSCOPE_TEST(PlanningTest)
#include "PlanningTest.moc"
