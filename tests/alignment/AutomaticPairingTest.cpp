// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/Align.h"
#include "compare/alignment/StructureChange.h"
#include "tests/alignment/Decoder.h"

using namespace driftscope;
using namespace driftscope::test;

class AutomaticPairingTest : public QObject
{
    Q_OBJECT

    Workspace m_space;

    /// Decoder's styles compute the same, so a pair of rows that differ is a wrong pair.
    static QStringList differingRowsIn(const Comparison &comparison)
    {
        QStringList names;
        for (const AlignedValueId row : comparison.alignment->rows.ids()) {
            if (comparison.alignment->rows[row].isPaired() && !(comparison.evaluation->rows[row].error < 1e-5))
                names << getCell(comparison, row, "NPU Name");
        }
        return names;
    }

    static QStringList changesIn(const Comparison &comparison, StructureChange expected)
    {
        const Alignment &alignment = *comparison.alignment;
        QStringList names;
        for (const AlignedNodeId pair : alignment.pairs.ids()) {
            if (computeStructureChange(alignment, pair) == expected)
                names << toQString(alignment.getPrimaryDump(pair).getName(alignment.getPrimaryNodeId(pair)));
        }
        return names;
    }

private Q_SLOTS:
    void renamedModulesPairByTheirWeights()
    {
        const auto result = m_space.compare(Decoder{.hasBackward = true}.run(),
                                            Decoder{.names = foreignNames(), .hasBackward = true}.run());
        QCOMPARE(unpairedIn(*result), QStringList());
        QCOMPARE(differingRowsIn(*result), QStringList());
        const std::string key = "Module.model.layers.1.self_attn.k_proj.Linear.";
        QCOMPARE(findPartner(*result, key + "forward.0"), u"Module.net.h.1.mixer.wk.Projection.forward.0");
        QCOMPARE(findPartner(*result, key + "backward.0"), u"Module.net.h.1.mixer.wk.Projection.backward.0");
        QCOMPARE(findPartner(*result, key + "parameters_grad.0"),
                 u"Module.net.h.1.mixer.wk.Projection.parameters_grad.0");
        QCOMPARE(getCell(*result, key + "forward.0.output.0", "Pair Reason"),
                 toQString(getKeyword(PairReason::Parameters)));
        QCOMPARE(getCell(*result, key + "forward.0.output.0", "Pair Confidence"), u"0.95");
        QCOMPARE(getOutcome(*result), u"match");
    }

    void aFaultDropsNoPair()
    {
        const auto result = m_space.compare(Decoder{.fault = "model.layers.0.self_attn.k_proj"}.run(),
                                            Decoder{.names = foreignNames()}.run());
        QCOMPARE(unpairedIn(*result), QStringList());
        QCOMPARE(getOutcome(*result), u"Functional.linear.1.forward");
    }

    void equalOutputsMakeNoPair()
    {
        const Item x = randomTensor({4}, 1);
        DumpWriter target;
        DumpWriter bench;
        target.api("Torch.abs").in({x}).out({x});
        bench.api("Torch.relu").in({x}).out({x});
        const auto result = m_space.compare(target, bench);
        QCOMPARE(findPartner(*result, "Torch.abs.0.forward"), u"");
        QVERIFY(result->evaluation->verdict != Verdict::Match);
    }

    void wrappersAreLookedThrough()
    {
        const auto result = m_space.compare(Decoder{.wrapsLayers = true}.run(), Decoder{}.run());
        QCOMPARE(findPartner(*result, "Module.model.layers.1._fsdp_wrapped_module.DecoderLayer.forward.0"),
                 u"Module.model.layers.1.DecoderLayer.forward.0");
        QCOMPARE(unpairedIn(*result).filter(QStringLiteral("FullySharded")), unpairedIn(*result));
        QCOMPARE(getOutcome(*result), u"match");
    }

    void anExtraCallShiftsNothing()
    {
        const auto runWith = [](bool hasExtra) {
            DumpWriter run({.level = "L1"});
            if (hasExtra)
                run.api("Torch.mul").in({randomTensor({4}, 9), 2}).out({randomTensor({4}, 8)});
            const Call &first = run.api("Torch.mul").in({randomTensor({4}, 1), 2}).out({randomTensor({4}, 2)});
            run.api("Torch.mul").in({randomTensor({4}, 2), 2}).out({randomTensor({4}, 3)});
            run.backward(first).in({randomTensor({4}, 4)});
            return run;
        };
        const auto result = m_space.compare(runWith(true), runWith(false));
        QCOMPARE(unpairedIn(*result), QStringList{QStringLiteral("Torch.mul.0.forward")});
        QCOMPARE(findPartner(*result, "Torch.mul.1.backward"), u"Torch.mul.0.backward");
    }

