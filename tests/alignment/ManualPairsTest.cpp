// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/mapping/SaveMapping.h"
#include "importers/mapping/MappingFiles.h"
#include "tests/alignment/Decoder.h"

using namespace driftscope;
using namespace driftscope::test;

class ManualPairsTest : public QObject
{
    Q_OBJECT

    Workspace m_space;

    static std::string projection(int layer, const std::string &name, const std::string &call = "forward.0")
    {
        return "Module.model.layers." + std::to_string(layer) + ".self_attn." + name + "_proj.Linear." + call;
    }

    ComparisonPtr pairedWith(Mapping mapping, const Decoder &bench = {.hasBackward = true})
    {
        return m_space.compare(Decoder{.hasBackward = true}.run(), bench.run(), {.mapping = std::move(mapping)});
    }

    static QStringList getAllPairs(const Comparison &comparison)
    {
        QStringList pairs;
        for (const AlignedNode &pair : comparison.alignment->pairs)
            pairs << toQString(comparison.target().getName(pair.target)) + u' '
                    + toQString(comparison.bench().getName(pair.bench));
        return pairs;
    }

private Q_SLOTS:
    void aPairTakesItsChildrenAndBackwardAlong()
    {
        const auto result = pairedWith({.manualPairs = {{projection(0, "q"), projection(0, "k")}}});
        QVERIFY(pairNamed(*result, projection(0, "q")).reason == PairReason::Manual);
        QCOMPARE(findPartner(*result, "Functional.linear.0.forward"), u"Functional.linear.1.forward");
        for (const char *call : {"forward.0", "backward.0", "parameters_grad.0"})
            QCOMPARE(findPartner(*result, projection(0, "q", call)), toQString(projection(0, "k", call)));
        QCOMPARE(findPartner(*result, projection(1, "q")), toQString(projection(1, "q")));
    }

    void childrenCanBeSkipped()
    {
        const auto result = pairedWith({.manualPairs = {{projection(0, "q"), projection(0, "k"), false}}});
        QCOMPARE(findPartner(*result, "Functional.linear.0.forward"), u"");
    }

    void oneCorrectionAppliesToAllLayers()
    {
        const auto modules = pairedWith({.manualPairs = {{projection(1, "q"), projection(1, "k"), true, true}}});
        QCOMPARE(findPartner(*modules, projection(0, "q")), toQString(projection(0, "k")));

        const ManualPair calls{"Torch.sub.0.forward", "NPU.fused_mixer.0.forward", true, true};
        const auto result = pairedWith({.manualPairs = {calls}}, {.fusesAttention = true, .hasBackward = true});
        QCOMPARE(findPartner(*result, "Torch.sub.1.backward"), u"NPU.fused_mixer.1.backward");
    }

    void unpairingHoldsAndTheLastDecisionWins()
    {
        Mapping mapping{.manualPairs = {{projection(0, "q"), ""}, {"", projection(0, "q")}}};
        const auto apart = pairedWith(mapping);
        for (const char *call : {"forward.0", "backward.0", "parameters_grad.0"})
            QCOMPARE(findPartner(*apart, projection(0, "q", call)), u"");
        QCOMPARE(findPartner(*apart, "Functional.linear.0.forward"), u"");

        mapping.manualPairs.push_back({projection(0, "q"), projection(0, "q")});
        const auto again = pairedWith(mapping);
        QCOMPARE(unpairedIn(*again), QStringList());
    }

    void tensorsOfANewPairAreMeasuredAtOnce()
    {
        const std::string dump = Decoder{.options = {.task = "tensor"}, .layers = 1}.run().write(m_space.path("run"));
        const ComparisonPipeline run({.target = dump, .bench = dump});
        const ComparisonPtr before = run.compare(0);
        const ComparisonPtr after
            = run.withMapping({.manualPairs = {{projection(0, "q"), projection(0, "k")}}}).realign(*before);
        const std::string row = projection(0, "q") + ".output.0";
        QVERIFY(getCell(*after, row, "MaxAbsErr").toDouble() > 0.1);
        QCOMPARE(getCell(*run.realign(*after), row, "MaxAbsErr"), u"0.0");
    }

    void savedPairsReadBackTheSame()
    {
        const Decoder bench{.names = foreignNames(), .fusesAttention = true, .hasBackward = true};
        const Mapping mapping{.manualPairs
                              = {{"Torch.sub.0.forward", "NPU.fused_mixer.0.forward", false, true},
                                 {"Module.lm_head.Linear.forward.0", ""},
                                 {projection(0, "q"), "Module.net.h.0.mixer.wk.Projection.forward.0", true, true}}};
        const auto first = pairedWith(mapping, bench);
        const std::string file = m_space.path("pairs.yaml");
        saveMapping(file, *first->alignment, mapping);

        const Mapping saved = loadMapping({.pairs = file});
        const auto second = pairedWith(saved, bench);
        QCOMPARE(getAllPairs(*second), getAllPairs(*first));
        QVERIFY(pairNamed(*second, projection(1, "v")).reason == PairReason::Mapping);
        QVERIFY(second->alignment->diagnostics.empty());

        saveMapping(file, *second->alignment, saved);
        QCOMPARE(getAllPairs(*pairedWith(loadMapping({.layer = file}), bench)), getAllPairs(*first));
    }

    void awkwardNamesSurviveSaving()
    {
        const Mapping mapping{.manualPairs = {{"null", "a: b # 层\n\"c\""}, {"~", "*x"}}};
        saveMapping(m_space.path("pairs.yaml"), *pairedWith({})->alignment, mapping);
        const Mapping saved = loadMapping({.pairs = m_space.path("pairs.yaml")});
        QCOMPARE(saved.savedPairs.size(), 2U);
        QVERIFY(saved.savedPairs[0].pair == mapping.manualPairs[0]
                && saved.savedPairs[1].pair == mapping.manualPairs[1]);
    }

    void theViewersPairsAreRead()
    {
        const std::string file = m_space.write("x_0_0.vis.config",
                                               "{\"" + projection(0, "q", "backward.0") + "\":\""
                                                   + projection(0, "v", "backward.0") + "\"}");
        QCOMPARE(findPartner(*pairedWith(loadMapping({.pairs = file})), projection(0, "q")),
                 toQString(projection(0, "v")));
    }
};

DRIFTSCOPE_TEST(ManualPairsTest)
#include "ManualPairsTest.moc"
