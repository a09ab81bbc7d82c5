// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/mapping/MappingFiles.h"
#include "tests/alignment/Decoder.h"
#include "tests/support/ErrorMessage.h"

using namespace driftscope;
using namespace driftscope::test;

/// Most rules here cross two parts that would otherwise pair straight, so only the rule can explain the result.
class MappingFilesTest : public QObject
{
    Q_OBJECT

    Workspace m_space;

    static DumpWriter twoBranches(const std::string &framework = "pytorch")
    {
        DumpWriter run({.framework = framework});
        const Item x = randomTensor({4}, 1);
        run.enter("net", "Net").in({x});
        const Call &left = run.module("net.left", "Branch").in({x}).out({x});
        run.module("net.right", "Branch").in({x}).out({x});
        run.api(framework == "pytorch" ? "Torch.lerp" : "Functional.blend")
            .in({x, randomTensor({4}, 2)})
            .keyword(framework == "pytorch" ? "weight" : "ratio", 0.5)
            .out({x});
        run.leave().out({x});
        run.backward(left).in({x});
        return run;
    }

    ComparisonPtr mapped(const MappingFiles &files, const std::string &target = "mindspore",
                         const std::string &bench = "pytorch")
    {
        return m_space.compare(twoBranches(target), twoBranches(bench), {.mapping = loadMapping(files)});
    }

    static QStringList getWarnings(const Comparison &comparison)
    {
        QStringList warnings;
        for (const Diagnostic &found : comparison.alignment->diagnostics)
            warnings << toQString(found.file).section(u'/', -1) + u' ' + found.message.toQString();
        return warnings;
    }

    std::string apiFile() const
    {
        return m_space.write(
            "api.yaml",
            "- ms_api: Functional.blend\n  pt_api: Torch.lerp\n"
            "  ms_args: [0, 1, ratio]\n  pt_args: [1, 0, weight]\n  ms_output: [0]\n  pt_output: [0]\n");
    }

private Q_SLOTS:
    void layerMapping()
    {
        const auto result = mapped({.layer = m_space.write("layer.yaml", "Net:\n  left: right (Branch)\n")});
        QCOMPARE(findPartner(*result, "Cell.net.left.Branch.forward.0"), u"Module.net.right.Branch.forward.0");
        QCOMPARE(getCell(*result, "Cell.net.left.Branch.forward.0.output.0", "Pair Reason"), u"mapping");
        QCOMPARE(findPartner(*result, "Cell.net.left.Branch.backward.0"), u"");
        QCOMPARE(getWarnings(*result), QStringList());
    }

    void layerMappingAddsLevelsAndRenamesOperators()
    {
        const std::string file = m_space.write("layer.yaml",
                                               "TopLayer:\n  model: net\nModel:\n  layers.0: h.1._fsdp_wrapped_module\n"
                                               "DecoderLayer:\n  self_attn: mixer\n"
                                               "Attention:\n  sub: fused_mixer\n");
        const auto result
            = m_space.compare(Decoder{.layers = 1}.run(),
                              Decoder{.names = foreignNames(), .wrapsLayers = true, .fusesAttention = true}.run(),
                              {.mapping = loadMapping({.layer = file})});
        QCOMPARE(findPartner(*result, "Module.model.layers.0.DecoderLayer.forward.0"),
                 u"Module.net.h.1._fsdp_wrapped_module.Block.forward.0");
        QCOMPARE(findPartner(*result, "Torch.sub.0.forward"), u"NPU.fused_mixer.1.forward");
        QCOMPARE(getWarnings(*result), QStringList());
    }

    void cellMapping()
    {
        for (const char *text : {"net.left.Branch: net.right.Branch\n", "left: middle\nmiddle: right\n"}) {
            const auto result = mapped({.cell = m_space.write("cell.yaml", text)}, "pytorch", "mindspore");
            QCOMPARE(findPartner(*result, "Module.net.left.Branch.forward.0"), u"Cell.net.right.Branch.forward.0");
            QCOMPARE(getWarnings(*result), QStringList());
        }
    }