    void recomputationOnOneSideShiftsNothing_data()
    {
        QTest::addColumn<QString>("level");
        for (const char *level : {"mix", "L0", "L1"})
            QTest::newRow(level) << QString::fromLatin1(level);
    }

    void recomputationOnOneSideShiftsNothing()
    {
        QFETCH(QString, level);
        Decoder plain{.options = {.level = level.toStdString()}, .microSteps = 2, .hasBackward = true};
        Decoder repeating = plain;
        repeating.recomputes = true;
        for (const auto &result :
             {m_space.compare(repeating.run(), plain.run()), m_space.compare(plain.run(), repeating.run())}) {
            QCOMPARE(unpairedIn(*result), QStringList());
            QCOMPARE(differingRowsIn(*result), QStringList());
            QVERIFY(std::ranges::count(result->alignment->pairs, PairReason::Recomputed, &AlignedNode::reason) > 10);
            QCOMPARE(getOutcome(*result), u"match");
        }
    }

    void surplusMicroStepsStayUnpaired()
    {
        const auto result = m_space.compare(Decoder{.microSteps = 3, .hasBackward = true}.run(),
                                            Decoder{.microSteps = 2, .hasBackward = true}.run());
        QCOMPARE(findPartner(*result, "Module.lm_head.Linear.backward.1"), u"Module.lm_head.Linear.backward.1");
        QCOMPARE(findPartner(*result, "Module.lm_head.Linear.forward.2"), u"");
        QCOMPARE(differingRowsIn(*result), QStringList());
        QCOMPARE(getOutcome(*result), u"inconclusive");
    }

    void aDumpWithoutHierarchyPairsWithOneThatHasIt()
    {
        const auto result = m_space.compare(Decoder{.options = {.level = "L1"}}.run(), Decoder{}.run());
        QCOMPARE(result->evaluation->coverage.pairedNodes, result->evaluation->coverage.targetNodes);
        QCOMPARE(differingRowsIn(*result), QStringList());
    }

    void fusedProjectionsAreComparedWithTheirParts()
    {
        const Decoder parts{.options = {.task = "tensor"}, .layers = 1};
        Decoder fused = parts;
        fused.fusesProjections = true;
        const auto result = m_space.compare(fused.run(), parts.run());
        const std::string whole = "Module.model.layers.0.mlp.gate_up_proj.Linear.forward.0";
        QCOMPARE(getCell(*result, whole + ".output.0", "Bench Name"),
                 u"Module.model.layers.0.mlp.gate_proj.Linear.forward.0.output.0;"
                 "Module.model.layers.0.mlp.up_proj.Linear.forward.0.output.0");
        QCOMPARE(getCell(*result, whole + ".output.0", "MaxAbsErr"), u"0.0");
        QCOMPARE(getCell(*result, whole + ".parameters.weight", "MaxAbsErr"), u"0.0");
        QCOMPARE(unpairedIn(*result), QStringList());
        QCOMPARE(getOutcome(*result), u"match");
        QCOMPARE(getOutcome(*m_space.compare(parts.run(), fused.run())), u"match");
    }

    void theInputGradientOfAFusedProjectionIsTheSumOfItsParts()
    {
        const Item x = randomTensor({1, 2}, 1);
        DumpWriter fused({.task = "tensor"});
        const Call &both = fused.module("gate_up", "Linear")
                               .in({x})
                               .parameter("weight", tensor({2, 2}, {1, 2, 3, 4}))
                               .out({tensor({1, 2}, {5, 6})});
        fused.backward(both).in({tensor({1, 2}, {1, 2})}).out({tensor({1, 2}, {7, 10})});
        DumpWriter parts({.task = "tensor"});
        const Call &gate = parts.module("gate", "Linear")
                               .in({x})
                               .parameter("weight", tensor({1, 2}, {1, 2}))
                               .out({tensor({1, 1}, {5})});
        const Call &up = parts.module("up", "Linear")
                             .in({x})
                             .parameter("weight", tensor({1, 2}, {3, 4}))
                             .out({tensor({1, 1}, {6})});
        parts.backward(up).in({tensor({1, 1}, {2})}).out({tensor({1, 2}, {6, 8})});
        parts.backward(gate).in({tensor({1, 1}, {1})}).out({tensor({1, 2}, {1, 2})});
        const auto result = m_space.compare(fused, parts);
        QCOMPARE(getCell(*result, "Module.gate_up.Linear.backward.0.input.0", "MaxAbsErr"), u"0.0");
        QCOMPARE(getCell(*result, "Module.gate_up.Linear.backward.0.output.0", "MaxAbsErr"), u"0.0");
    }

