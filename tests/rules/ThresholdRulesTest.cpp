// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/support/Comparing.h"

#include <QRegularExpression>

#include <cmath>

using namespace driftscope;
using namespace driftscope::test;

namespace {

/// One call on both sides.
struct EvaluatedCall
{
    std::string task; ///< Or "md5".
    std::array<Item, 2> outputs;
    std::array<Item, 2> inputs = {tensor({2}, {1, 2}), tensor({2}, {1, 2})};
    std::string row = "output.0"; ///< The one that is looked at.
    std::string api = "Torch.op";
};

/// 1 to 10, of which the first @p count are multiplied by @p factor.
Item ramp(double factor = 1, int count = 10, DType dtype = DType::Float32)
{
    std::vector<double> values(10);
    for (int index = 0; index < 10; ++index)
        values[index] = (index + 1) * (index < count ? factor : 1);
    return tensor({10}, values, dtype);
}

Item withMaxAndNorm(double max, double norm)
{
    return summarized({100}, {max, -1, 0, norm});
}

/// @p expected is a pattern for "<Result> <Err_message>".
void getExpectation(const char *name, const EvaluatedCall &call, const char *expected)
{
    QTest::newRow(name) << call << QString::fromLatin1(expected);
}

void addRuleColumns()
{
    QTest::addColumn<EvaluatedCall>("call");
    QTest::addColumn<QString>("expected");
}

} // namespace

Q_DECLARE_METATYPE(EvaluatedCall)

class ThresholdRulesTest : public QObject
{
    Q_OBJECT

    Workspace m_space;

    ComparisonPtr evaluate(const EvaluatedCall &call, std::optional<RuleSetKind> rules)
    {
        const DumpOptions options{.task = call.task == "md5" ? "statistics" : call.task,
                                  .checksums = call.task == "md5"};
        DumpWriter target(options);
        DumpWriter bench(options);
        target.api(call.api).in({call.inputs[0]}).out({call.outputs[0]});
        bench.api(call.api).in({call.inputs[1]}).out({call.outputs[1]});
        return m_space.compare(target, bench, {.rules = rules});
    }

    void checkRow(RuleSetKind rules)
    {
        QFETCH(EvaluatedCall, call);
        QFETCH(QString, expected);
        const auto result = evaluate(call, rules);
        const std::string row = call.api + ".0.forward." + call.row;
        const QString said = getCell(*result, row, "Result") + u' ' + getCell(*result, row, "Err_message");
        QVERIFY2(said.contains(QRegularExpression(u'^' + expected)), qPrintable(said));
        QCOMPARE(result->evaluation->verdict == Verdict::Diverged,
                 said.startsWith(u"error") || said.startsWith(u"warning"));
    }

private Q_SLOTS:
    void msprobe_data()
    {
        addRuleColumns();
        const Item plain = withMaxAndNorm(1, 10);
        const Item infinite = tensor({2}, {1, INFINITY});
        getExpectation("within a thousandth", {"tensor", {ramp(1.0005), ramp()}}, "pass");
        getExpectation("ratio 0.6", {"tensor", {ramp(1.01, 4), ramp()}}, "pass");
        getExpectation("ratio 0.5", {"tensor", {ramp(1.01, 5), ramp()}}, "error.*Thousandth");
        getExpectation("cosine drop", {"tensor", {ramp(-3, 4), ramp()}}, "warning.*Cosine");
        getExpectation("bad in, bad out", {"tensor", {ramp(-1), ramp()}, {ramp(-1), ramp()}}, "warning.*regardless of");
        getExpectation("norm 51%", {"statistics", {withMaxAndNorm(1, 15.1), plain}}, "error.*NormRelativeErr rises");
        getExpectation("norm 11%", {"statistics", {withMaxAndNorm(1, 11.1), plain}}, "warning.*tenfold");
        getExpectation("norm 9%", {"statistics", {withMaxAndNorm(1, 10.9), plain}}, "pass");
        getExpectation("only the maximum", {"statistics", {withMaxAndNorm(5, 10), plain}}, "error.*maximum");
        getExpectation("tenfold noise",
                       {"statistics", {withMaxAndNorm(1, 10.00005), plain}, {withMaxAndNorm(1, 10.000001), plain}},
                       "pass");
        getExpectation("NaN in the target", {"statistics", {ramp(NAN, 1), ramp()}}, "error.*NaN");
        getExpectation("NaN in the bench", {"statistics", {ramp(), ramp(NAN, 1)}}, "error.*NaN");
        getExpectation("the same infinity", {"tensor", {infinite, infinite}}, "pass");
        getExpectation("opposite infinities", {"tensor", {infinite, tensor({2}, {1, -INFINITY})}}, "error.*infinity");
        getExpectation("shape", {"statistics", {ramp(), randomTensor({5}, 1)}}, "error.*shapes differ");
        getExpectation("dtype", {"statistics", {ramp(1, 10, DType::Int32), ramp()}}, "error.*dtypes");
        getExpectation("dtype of a qkv",
                       {.task = "statistics", .outputs = {ramp(1, 10, DType::Float16), ramp()}, .api = "NPU.qkv"},
                       "error.*dtypes");
        getExpectation("requires_grad", {"statistics", {ramp().requiringGrad(false), ramp()}}, "error.*requires_grad");
        getExpectation("argument", {"statistics", {ramp(), ramp()}, {1e-5, 1e-6}, "input.0"}, "error.*non-tensor");
        getExpectation("unwritten memory", {.task = "statistics", .outputs = {ramp(NAN), ramp()}, .api = "Torch.empty"},
                       "skipped.*exempt");
        getExpectation("a cast overflows",
                       {.task = "statistics", .outputs = {ramp(INFINITY, 1), ramp()}, .api = "Tensor.to"},
                       "error.*infinity");
        getExpectation("no statistics", {"statistics", {summarized({4}, {}), summarized({4}, {})}}, "skipped");
        getExpectation("checksum", {"md5", {ramp(1.000001), ramp()}}, "error.*checksums");
        getExpectation("equal checksums", {"md5", {ramp(), ramp()}}, "pass");
    }

