// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/Discovery.h"
#include "importers/DumpImporter.h"
#include "tests/importers/ImportFixture.h"

using namespace driftscope;
using namespace driftscope::test;

class CorpusImportTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void everyRealDumpIsWholeAndLinked()
    {
        const std::string corpus = qgetenv("DRIFTSCOPE_PARITY").toStdString();
        if (corpus.empty())
            QSKIP("DRIFTSCOPE_PARITY does not name the unpacked corpus.");
        Diagnostics diagnostics;
        for (const DumpSource &source : discoverDumps(corpus, diagnostics)) {
            const Dump dump = importDump(source);
            QVERIFY2(!reports(dump.diagnostics, Severity::Error, ""), source.file.c_str());
            QCOMPARE(dump.tree.topDown().size(), dump.nodes.size());
            for (const Node &node : dump.nodes) {
                QVERIFY2((node.direction != Direction::Forward) == bool(node.forward), source.file.c_str());
                QVERIFY2(node.isRecomputed == bool(node.original), source.file.c_str());
            }
        }
    }
};

DRIFTSCOPE_TEST(CorpusImportTest)
#include "CorpusImportTest.moc"
