// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/ComparisonPage.h"
#include "tests/support/Files.h"
#include "tests/support/SmallDecoder.h"
#include "tests/support/TestRegistry.h"
#include "tests/window/WindowDriver.h"
#include "views/rows/Roles.h"
#include "views/tree/TreePane.h"

#include <QAbstractItemModelTester>
#include <QTableWidget>

#include <string>

using namespace driftscope;
using namespace driftscope::test;

namespace {

/// Returns the target's tokens, of which token 2 is the first wrong one.
SmallDecoder::Tokens openWrongPosition(const WindowDriver &driver)
{
    SmallDecoder decoder{.weightSeed = SmallDecoder::findSeedForWrongPosition(2)};
    decoder.writeRun(driver.path("bench").toStdString());
    decoder.wrongPositionStep = 2;
    SmallDecoder::Tokens tokens = decoder.writeRun(driver.path("target").toStdString());
    driver.openBoth();
    return tokens;
}

} // namespace

class GenerationWindowTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void leadsFromOverviewToFaultySourceLine()
    {
        const WindowDriver driver(nullptr);
        const SmallDecoder::Tokens tokens = openWrongPosition(driver);
        QCOMPARE(driver.find<QTableWidget>("generatedTokens").item(0, 2)->text(), QString::number(tokens[0][2]));
        QVERIFY(driver.getText("generationPane").contains(u"Generated token 2 is the first that differs."));

        const std::string tokenizer = "{\"model\": {\"vocab\": {\"<b>&\": " + std::to_string(tokens[0][2]) + "}}}";
        writeFile(driver.path("tokenizer.json").toStdString(), tokenizer);
        driver.saveAs("tokenizer", driver.path("tokenizer.json"));
        auto &table = driver.find<QTableWidget>("generatedTokens");
        QCOMPARE(table.item(0, 2)->text(), u"<b>&");
        QVERIFY(!table.item(0, 2)->toolTip().contains(u"<b>"));

        QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, table.visualItemRect(table.item(0, 2)).center());
        driver.settle();
        QVERIFY(driver.window().page().tree().isVisible());
        QCOMPARE(driver.selectedNode(), u"Torch.argmax.2.forward");
        const qsizetype stepLine = driver.lines("tree").indexOf(u"Decode step 2");
        QCOMPARE(driver.window().page().tree().model()->index(int(stepLine), 0).data(IconRole), int(Status::Origin));
        driver.click("tree", int(stepLine) + 1);
        QCOMPARE(driver.selectedNode(), u"Tensor.__sub__.0.forward");
        QVERIFY(driver.getText("sourcePane").contains(u"generate.py:21"));
        QVERIFY(driver.getText("sourcePane").contains(u"positions = positions - 1"));
    }

    void groupsTreeByStep()
    {
        const WindowDriver driver;
        openWrongPosition(driver);
        driver.window().page().showView(QStringLiteral("tree"));
        TreePane &tree = driver.window().page().tree();
        const QAbstractItemModelTester tester(tree.model());
        tree.setAllExpanded(false);
        QCOMPARE(driver.lines("tree").join(u','),
                 u"Prefill,Decode step 1,Decode step 2,Decode step 3,Decode step 4,Decode step 5");

        driver.click("tree", 1);
        for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Right})
            QTest::keyClick(&tree, key);
        QCOMPARE(driver.selectedNode(), u"Module.body.Decoder.forward.1");
        for (const Qt::Key key : {Qt::Key_Left, Qt::Key_Left})
            QTest::keyClick(&tree, key);
        QCOMPARE(driver.lines("tree").size(), 6);

        driver.select("Functional.embedding.9.forward");
        QCOMPARE(driver.lines("tree").at(tree.currentIndex().row()), u"Functional.embedding.9.forward");
        QCOMPARE(tree.currentIndex().siblingAtColumn(0).data(DepthRole), 3);
        tree.setAllExpanded(true);
        QCOMPARE(std::size_t(driver.lines("tree").size()),
                 driver.workspace().comparison()->alignment->pairs.size() + 6);
    }
};

DRIFTSCOPE_TEST(GenerationWindowTest)
#include "GenerationWindowTest.moc"
