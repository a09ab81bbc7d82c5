// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/ValueReader.h"
#include "compare/reference/driver/DumpChecker.h"
#include "exporters/Reports.h"
#include "importers/tensors/TensorFiles.h"
#include "tests/recomputation/RecomputedRun.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <algorithm>
#include <cmath>
#include <filesystem>

using namespace driftscope;
using namespace driftscope::test;

/// What the user gets from recomputation: findings, coverage, columns and JSON.
class LocalFindingsTest : public QObject
{
    Q_OBJECT

    /// A chain of products. Each result is multiplied by its entry of @p gains.
    static DumpWriter writeChain(const std::vector<double> &gains)
    {
        DumpWriter run = makeTensorRun();
        Item activation = randomTensor({4, 16}, 1);
        for (unsigned layer = 0; layer < gains.size(); ++layer) {
            const Item weight = scaled(randomTensor({16, 16}, 10 + layer), 0.25);
            const Item output = scaled(linear(activation, weight), gains[layer]);
            run.enter("layers." + std::to_string(layer), "Block").in({activation}).out({output});
            run.api("Functional.linear").in({activation, weight, nullptr}).out({output});
            run.leave();
            activation = output;
        }
        return run;
    }

private Q_SLOTS:
    void groupsByCauseInExecutionOrder()
    {
        Workspace workspace;
        const ComparisonPipeline pipeline({.target = writeChain({1, 1.01, 1.3, 1.01}).write(workspace.path("run"))});
        const ComparisonReport report = pipeline.compareAll();
        QCOMPARE(report.findings.size(), 2U);
        const Finding &first = report.findings[0].finding;
        QCOMPARE(first.node, "Functional.linear.1.forward");
        QCOMPARE(first.repeats.size(), 1U);
        QVERIFY(first.summary.toQString().contains(u"1.01 times the reference"));
        QCOMPARE(report.findings[1].finding.node, "Functional.linear.2.forward");

        const QJsonObject json = QJsonDocument::fromJson(QByteArray::fromStdString(formatSummaryJson(report))).object();
        QCOMPARE(json[u"coverage"][u"recomputed_nodes"].toInt(), 4);
        QCOMPARE(json[u"findings"][0][u"recomputation"][u"pattern"].toString(), u"gain");
        QCOMPARE(json[u"findings"][0][u"recomputation"][u"side"].toString(), u"target");
    }

    void splitsADifferenceIntoLocalAndInheritedParts()
    {
        Workspace workspace;
        const ComparisonPtr comparison = workspace.compare(writeChain({1, 1, 1}), writeChain({1, 1.01, 1}));
        const auto getNumber = [&](int call, const char *header) {
            return getCell(*comparison, "Functional.linear." + std::to_string(call) + ".forward.output.0", header)
                .toDouble();
        };
        QCOMPARE(getNumber(0, "Bench Local Error"), getNumber(0, "NPU Local Error"));
        QVERIFY(std::abs(getNumber(1, "Bench Local Error") - 0.01) < 1e-5);
        QVERIFY(getNumber(1, "NPU Local Error") < getNumber(1, "NPU Local Error Bound"));
        QCOMPARE(getNumber(1, "Inherited Error"), 0);
        QVERIFY(std::abs(getNumber(2, "Inherited Error") - 0.01) < 2e-4);
        QVERIFY(getNumber(2, "Bench Local Error") < 1e-6);
    }

    void omitsAnInheritedErrorThatTheLocalErrorHides()
    {
        Workspace workspace;
        const ComparisonPtr comparison = workspace.compare(writeChain({1.02, 1.4}), writeChain({1, 1}));
        QCOMPARE(getCell(*comparison, "Functional.linear.1.forward.output.0", "Inherited Error"), u"N/A");
        const std::vector<Finding> &findings = comparison->evaluation->findings;
        const auto finding = std::ranges::find(findings, "Functional.linear.1.forward", &Finding::node);
        QVERIFY(finding != findings.end() && finding->localFault);
        QVERIFY(std::isnan(finding->localFault.value_or(LocalFault{.inheritedError = 0}).inheritedError));
        QVERIFY(finding->summary.toQString().contains(u"a relative error of 40%"));
    }