    void msprobe() { checkRow(RuleSetKind::Msprobe); }

    void classic_data()
    {
        addRuleColumns();
        const Item plain = withMaxAndNorm(1, 10);
        getExpectation("ratio 0.9", {"tensor", {ramp(1.01, 1), ramp()}}, "pass");
        getExpectation("ratio 0.7", {"tensor", {ramp(1.01, 3), ramp()}}, "warning.*Thousandth");
        getExpectation("ratio 0.5", {"tensor", {ramp(1.01, 5), ramp()}}, "error.*Thousandth");
        getExpectation("huge", {"tensor", {ramp(1e11, 1), ramp()}}, "error.*1e10");
        getExpectation("order of magnitude", {"statistics", {withMaxAndNorm(1010, 9000), withMaxAndNorm(1000, 9000)}},
                       "warning.*magnitude");
        getExpectation("maximum 9%", {"statistics", {withMaxAndNorm(1.09, 10), plain}}, "pass");
        getExpectation("maximum 11%", {"statistics", {withMaxAndNorm(1.11, 10), plain}}, "warning.*MaxRelativeErr");
        getExpectation("maximum 51%", {"statistics", {withMaxAndNorm(1.51, 10), plain}}, "error.*50%");
        getExpectation("NaN on both sides", {"statistics", {ramp(NAN, 1), ramp(NAN, 1)}}, "error.*NaN");
        getExpectation("requires_grad", {"statistics", {ramp().requiringGrad(false), ramp()}},
                       "warning.*requires_grad");
        getExpectation("checksum", {"md5", {ramp(1.000001), ramp()}}, "error.*checksums");
    }

    void classic() { checkRow(RuleSetKind::MsprobeClassic); }

    void exact_data()
    {
        addRuleColumns();
        for (const char *task : {"tensor", "statistics", "md5"}) {
            getExpectation((std::string("equal ") + task).c_str(), {task, {ramp(), ramp()}}, "pass");
            getExpectation((std::string("last bit ") + task).c_str(), {task, {ramp(1 + 1e-7), ramp()}}, "error");
        }
        getExpectation("inherited", {"tensor", {ramp(1.01), ramp()}, {ramp(1.01), ramp()}}, "warning");
    }

    void exact() { checkRow(RuleSetKind::Exact); }

    void checksumsAreEvaluatedExactlyByDefault()
    {
        QVERIFY(evaluate({"md5", {ramp(), ramp()}}, {})->evaluation->rules == RuleSetKind::Exact);
    }

    void accuracyReachedOrNot()
    {
        const auto computeAccuracy = [&](const Item &target, const Item &bench) {
            return getCell(*evaluate({"tensor", {target, bench}}, RuleSetKind::MsprobeClassic),
                           "Torch.op.0.forward.output.0", "Accuracy Reached or Not");
        };
        QCOMPARE(computeAccuracy(ramp(1.09), ramp()), u"Yes");
        QCOMPARE(computeAccuracy(ramp(1.11), ramp()), u"No");
        QCOMPARE(computeAccuracy(ramp(0), ramp(1e-5)), u"No");
        QCOMPARE(computeAccuracy(ramp(), randomTensor({3}, 1)), u"Unmatched");
        QCOMPARE(computeAccuracy(1, 1), u"None");
    }

    void theAdvisorNamesTheFirstFailingValue()
    {
        const auto selectAdvice = [&](const EvaluatedCall &call) {
            const Finding finding = evaluate(call, RuleSetKind::MsprobeClassic)->evaluation->findings.at(0);
            return finding.summary.toQString() + finding.advice.toQString();
        };
        const QString product = selectAdvice({.task = "tensor", .outputs = {ramp(2), ramp()}, .api = "Torch.matmul"});
        QVERIFY(product.contains(u"Torch.matmul.0.forward.output.0") && product.contains(u"deterministic"));
        const QString input = selectAdvice({"tensor", {ramp(2), ramp()}, {ramp(2), ramp()}});
        QVERIFY(input.contains(u"Torch.op.0.forward.input.0") && input.contains(u"in-place"));
    }

    void repeatsOfOneViolationShareAFindingAndUnpairedRowsNeverPass()
    {
        DumpWriter target;
        DumpWriter bench;
        for (int call = 0; call < 5; ++call) {
            target.api("Torch.exp").in({ramp()}).out({ramp(2)});
            bench.api("Torch.exp").in({ramp()}).out({ramp()});
        }
        target.api("Torch.sin").in({ramp()});
        const auto result = m_space.compare(target, bench, {.rules = RuleSetKind::Msprobe});
        QCOMPARE(result->evaluation->findings.size(), 1U);
        QCOMPARE(result->evaluation->findings.front().repeats.size(), 4U);
        QCOMPARE(getCell(*result, "Torch.sin.0.forward.input.0", "Result"), u"unmatched");
    }
};

DRIFTSCOPE_TEST(ThresholdRulesTest)
#include "ThresholdRulesTest.moc"
