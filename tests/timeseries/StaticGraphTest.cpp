// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/support/RunDirectory.h"
#include "tests/support/TestRegistry.h"

using namespace driftscope;
using namespace driftscope::test;

class StaticGraphTest : public QObject
{
    Q_OBJECT

    /// Simulated: a product whose output has the maximum @p peak, and a ReLU that passes it on.
    static std::string statistics(double peak)
    {
        std::string text = "Op Type,Op Name,Task ID,Stream ID,Timestamp,IO,Slot,Data Size,Data Type,Shape,Max Value,"
                           "Min Value,Avg Value,L2Norm Value\n";
        const auto add = [&](const char *start, double max) {
            text.append(start).append(",0,24,float32,\"(2,3)\"");
            for (const double number : {max, 0.0, 0.4 * max, 1.5 * max})
                text.append(",").append(QByteArray::number(number, 'g', 9).toStdString());
            text += '\n';
        };
        add("MatMul,Default_net-Net_fc-Dense_MatMul-op0,0,0,1,input", 7);
        add("MatMul,Default_net-Net_fc-Dense_MatMul-op0,0,0,2,output", peak);
        add("ReLU,Default_net-Net_act-ReLU_ReLU-op0,1,0,3,input", peak);
        add("ReLU,Default_net-Net_act-ReLU_ReLU-op0,1,0,4,output", peak);
        return text;
    }

private Q_SLOTS:
    void oneAgainstAHundredDiverges()
    {
        const RunDirectory directory;
        directory.write("bench/rank_0/Net/0/0/statistic.csv", statistics(100));
        directory.write("target/rank_0/Net/0/0/statistic.csv", statistics(100.00001));
        QCOMPARE(directory.result().verdict, Verdict::Match);
        directory.write("target/rank_0/Net/0/0/statistic.csv", statistics(1));
        QCOMPARE(getFindings(directory.result()), "wrong-result Default_net-Net_fc-Dense_MatMul-op0 0");
        for (const RuleSetKind rules : {RuleSetKind::Exact, RuleSetKind::Msprobe, RuleSetKind::MsprobeClassic})
            QCOMPARE(ComparisonPipeline(directory.request()).withRules(rules).compareAll().verdict, Verdict::Diverged);
    }

    void updatedWeightsInheritTheFault()
    {
        const RunDirectory directory;
        for (const bool isTarget : {false, true}) {
            const std::string steps = isTarget ? "target/rank_0/Net/0/" : "bench/rank_0/Net/0/";
            const std::string weight
                = isTarget ? ",0,24,float32,\"(2,3)\",3.1,0,1.1,4.1\n" : ",0,24,float32,\"(2,3)\",3,0,1,4\n";
            directory.write(steps + "0/statistic.csv",
                            statistics(isTarget ? 1 : 100).append("Parameter,fc_weight,0,0,9,output").append(weight));
            directory.write(steps + "1/statistic.csv",
                            statistics(100)
                                .append("Mul,Default_Mul-op0,0,0,0,input")
                                .append(weight)
                                .append("Mul,Default_Mul-op0,0,0,0,output")
                                .append(weight));
        }
        QCOMPARE(getFindings(directory.result()), "wrong-result Default_net-Net_fc-Dense_MatMul-op0 0");
    }
};

DRIFTSCOPE_TEST(StaticGraphTest)
#include "StaticGraphTest.moc"