    void apiMappingAppliesWhicheverSideIsMindSpore()
    {
        QCOMPARE(findPartner(*mapped({}), "Functional.blend.0.forward"), u"");
        const auto result = mapped({.api = apiFile()});
        QCOMPARE(getCell(*result, "Functional.blend.0.forward.input.0", "Bench Name"), u"Torch.lerp.0.forward.input.1");
        const auto mirrored = mapped({.api = apiFile()}, "pytorch", "mindspore");
        QCOMPARE(getCell(*mirrored, "Torch.lerp.0.forward.input.weight", "Bench Name"),
                 u"Functional.blend.0.forward.input.ratio");
    }

    void apiMappingAsMsprobesManualWritesIt()
    {
        const Mapping mapping = loadMapping(
            {.api = m_space.write("api.yaml", "ms_api: A.a\npt_api: B.b\nms_outputs:\n- 1.10\npt_outputs:\n- 0\n")});
        QCOMPARE(mapping.apis.at(0).slotRules.at(0).target, "1.10");
        QVERIFY(mapping.apis.at(0).slotRules.at(0).role == ValueRole::Output);
    }

    void dataMapping()
    {
        const auto result
            = mapped({.data = m_space.write("data.yaml",
                                            "Cell.net.Net.forward.0.input.0: Torch.lerp.0.forward.input.1\n"
                                            "Cell.net.Net.forward.0.output.0: Torch.lerp.0.forward.input.1\n")});
        for (const char *row : {"Cell.net.Net.forward.0.input.0", "Cell.net.Net.forward.0.output.0"})
            QCOMPARE(getCell(*result, row, "Bench Name"), u"Torch.lerp.0.forward.input.1");
        QCOMPARE(findPartner(*result, "Cell.net.left.Branch.forward.0"), u"Module.net.left.Branch.forward.0");
    }

    void allKindsCombine()
    {
        const auto result
            = mapped({.layer = m_space.write("layer.yaml", "Net:\n  left: right\n"),
                      .cell = m_space.write("cell.yaml", "net.right.Branch: net.left.Branch\n"),
                      .api = apiFile(),
                      .data = m_space.write("data.yaml",
                                            "Cell.net.Net.forward.0.input.0: Module.net.Net.forward.0.output.0\n")});
        QCOMPARE(findPartner(*result, "Cell.net.left.Branch.forward.0"), u"Module.net.right.Branch.forward.0");
        QCOMPARE(findPartner(*result, "Cell.net.right.Branch.forward.0"), u"Module.net.left.Branch.forward.0");
        QCOMPARE(findPartner(*result, "Functional.blend.0.forward"), u"Torch.lerp.0.forward");
        QCOMPARE(getCell(*result, "Cell.net.Net.forward.0.input.0", "Bench Name"),
                 u"Module.net.Net.forward.0.output.0");
        QCOMPARE(getWarnings(*result), QStringList());
    }

    void entriesThatMatchNothingAreReportedWithTheirLine()
    {
        const auto result
            = mapped({.layer = m_space.write("layer.yaml", "Net:\n  left: left\n  # typo\n  rihgt: right\n"),
                      .cell = m_space.write("cell.yaml", "\nDense: Linear\n"),
                      .api = m_space.write("api.yaml", "\n\n- ms_api: Mint.foo\n  pt_api: Torch.lerp\n"),
                      .data = m_space.write("data.yaml", "a.input.0: b.input.0\n"),
                      .pairs = m_space.write("x.vis.config", "{\n\"a\": \"b\"}")});
        QStringList warnings = getWarnings(*result);
        warnings.sort();
        QCOMPARE(warnings.join(u'\n'),
                 u"api.yaml Line 3: the entry \"Mint.foo: Torch.lerp\" matched nothing.\n"
                 "cell.yaml Line 2: the entry \"Dense: Linear\" matched nothing.\n"
                 "data.yaml Line 1: the entry \"a.input.0: b.input.0\" matched nothing.\n"
                 "layer.yaml Line 4: the entry \"rihgt: right\" matched nothing.\n"
                 "x.vis.config Line 2: the entry \"a: b\" matched nothing.");
    }