    void sameMathematicsInDifferentModules_data()
    {
        QTest::addColumn<QString>("task");
        for (const char *task : {"statistics", "tensor"})
            QTest::newRow(task) << QString::fromLatin1(task);
    }

    void sameMathematicsInDifferentModules()
    {
        QFETCH(QString, task);
        const DumpOptions options{.task = task.toStdString()};
        const DumpWriter bench = Decoder{.options = options}.run();
        Decoder target{.options = options,
                       .names = foreignNames(),
                       .wrapsLayers = true,
                       .fusesProjections = true,
                       .fusesAttention = true,
                       .hidesNorm = true};
        const auto healthy = m_space.compare(target.run(), bench);
        const std::string mixer = "Module.net.h.1._fsdp_wrapped_module.mixer.";
        QCOMPARE(findPartner(*healthy, mixer + "Mixer.forward.0"),
                 u"Module.model.layers.1.self_attn.Attention.forward.0");
        QVERIFY(pairNamed(*healthy, mixer + "qkv_proj.Projection.forward.0").reason == PairReason::Fused);
        QCOMPARE(findPartner(*healthy, "NPU.fused_mixer.1.forward"), u"");
        QCOMPARE(differingRowsIn(*healthy), QStringList());
        QCOMPARE(getOutcome(*healthy), u"match");

        target.fault = "model.layers.1.self_attn.v_proj";
        QCOMPARE(getOutcome(*m_space.compare(target.run(), bench)), u"Functional.linear.4.forward");
    }

    void argumentsPairWhateverTheirPosition()
    {
        const Item x = randomTensor({2, 3}, 1);
        const Item mask = randomTensor({2, 3}, 2);
        DumpWriter target;
        DumpWriter bench;
        target.module("attn", "Attention").in({x}).keyword("mask", mask).keyword("scale", 0.5).out({x});
        bench.module("attn", "Attention").in({x, mask, 0.5}).out({randomTensor({6, 1}, 1)});
        const auto result = m_space.compare(target, bench);
        const std::string node = "Module.attn.Attention.forward.0.";
        QCOMPARE(getCell(*result, node + "input.mask", "Bench Name"), toQString(node + "input.1"));
        QCOMPARE(getCell(*result, node + "input.scale", "Bench Name"), toQString(node + "input.2"));
        QVERIFY(getCell(*result, node + "output.0", "Err_message").contains(u"merged dimensions"));
    }

    void swappedOperandsMatterOnlyWhereTheirOrderDoes()
    {
        const Item x = randomTensor({4}, 1);
        const Item y = randomTensor({4}, 2);
        DumpWriter target;
        DumpWriter bench;
        for (const char *name : {"Torch.add", "Torch.sub"}) {
            target.api(name).in({x, y});
            bench.api(name).in({y, x});
        }
        const auto result = m_space.compare(target, bench);
        QCOMPARE(getCell(*result, "Torch.add.0.forward.input.0", "Bench Name"), u"Torch.add.0.forward.input.1");
        QCOMPARE(getCell(*result, "Torch.sub.0.forward.input.0", "Bench Name"), u"Torch.sub.0.forward.input.0");
    }

