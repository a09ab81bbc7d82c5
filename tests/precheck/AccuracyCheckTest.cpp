// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/precheck/AccuracyCheck.h"

#include "compare/metrics/ValueReader.h"
#include "importers/tensors/TensorFiles.h"
#include "tests/support/Comparing.h"
#include "tests/support/ErrorMessage.h"

#include <QRegularExpression>

#include <cmath>
#include <filesystem>

using namespace driftscope;
using namespace driftscope::precheck;
using namespace driftscope::test;

class AccuracyCheckTest : public QObject
{
    Q_OBJECT

    Workspace m_workspace;
    int m_runCount = 0;

    static std::vector<double> getElements(const Item &item) { return item.values.value_or(std::vector<double>()); }

    /// @p input times @p factor, rounded to its dtype.
    static Item scaleTensor(const Item &input, double factor)
    {
        std::vector<double> elements = getElements(input);
        for (double &element : elements)
            element *= factor;
        return tensor(input.shape.value_or(Dimensions()), elements, input.dtype);
    }

    static Call &addProduct(DumpWriter &run, const Item &input, double factor, double gain = 1)
    {
        return run.api("Torch.mul").in({input, factor}).out({scaleTensor(input, factor * gain)});
    }

    PrecheckReport checkRun(const DumpWriter &run, AccuracyCheckOptions options = {})
    {
        const std::string directory = m_workspace.path("run" + std::to_string(m_runCount++));
        options.dumpFile = run.write(directory + "/dump");
        options.outputDirectory = directory + "/output";
        return checkAccuracy(options);
    }

    /// "forward/backward" for each call, as the result file has them.
    static QString readStatuses(const PrecheckReport &report)
    {
        QStringList statuses;
        for (const CallResult &call : readCallResults(report.resultFile))
            statuses.append(toQString(getKeyword(call.forward)) + u'/' + toQString(getKeyword(call.backward)));
        return statuses.join(u' ');
    }

private Q_SLOTS:
    void writesMsprobeTables()
    {
        DumpWriter run({.task = "tensor"});
        const Item input = randomTensor({8, 32}, 1, DType::BFloat16);
        const Call &product = addProduct(run, input, 0.3);
        run.api("Custom.kernel").in({input}).out({input});
        run.backward(product).in({input}).out({scaleTensor(input, 0.4)});
        const PrecheckReport report = checkRun(run);
        QCOMPARE(readStatuses(report), u"pass/error SKIP/");
        QVERIFY(!report.calls[1].message.empty());
        QVERIFY(toQString(report.resultFile)
                    .contains(QRegularExpression(QStringLiteral("/accuracy_checking_result_\\d{14}\\.csv$"))));
        QVERIFY(readFile(report.detailsFile)
                    .starts_with("\xEF\xBB\xBF"
                                 "API Name,Bench Dtype,DEVICE Dtype,Shape,余弦相似度,"));
        const std::vector<DetailRow> rows = readDetailRows(report.detailsFile);
        QCOMPARE(rows.size(), 3U);
        QCOMPARE(rows[0].name, "Torch.mul.0.forward.output.0");
        QCOMPARE(rows[0].deviceDType, "torch.bfloat16");
        QCOMPARE(rows[0].shape, "(8, 32)");
        QVERIFY(rows[0].metrics[Metric::MaxUlpError].value_or(1) <= 0.5);
        QCOMPARE(rows[1].name, "Torch.mul.0.backward.output.0");
    }

    void detectsFaultsThatMsprobePasses()
    {
        DumpWriter run({.task = "tensor"});
        const Item input = randomTensor({128, 128}, 1);
        std::vector<double> withNan = getElements(input);
        withNan[5000] = std::nan("");
        run.api("Torch.mul").in({input, 1.0}).out({tensor({128, 128}, withNan)});
        addProduct(run, input, 1e-4, 1.1);
        addProduct(run, input, 0.3, 1 + 3e-5);
        run.api("Functional.dropout").in({input, 0.0, true}).out({scaleTensor(input, 5)});
        QCOMPARE(readStatuses(checkRun(run)), u"error/ error/ error/ error/");
    }

    void keepsTheMostSevereStatusOfACall()
    {
        CallResult call;
        call.addResult(false, CheckStatus::Error, "first");
        call.addResult(false, CheckStatus::Warning, "second");
        QCOMPARE(call.forward, CheckStatus::Error);
        QCOMPARE(call.message, "first");
    }

    void checksLinearGradientsInTheModuleRecords()
    {
        DumpWriter run({.task = "tensor"});
        const Item input = tensor({1, 2, 2}, {1, 2, 3, 4});
        const Item weight = tensor({2, 2}, {2, 0, 0, 2});
        const Item output = scaleTensor(input, 2);
        const Call &module = run.enter("fc", "Linear").in({input}).parameter("weight", weight).out({output});
        run.api("Functional.linear").in({input, weight, nullptr}).out({output});
        run.leave();
        run.backward(module).in({input}).out({scaleTensor(input, 2.5)});
        QCOMPARE(readStatuses(checkRun(run)), u"pass/error");
    }

    void selectsCalls()
    {
        DumpWriter run({.task = "tensor"});
        addProduct(run, randomTensor({4}, 1), 2);
        addProduct(run, randomTensor({4}, 2), 2);
        addProduct(run, randomTensor({5}, 3), 2);
        run.api("Torch.neg").in({tensor({1}, {1})}).out({tensor({1}, {-1})});
        QCOMPARE(checkRun(run, {.skipsRepeatedCalls = true}).calls.size(), 3U);
        const std::string config = m_workspace.write("config.json", R"({"acc_check": {"black_list": ["mul"]}})");
        const PrecheckReport partial = checkRun(run, {.config = readPrecheckConfig(config)});
        QCOMPARE(partial.calls.size(), 1U);
        checkRun(run, {.resumedResultFile = partial.resultFile});
        QCOMPARE(readStatuses(partial), u"pass/ pass/ pass/ pass/");
        QCOMPARE(readDetailRows(partial.detailsFile).size(), 4U);
    }

    void savesFailingResults()
    {
        DumpWriter run({.task = "tensor"});
        addProduct(run, tensor({2}, {1, 2}), 2, 1.5);
        const std::string parent = m_workspace.path("errors");
        checkRun(run, {.config = {.errorDataDirectory = parent}, .savesErrorData = true});
        const std::string directory = std::filesystem::directory_iterator(parent)->path();
        std::vector<double> elements(2);
        readAsDoubles(*TensorFiles().open(directory, "Torch.mul.0.forward.output.0.bench.npy"), 0, elements);
        QCOMPARE(elements, (std::vector<double>{2, 4}));
    }

    void rejectsDumpsWithoutTensorsOrApiCalls()
    {
        DumpWriter statistics;
        addProduct(statistics, randomTensor({4}, 1), 2);
        QVERIFY(captureErrorMessage([&] { checkRun(statistics); }).contains(u"needs tensors"));
        DumpWriter modules({.task = "tensor", .level = "L0"});
        modules.module("act", "ReLU").in({tensor({1}, {1})}).out({tensor({1}, {1})});
        QVERIFY(captureErrorMessage([&] { checkRun(modules); }).contains(u"level L1 or mix"));
    }
};

DRIFTSCOPE_TEST(AccuracyCheckTest)
#include "AccuracyCheckTest.moc"