    void yamlAsPeopleTypeIt_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::newRow("mark and CRLF") << QByteArray("\xef\xbb\xbfNet:\r\n  no: 010\r\n");
        QTest::newRow("comments") << QByteArray("# \xe6\xb3\xa8\n---\nNet:   # a\n\n      no :  010  # b\n...\n");
        QTest::newRow("quotes") << QByteArray("'Net':\n  \"no\": '010'");
        QTest::newRow("one line") << QByteArray("{Net: {no: 010}, Empty: }");
        QTest::newRow("dashes") << QByteArray("Net:\n- no: 010\n");
        QTest::newRow("two documents") << QByteArray("---\n---\nNet:\n  no: 010\n");
        QTest::newRow("anchor") << QByteArray("Net:\n  <<: &shared {no: 010}\n");
        QTest::newRow("UTF-16") << QByteArray("\xff\xfeN\0e\0t\0:\0\n\0 \0n\0o\0:\0 \0"
                                              "0\0"
                                              "1\0"
                                              "0\0",
                                              28);
    }

    void yamlAsPeopleTypeIt()
    {
        QFETCH(QByteArray, text);
        const Mapping mapping = loadMapping({.layer = m_space.write("映 射.yml", text.toStdString())});
        QCOMPARE(mapping.layers.size(), 1U);
        const LayerRule &rule = mapping.layers.front();
        QCOMPARE(toQString(rule.targetClass + ' ' + rule.names.target + ' ' + rule.names.bench), u"Net no 010");
    }

    void malformedFilesNameLineAndCause_data()
    {
        QTest::addColumn<QByteArray>("kind");
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("message");
        const auto add = [](const char *name, const char *kind, const QByteArray &text, const char *message) {
            QTest::newRow(name) << QByteArray(kind) << text << QString::fromUtf8(message);
        };
        add("tab", "layer", "Net:\n\tleft: right\n", "Line 2: Invalid YAML");
        add("open bracket", "cell", "a: b\nc: [d\n", "Invalid YAML");
        add("stray comma", "cell", ",", "Line 1: Invalid YAML");
        add("no space", "cell", "\na:b\n", "Line 2: Expected \"target name: bench name\"");
        add("full-width colon", "cell", "a：b\n", "Line 1: Expected \"target name: bench name\"");
        add("no value", "cell", "a: b\nc:\n", "Line 2: Expected one name");
        add("no key", "cell", "a: b\n: c\n", "A name is missing");
        add("cell file as layers", "layer", "a: b\n", "Line 1: Expected indented");
        add("no counterpart", "api", "- ms_api: a\n", "Line 1: Each entry of an API mapping requires");
        add("uneven", "api", "- ms_api: a\n  pt_api: b\n  ms_args: [0]\n", "Line 3: ms_args and pt_args must");
        add("typo", "api", "- ms_api: a\n  pt_api: b\n  ms_arg: [0]\n", "Line 3: Unknown key \"ms_arg\"");
        add("newer", "cell", "driftscope_pairs: 2\n", "Line 1: These pairs were saved by a newer");
        add("loop", "cell", "a: &x [*x]\n", "Line 1: An alias refers to the value that contains it");
        add("deep", "cell", QByteArray(100'000, '['), "Line 1: Values nest more than 32");
        QByteArray laughs = "a0: &a0 [" + QByteArray(1000, 'x') + "]\n";
        for (int level = 1; level < 12; ++level) {
            const QByteArray name = 'a' + QByteArray::number(level);
            laughs += name + ": &" + name + " [" + ("*a" + QByteArray::number(level - 1) + ',').repeated(9) + "]\n";
        }
        add("aliases", "cell", laughs, "Aliases repeat more than 64 MiB");
    }

    void malformedFilesNameLineAndCause()
    {
        QFETCH(QByteArray, kind);
        QFETCH(QByteArray, text);
        QFETCH(QString, message);
        MappingFiles files;
        (kind == "layer"     ? files.layer
             : kind == "api" ? files.api
                             : files.cell) = m_space.write("bad.yaml", text.toStdString());
        const QString refusal = captureErrorMessage([&] { loadMapping(files); });
        QVERIFY2(refusal.contains(u"bad.yaml: Line ") && refusal.contains(message), qPrintable(refusal));
    }

    void aMissingFileIsRefusedAndAnEmptyOneIsNot()
    {
        QVERIFY(
            captureErrorMessage([&] { loadMapping({.data = m_space.path("absent.yaml")}); }).contains(u"Cannot read"));
        QVERIFY(captureErrorMessage([&] { loadMapping({.data = m_space.path("")}); }).contains(u"directory"));
        QVERIFY(loadMapping({.layer = m_space.write("empty.yaml", "# nothing yet\n")}).empty());
    }
};

DRIFTSCOPE_TEST(MappingFilesTest)
#include "MappingFilesTest.moc"