    void aMisleadingHierarchyLosesNoRecord()
    {
        const auto runWith = [](bool isCorrupt) {
            DumpWriter run;
            std::vector<Call *> calls(1000);
            for (int depth = 0; depth < 1000; ++depth)
                calls[depth] = &run.enter("m" + std::to_string(depth), "Nest").in({1});
            Call &relu = run.api("Functional.relu").in({randomTensor({4}, 1)}).out({randomTensor({4}, 2)});
            for (int depth = 0; depth < 1000; ++depth)
                run.leave().out({randomTensor({4}, 2)});
            Call &gradient = run.backward(relu).in({randomTensor({4}, 3)});
            if (isCorrupt) {
                calls[10]->under(calls[20]->name());
                calls[500]->under("Module.missing.Nest.forward.0");
                calls[700]->inMicroStep(0);
                gradient.under(calls[3]->name());
            }
            return run;
        };
        const auto result = m_space.compare(runWith(true), runWith(false));
        QCOMPARE(unpairedIn(*result), QStringList());
        QCOMPARE(result->alignment->tree.topDown().size(), result->alignment->pairs.size());
        for (const AlignedNode &pair : result->alignment->pairs)
            QVERIFY(!pair.isPaired() || result->target().getName(pair.target) == result->bench().getName(pair.bench));
        QCOMPARE(getOutcome(*result), u"match");
    }

    void directoriesThatDoNotLineUpPairByTheirInputs()
    {
        const auto stepOn = [](unsigned batch) {
            DumpWriter run;
            run.api("Torch.abs")
                .in({randomTensor({8}, batch).requiringGrad(false)})
                .out({randomTensor({8}, batch + 50)});
            return run;
        };
        for (int step = 0; step < 3; ++step) {
            for (const int rank : {0, 2, 10}) {
                const std::string position = "/step" + std::to_string(step) + "/rank" + std::to_string(rank);
                stepOn(step * 100 + rank).write(m_space.path("warm/job/train") + position);
                if (step < 2 && rank < 10)
                    stepOn((step + 1) * 100 + rank).write(m_space.path("cold") + position);
            }
        }
        const ComparisonPipeline run({.target = m_space.path("warm"), .bench = m_space.path("cold")});
        QCOMPARE(run.dumpPairs().size(), 4U);
        for (const DumpPair &dumpPair : run.dumpPairs()) {
            QCOMPARE(dumpPair.bench.front().step.value_or(0) + 1, dumpPair.target.front().step.value_or(0));
            QCOMPARE(dumpPair.bench.front().rank, dumpPair.target.front().rank);
        }
        const ComparisonReport result = run.compareAll();
        QVERIFY(result.findings.empty());
        QVERIFY(result.verdict == Verdict::Inconclusive);
        QVERIFY(!result.diagnostics.empty());
    }

    void structureDumpsShowWhatWasAddedAndRemoved()
    {
        const DumpOptions structure{.task = "structure", .level = "L0"};
        const auto result = m_space.compare(Decoder{.options = structure, .layers = 1, .hidesNorm = true}.run(),
                                            Decoder{.options = structure, .layers = 1}.run());
        QCOMPARE(changesIn(*result, StructureChange::Added), QStringList());
        QCOMPARE(changesIn(*result, StructureChange::Removed),
                 QStringList{QStringLiteral("Module.model.layers.0.post_attention_layernorm.RMSNorm.forward.0")});
        QVERIFY(result->evaluation->verdict != Verdict::Match);
    }

    void aChangedShapeIsAStructureChangeAndAMergedOneIsNot()
    {
        DumpWriter target;
        DumpWriter bench;
        target.module("a", "A").out({randomTensor({2, 3}, 1)});
        bench.module("a", "A").out({randomTensor({3, 2}, 1)});
        target.module("b", "B").out({randomTensor({1, 2, 3}, 1)});
        bench.module("b", "B").out({randomTensor({6}, 1)});
        target.module("c", "C").out({randomTensor({6}, 1)});
        const auto result = m_space.compare(target, bench);
        QCOMPARE(changesIn(*result, StructureChange::Shape), QStringList{QStringLiteral("Module.a.A.forward.0")});
        QCOMPARE(changesIn(*result, StructureChange::Added), QStringList{QStringLiteral("Module.c.C.forward.0")});
    }

    void aCancelledAlignmentStops()
    {
        const auto result = m_space.compare(Decoder{}.run(), Decoder{.names = foreignNames()}.run());
        std::stop_source stop;
        const TaskContext task{stop.get_token(), [&](const Progress &) { stop.request_stop(); }};
        QVERIFY_THROWS_EXCEPTION(CancelledError, align(result->alignment->target, result->alignment->bench, {}, task));
    }
};

DRIFTSCOPE_TEST(AutomaticPairingTest)
#include "AutomaticPairingTest.moc"
