// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/csv/CsvReader.h"
#include "importers/mapping/MappingFiles.h"
#include "tests/alignment/Decoder.h"

using namespace driftscope;
using namespace driftscope::test;

class CorpusPairingTest : public QObject
{
    Q_OBJECT

    static ComparisonPtr compareCase(const std::string &name, const MappingFiles &files = {})
    {
        const std::string directory = parityCorpus() + '/' + name;
        return compareDirectories(directory + "/target", directory + "/bench", {.mapping = loadMapping(files)});
    }

    /// The pairs of msprobe's graph that the comparison lacks.
    static QStringList missedPairs(const Comparison &comparison, const std::string &graph)
    {
        CsvReader table(FileBytes(parityCorpus() + '/' + graph), "node");
        const std::size_t side = table.requireColumn({"side"});
        const std::size_t node = table.requireColumn({"node"});
        const std::size_t matched = table.requireColumn({"matched"});
        QStringList missed;
        while (table.next()) {
            const NodeId found = comparison.target().findNode(table.text(node));
            if (table.text(side) == "target" && !table.text(matched).empty() && found
                && comparison.target().nodes[found].hasRecord
                && findPartner(comparison, table.text(node)) != toQString(table.text(matched)))
                missed << toQString(table.text(node)) + u' ' + toQString(table.text(matched)) + u' '
                        + findPartner(comparison, table.text(node));
        }
        return missed;
    }

private Q_SLOTS:
    void initTestCase()
    {
        if (parityCorpus().empty())
            QSKIP("DRIFTSCOPE_PARITY does not name the unpacked corpus.");
    }

    void everyKindOfMappingFileGivesMsprobesPairs()
    {
        const std::string directory = parityCorpus() + "/mapping/";
        const MappingFiles all{directory + "layer_mapping.yaml", directory + "cell_mapping.yaml", "",
                               directory + "data_mapping.yaml"};
        for (const MappingFiles &files :
             {MappingFiles(), {.layer = all.layer}, {.cell = all.cell}, {.data = all.data}, all}) {
            const auto result = compareCase("mapping", files);
            QCOMPARE(missedPairs(*result, "mapping/expected/graph_lm.csv"), QStringList());
            QVERIFY(result->alignment->diagnostics.empty());
        }
    }

    void recomputedCallsPairWithTheOnlyRun()
    {
        for (const char *name : {"recompute", "recompute-tensor", "recompute-nonreentrant"}) {
            const auto result = compareCase(name);
            QCOMPARE(unpairedIn(*result), QStringList());
            QVERIFY(std::ranges::count(result->alignment->pairs, PairReason::Recomputed, &AlignedNode::reason) > 10);
            for (const AlignedNode &pair : result->alignment->pairs) {
                if (pair.isPaired() && result->target().nodes[pair.target].hasRecord)
                    QVERIFY(result->target().getModulePath(pair.target) == result->bench().getModulePath(pair.bench));
            }
        }
    }

    void mindSporeNamesPairWithAndWithoutFiles()
    {
        const std::string directory = parityCorpus() + "/mindspore-derived-cross/";
        for (const MappingFiles &files :
             {MappingFiles(), {.cell = directory + "cell_mapping.yaml", .api = directory + "api_mapping.yaml"}}) {
            const auto result = compareCase("mindspore-derived-cross", files);
            QCOMPARE(unpairedIn(*result), QStringList());
            QCOMPARE(missedPairs(*result, "mindspore-derived-cross/expected/graph_lm.csv"), QStringList());
            QCOMPARE(findPartner(*result, "Functional.dense.8.backward"), u"Functional.linear.8.backward");
            QCOMPARE(getOutcome(*result), u"Primitive.act.GeLU.1.forward");
        }
    }

    void upstreamsNpuSamplesPairAsTheirLayerMappingSays()
    {
        const auto result
            = compareCase("upstream-samples", {.layer = parityCorpus() + "/upstream-samples/layer_mapping.yaml"});
        QCOMPARE(findPartner(*result, "Mint.logical_or.0.forward"), u"Tensor.__or__.0.forward");
        QCOMPARE(findPartner(*result, "Mint.cos.0.forward"), u"Torch.cos.0.forward");
        QCOMPARE(findPartner(*result, "Primitive.norm.RmsNorm.0.forward"), u"NPU.npu_rms_norm.0.forward");
        QCOMPARE(getCell(*result, "Functional.flash_attention_score.0.backward.output.1", "Bench Name"),
                 u"NPU.npu_fusion_attention.0.backward.output.1");
        QVERIFY(result->evaluation->findings.empty());
        QCOMPARE(findPartner(*compareCase("upstream-samples"), "Mint.logical_or.0.forward"),
                 u"Tensor.__or__.0.forward");
    }
};

DRIFTSCOPE_TEST(CorpusPairingTest)
#include "CorpusPairingTest.moc"
