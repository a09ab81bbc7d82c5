// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/operators/OperatorNames.h"
#include "tests/alignment/Decoder.h"

using namespace driftscope;
using namespace driftscope::test;

/// The records here have the forms that msprobe's collectors write for MindSpore 2.10 and PyTorch 2.13.
class FrameworksTest : public QObject
{
    Q_OBJECT

    Workspace m_space;
    const Item m_x = randomTensor({2, 4, 4}, 1);
    const Item m_y = randomTensor({2, 4, 4}, 2);

private Q_SLOTS:
    void operatorsHaveOneNameInAllFrameworks()
    {
        QCOMPARE(getPairingKey("Primitive", "residual.Add"), getPairingKey("Tensor", "__iadd__"));
        QCOMPARE(getPairingKey("Functional", "dense"), getPairingKey("Functional", "linear"));
        QCOMPARE(getPairingKey("Aten", "mul.Tensor"), getPairingKey("Mint", "mul"));
        QCOMPARE(getPairingKey("NPU", "npu_rms_norm"), getPairingKey("Primitive", "norm.RmsNorm"));
        QVERIFY(getPairingKey("Distributed", "gather") != getPairingKey("Torch", "gather"));
        QVERIFY(getPairingKey("Tensor", "__rsub__") != getPairingKey("Tensor", "__sub__"));
    }

    void aLayerNormPairsDespiteItsOtherSignature_data()
    {
        QTest::addColumn<unsigned>("gainSeed");
        QTest::addColumn<QString>("outcome");
        QTest::newRow("healthy") << 3U << QStringLiteral("match");
        QTest::newRow("other gain") << 9U << QStringLiteral("LayerNorm");
    }

    void aLayerNormPairsDespiteItsOtherSignature()
    {
        QFETCH(unsigned, gainSeed);
        QFETCH(QString, outcome);
        const Item gain = randomTensor({4}, 3);
        const Item gamma = randomTensor({4}, gainSeed);
        const Item bias = randomTensor({4}, 4);
        const Item gainGradient = randomTensor({4}, 5);
        const Item biasGradient = randomTensor({4}, 6);
        const Item result = gainSeed == 3 ? m_y : m_x;

        DumpWriter target({.framework = "mindspore"});
        const Call &cell = target.enter("norm", "LayerNorm")
                               .in({m_x})
                               .parameter("gamma", gamma)
                               .parameter("beta", bias)
                               .out({result});
        const Call &primitive = target.api("Primitive.layer_norm.LayerNorm").in({m_x, gamma, bias}).out({result, bias});
        target.leave();
        target.backward(primitive).in({m_y}).out({biasGradient, gainGradient, m_x});
        target.gradient(cell).parameter("beta", biasGradient).parameter("gamma", gainGradient);

        DumpWriter bench;
        const Call &module
            = bench.enter("norm", "LayerNorm").in({m_x}).parameter("weight", gain).parameter("bias", bias).out({m_y});
        const Call &call = bench.api("Functional.layer_norm").in({m_x, getList({4}), gain, bias, 1e-5}).out({m_y});
        bench.leave();
        bench.backward(call).in({m_y}).out({m_x, gainGradient, biasGradient});
        bench.gradient(module).parameter("weight", gainGradient).parameter("bias", biasGradient);

        const auto compared = m_space.compare(target, bench);
        QCOMPARE(getCell(*compared, primitive.name() + ".input.1", "Bench Name"), toQString(call.name() + ".input.2"));
        QCOMPARE(getCell(*compared, "Cell.norm.LayerNorm.parameters_grad.0.gamma", "Bench Name"),
                 u"Module.norm.LayerNorm.parameters_grad.0.weight");
        QCOMPARE(getCell(*compared, "Primitive.layer_norm.LayerNorm.0.backward.output.0", "Result"), u"unmatched");
        QVERIFY2(getOutcome(*compared).contains(outcome), qPrintable(getOutcome(*compared)));
    }

    void gradientsPairOnlyWhereBothCollectorsRecordTheSame()
    {
        const auto getRun = [&](bool isMindSpore, unsigned reluSeed) {
            DumpWriter run({.framework = isMindSpore ? "mindspore" : "pytorch"});
            const Call &relu = run.api(isMindSpore ? "Mint.relu" : "Torch.relu").in({m_x}).out({m_y});
            const Item product = randomTensor({2, 4, 4}, 3);
            const Call &matmul = run.api(isMindSpore ? "Mint.matmul" : "Torch.matmul").in({m_y, m_x}).out({product});
            const Item arriving = randomTensor({2, 4, 4}, 4);
            const Item produced = randomTensor({2, 4, 4}, 5);
            run.backward(matmul).in({arriving}).out({isMindSpore ? produced : arriving});
            run.backward(relu).in({produced}).out({randomTensor({2, 4, 4}, reluSeed)});
            return run;
        };
        const auto healthy = m_space.compare(getRun(true, 6), getRun(false, 6));
        QCOMPARE(getCell(*healthy, "Mint.matmul.0.backward.output.0", "Result"), u"unmatched");
        QCOMPARE(getOutcome(*healthy), u"match");
        QCOMPARE(getOutcome(*m_space.compare(getRun(true, 7), getRun(false, 6))), u"Mint.relu.0.backward");
    }
};

DRIFTSCOPE_TEST(FrameworksTest)
#include "FrameworksTest.moc"
