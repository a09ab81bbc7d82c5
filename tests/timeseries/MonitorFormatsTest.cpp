// SPDX-License-Identifier: GPL-3.0-or-later

// Unless a test says otherwise, its rows are as the named msprobe release wrote them for a small model on a CPU.

#include "model/TimeSeries.h"
#include "tests/support/RunDirectory.h"
#include "tests/support/TestRegistry.h"

#include <cmath>

using namespace driftscope;
using namespace driftscope::test;

class MonitorFormatsTest : public QObject
{
    Q_OBJECT

    /// "actv/fc.output 0:88.8 1:90.5", a line for each tensor.
    static std::string numbersIn(const RunDirectory &directory, Quantity quantity = Quantity::Norm)
    {
        const ComparisonPtr comparison = directory.comparison();
        const Dump &dump = comparison->target();
        const TimeSeriesTable &series = *comparison->timeSeries->target;
        QStringList lines;
        for (const ValueId value : dump.values.ids()) {
            const TimeSeries &track = series.tracks[value];
            lines << toQString(dump.getName(dump.values[value].node));
            for (std::size_t index = 0; index < series.steps.size(); ++index) {
                if (track.isRecorded[index] != 0)
                    lines.back()
                        += QStringLiteral(" %1:%2").arg(series.steps[index]).arg(track.of(quantity)[index], 0, 'g', 4);
            }
        }
        return lines.join(u'\n').toStdString();
    }

    static std::string probeFile(double norm, const std::string &checksum = "5acbd4c4")
    {
        return "\xEF\xBB\xBFparam_name,MD5,max,min,norm,shape\r\nembed.weight," + checksum
            + ",0.009547445923089981,-0.012130970135331154," + std::to_string(norm) + ",\"[128, 32]\"\r\n";
    }

private Q_SLOTS:
    void microBatchesCombineAndPlaceholdersVanish()
    {
        const RunDirectory directory;
        directory.write("target/Jan05_01-00-16-rank3-c2df2238/actv_grad_0-0.csv", // 26.0.0
                        "vpp_stage,name,step,micro_step,norm,min,max,mean,nans,zeros,shape,dtype\n"
                        "0,.input,0,0,nan,nan,nan,nan,nan,nan,nan,nan\n"
                        "0,.output,0,0,0.03,-0.003904,0.000302,-0.0,0.0,0.0,\"[8, 32, 128]\",torch.float32\n"
                        "1,head.input,0,0,0.037326,-0.000793,0.000833,-3.1e-05,0.0,0.0,\"[8, 32, 32]\",torch.float32\n"
                        "0,.output,0,1,0.04,-0.005,0.0002,-0.0,0.0,0.0,\"[8, 32, 128]\",torch.float32\n");
        QCOMPARE(numbersIn(directory), "actv_grad/.output 0:0.05\nactv_grad/1:head.input 0:0.03733");
        QVERIFY(numbersIn(directory, Quantity::Min).starts_with("actv_grad/.output 0:-0.005\n"));
        const ComparisonReport result = directory.result();
        QCOMPARE(result.verdict, Verdict::Match);
        QCOMPARE(result.dumpPairs[0].dumpPair.rank(), 3);
        QCOMPARE(directory.comparison()->timeSeries->target->resolution, 1e-6);
    }

    void communicationRowsDoNotFitTheirHeader()
    {
        const RunDirectory directory;
        directory.write("target/Jan05_01-00-42-rank0-2b8605a4/other_0-49.csv", // 26.0.0
                        "vpp_stage,name,step,norm,min,max,mean,nans,zeros,shape,dtype\n"
                        "all_reduce,9.22797,0,-0.39639,0.331755,0.000144,0,0.039063,nan,nan\n"
                        "all_reduce,9.149202,1,-0.329293,0.318305,0.000141,0,0.040206,nan,nan\n");
        QCOMPARE(numbersIn(directory), "comm/all_reduce.post_0 0:9.228 1:9.149");
        QCOMPARE(numbersIn(directory, Quantity::Max), "comm/all_reduce.post_0 0:0.3318 1:0.3183");
    }

    void theSecondMonitorHasScopes()
    {
        const RunDirectory directory;
        const std::string header = "vpp_stage,step,module_name,scope,norm,min,max,mean,nans\n"; // 26.0.0
        directory.write("target/rank_0/module_step0-49.csv",
                        header + "-1,0,embed.output.0,forward,3.0,-1.0,1.0,0.0,0.0\n"
                            + "-1,0,head.grad_input.0,backward,0.037325598299503326,-1.0,1.0,0.0,0.0\n"
                            + "-1,0,embed.output.0,forward,4.0,-1.0,1.0,0.0,0.0\n");
        directory.write("target/rank_0/optimizer_step0-49.csv",
                        header + "-1,0,embed.weight.exp_avg,exp_avg,0.5,0,0,0,0\n");
        directory.write("target/rank_0/cc_step0-49.csv", header + ",1,all_reduce/rank0/post_0,comm,9.25,0,0,0,0\n");
        QCOMPARE(numbersIn(directory),
                 "actv/embed.output.0 0:5\nactv_grad/head.grad_input.0 0:0.03733\ncomm/all_reduce.post_0 1:9.25\n"
                 "exp_avg/embed.weight 0:0.5");
    }