    void listsCallsThatWereNotRecomputed()
    {
        Workspace workspace;
        DumpWriter run = writeChain({1});
        for (int call = 0; call < 2; ++call)
            run.api("NPU.npu_custom_kernel").in({randomTensor({4}, 1)}).out({randomTensor({4}, 2)});
        run.api("Torch.exp").in({summarized({4}, {1, 0, 0.5, 1})}).out({randomTensor({4}, 2)});
        const ComparisonPtr comparison = checkSingleRun(workspace, run);
        const Coverage &coverage = comparison->evaluation->coverage;
        QCOMPARE(coverage.apiCalls, 4U);
        QCOMPARE(coverage.recomputedApiCalls, 1U);
        const std::vector<SkippedOperator> expected
            = {{"NPU.npu_custom_kernel.forward", RecomputationState::UnknownOperator, 2},
               {"Torch.exp.forward", RecomputationState::MissingTensor, 1}};
        QVERIFY(coverage.skippedOperators == expected);
        QCOMPARE(getCell(*comparison, "NPU.npu_custom_kernel.0.forward.output.0", "Result"), u"skipped");
        QCOMPARE(getCell(*comparison, "Functional.linear.0.forward.output.0", "Result"), u"pass");
    }

    void listsAGradientKernelThatNoRecordCovers()
    {
        const Item ones = tensor({1, 1, 1}, {1});
        Workspace workspace;
        DumpWriter run = makeTensorRun();
        run.backward(run.api("Torch.matmul").in({ones, ones}).out({ones})).in({ones}).out({ones});
        const ComparisonPtr comparison = checkSingleRun(workspace, run);
        const std::vector<SkippedOperator> expected
            = {{"Torch.matmul.backward", RecomputationState::LastAutogradStep, 1}};
        QVERIFY(comparison->evaluation->coverage.skippedOperators == expected);
        QCOMPARE(getCell(*comparison, "Torch.matmul.0.backward.output.0", "Reference Check"), u"last-autograd-step");
    }

    void isInconclusiveWithoutInputs()
    {
        Workspace workspace;
        DumpWriter run = makeTensorRun();
        run.api("Torch.exp").out({randomTensor({4}, 1)});
        QCOMPARE(getOutcome(*checkSingleRun(workspace, run)), u"inconclusive");
    }

    void isInconclusiveWithAnUnreadableTensor()
    {
        Workspace workspace;
        const std::string file = writeChain({1, 1}).write(workspace.path("run"));
        workspace.write("run/dump_tensor_data/Functional.linear.1.forward.output.0.npy", "corrupt");
        const ComparisonPtr comparison = compareDirectories(file, {});
        QCOMPARE(getOutcome(*comparison), u"inconclusive");
        QVERIFY(comparison->evaluation->headline.toQString().contains(u"Functional.linear.1.forward.output.0.npy"));
    }

    void keepsResultsWhenTheRulesChange()
    {
        Workspace workspace;
        const ComparisonPipeline pipeline({.target = writeChain({1, 1.01}).write(workspace.path("run"))});
        const ComparisonPtr comparison = pipeline.compare(0);
        std::filesystem::remove_all(workspace.path("run/dump_tensor_data"));
        const ComparisonPtr changed = pipeline.withRules(RuleSetKind::Exact).reevaluate(*comparison);
        QCOMPARE(changed->recomputation, comparison->recomputation);
        QCOMPARE(getOutcome(*changed), u"Functional.linear.1.forward");
    }

    void yieldsTheReferenceTensor()
    {
        Workspace workspace;
        DumpWriter run = makeTensorRun();
        run.api("Torch.mul").in({tensor({2}, {1, 2}), 3.0}).out({tensor({2}, {3, 7})});
        const ComparisonPtr comparison = checkSingleRun(workspace, run);
        const TensorFiles files;
        ReferenceTensors references;
        QVERIFY(DumpChecker(comparison->target(), files).checkNode(NodeId(0), {}, &references).isFaulty());
        std::vector<double> elements(2);
        readAsDoubles(*references.at(0).reference, 0, elements);
        QCOMPARE(elements, (std::vector<double>{3, 6}));
    }
};

DRIFTSCOPE_TEST(LocalFindingsTest)
#include "LocalFindingsTest.moc"