    void theFirstMonitorMislabelsItsColumns()
    {
        const RunDirectory directory;
        directory.write("target/Jan05_01-05-59-9dad9bdd/actv_0-49.csv", // 1.1.1, with fewer statistics
                        "vpp_stage,module_name,step,input.norm,output.norm,input.min,output.min,input.max,output.max\n"
                        "0,embed_0,0,,10.0,121.0,88.802147,-3.383274,3.930004\n"
                        "0,0.norm1_0,0,90.509171,-3.037912,3.084666,,,\n");
        QCOMPARE(numbersIn(directory, Quantity::Max),
                 "actv/embed.input 0:121\nactv/embed.output 0:3.93\nactv/0.norm1.output 0:3.085");
        QCOMPARE(directory.result().verdict, Verdict::Match);
    }

    void masksAndEmptyTensorsAreHealthy()
    {
        const RunDirectory directory;
        directory.write("target/rank0/actv_0-1.csv", // Simulated.
                        "vpp_stage,name,step,micro_step,norm,min,max,mean\n0,attn.input_1,0,0,inf,-inf,0.0,-inf\n"
                        "0,expert.input,0,0,2.5,-1,1,0\n0,expert.input,1,0,0.0,nan,nan,nan\n"
                        "0,attn.input_2,0,0,nan,nan,nan,nan\n");
        QCOMPARE(getFindings(directory.result()), "");
    }

    void gradientProbesCompare()
    {
        const RunDirectory directory;
        for (int step = 0; step < 12; ++step) { // 8.3.0
            const std::string name = "/rank0/grad_summary_" + std::to_string(step) + ".csv";
            directory.write("bench" + name, probeFile(0.054));
            directory.write("target" + name, probeFile(0.054, step < 2 ? "5acbd4c4" : "95bb3c11"));
        }
        QCOMPARE(directory.result().verdict, Verdict::Match);
        QCOMPARE(getFindings(ComparisonPipeline(directory.request()).withRules(RuleSetKind::Exact).compareAll()),
                 "parting grad_reduced/embed.weight 2");
        directory.write("target/rank0/grad_summary_10.csv", probeFile(0.108));
        QCOMPARE(getFindings(directory.result()), "parting grad_reduced/embed.weight 10");
    }

    void aResumedRunContinuesTheEarlierOne()
    {
        const RunDirectory directory;
        const std::string header = "vpp_stage,name,step,norm\n";
        directory.write("target/Dec31_23-00-00-rank0-aaaaaaaa/exp_avg_0-9.csv",
                        header + "0,w,0,1\n0,w,1,2\n0,w,2,99\n");
        directory.write("target/Jan01_01-00-00-rank0-bbbbbbbb/exp_avg_0-9.csv", header + "0,w,2,3\n0,w,3,4\n");
        QCOMPARE(numbersIn(directory), "exp_avg/w 0:1 1:2 2:3 3:4");
        QVERIFY(mentions(directory.result().diagnostics, "From step 2 on"));
    }

    void spreadsheetFormsReadTheSame()
    {
        for (const char *text : {"vpp_stage,name,step,norm\n0,w,0,1.5\n0,w,1,2.5e-05\n",
                                 "\xEF\xBB\xBFVPP_Stage,Name,Step,Norm\r\n\r\n0,w,0,1.5\r\n,,,\r\n0,w,1,2.50E-05\r\n",
                                 "Gradients;;;\nvpp_stage;name;step;norm\n0;w;1;2,5E-05\n0;w;0;1,5",
                                 "norm\tstep\tname\n1.5\t0.0\tw\n0.000025\t1.0\tw\n"}) {
            const RunDirectory directory;
            directory.write("target/rank0/grad_reduced_0-1.csv", text);
            QCOMPARE(numbersIn(directory), "grad_reduced/w 0:1.5 1:2.5e-05");
        }
    }

    void corruptionIsNamedAndNeverPasses()
    {
        const RunDirectory directory;
        const std::string file = "target/rank0/grad_reduced_0-1.csv";
        directory.write(file, "vpp_stage,name,step,norm\n0,w,0,\"1,234.5\"\n");
        QVERIFY2(directory.refusal().contains(u"Row 2: \"1,234.5\" is not a number"), qPrintable(directory.refusal()));
        directory.write(file, "vpp_stage,name,step,norm\n0,w,1/2/2024,1\n");
        QVERIFY(directory.refusal().contains(u"1/2/2024"));
        directory.write(file, "vpp_stage,name,step,norm\n0,w,0,1.5\n0,w,1");
        QCOMPARE(directory.result().verdict, Verdict::Inconclusive);
        directory.write(file, "vpp_stage,name,step,norm\n0,w,0,1.5\n");
        directory.write("target/rank0/grad_reduced_2-3.csv", "");
        QCOMPARE(directory.result().verdict, Verdict::Inconclusive);
        QVERIFY(mentions(directory.result().diagnostics, "empty"));
    }

    void aSparseFileCannotExhaustMemory()
    {
        std::string text = "name,step,norm\n";
        for (int row = 0; row < 5000; ++row)
            text.append("w").append(std::to_string(row)).append(",").append(std::to_string(row)).append(",1\n");
        const RunDirectory directory;
        directory.write("target/rank0/param_0-9.csv", text);
        QVERIFY(directory.refusal().contains(u"limit"));
    }
};

DRIFTSCOPE_TEST(MonitorFormatsTest)
#include "MonitorFormatsTest.moc"
