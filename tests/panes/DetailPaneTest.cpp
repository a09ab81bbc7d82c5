// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/details/DetailPane.h"
#include "tests/panes/PaneFixture.h"
#include "tests/support/TestRegistry.h"
#include "views/Theme.h"

#include <QAbstractItemModelTester>
#include <QSignalSpy>
#include <QTextBrowser>
#include <QTreeView>

using namespace driftscope;
using namespace driftscope::test;

class DetailPaneTest : public QObject
{
    Q_OBJECT

    static QString getText(const DetailPane &pane, const char *name)
    {
        return partNamed<QTextBrowser>(pane, name).toPlainText();
    }
    static QTreeView &getValues(const DetailPane &pane)
    {
        return partNamed<QTreeView>(pane, "Inputs, parameters and outputs");
    }

private Q_SLOTS:
    void showsTheNodeAndItsWorstOutput()
    {
        PaneFixture runs;
        DetailPane pane(runs.workspace);
        const QAbstractItemModelTester tester(getValues(pane).model());
        runs.workspace.select(runs.getPair("Torch.mul"));
        QVERIFY(getText(pane, "About the node").contains(u"Torch.mul.0.forward"));
        QVERIFY(getText(pane, "About the node").contains(u"confidence 100%"));
        QCOMPARE(getValues(pane).model()->rowCount(), 4);
        QCOMPARE(getText(pane, "Value"), u"output.1");
        for (const char *expected : {"[2, 3, 4]", "float32", "NaN", "NPU NaN Count", "2 of 24"})
            QVERIFY2(getText(pane, "About the value").contains(QLatin1StringView(expected)), expected);
        QVERIFY(!runs.workspace.selectedRow());

        pane.setPalette(darkPalette());
        QCOMPARE(getText(pane, "Value"), u"output.1");
        runs.workspace.setComparison({}, {});
        QCOMPARE(getValues(pane).model()->rowCount(), 0);
    }

    void choosingATensorSelectsItAndCanAskForTheInspector()
    {
        PaneFixture runs;
        DetailPane pane(runs.workspace);
        pane.show();
        const QSignalSpy requests(&pane, &DetailPane::inspectRequested);
        runs.workspace.select(runs.getPair("Torch.mul"));
        QTreeView &values = getValues(pane);
        QTest::keyClick(&values, Qt::Key_Home);
        QCOMPARE(runs.workspace.selectedRow(),
                 runs.workspace.comparison()->alignment->pairs[runs.getPair("Torch.mul")].rows[0]);
        QVERIFY(getText(pane, "About the value").contains(u"Cosine"));
        QVERIFY(getText(pane, "About the value").contains(u"from Torch.abs"));
        QTest::keyClick(&values, Qt::Key_Return);
        QCOMPARE(requests.size(), 1);
        QTest::keyClick(&values, Qt::Key_Down);
        QTest::keyClick(&values, Qt::Key_Return);
        QCOMPARE(requests.size(), 1);
    }

    void aDifferingArgumentIsStressedAndMarkupStaysText()
    {
        PaneFixture runs;
        const DetailPane pane(runs.workspace);
        runs.workspace.select(runs.getPair("Functional.softmax"));
        QTreeView &values = getValues(pane);
        const auto getCell = [&](const char *name) {
            return values.model()
                ->match(values.model()->index(0, 0), Qt::DisplayRole, QString::fromLatin1(name))
                .value(0)
                .siblingAtColumn(1);
        };
        QCOMPARE(getCell("dim").data().toString(), u"0");
        QVERIFY(getCell("dim").data(Qt::FontRole).value<QFont>().bold());
        QVERIFY(!getCell("label").data(Qt::FontRole).value<QFont>().bold());
        values.setCurrentIndex(getCell("label"));
        QVERIFY(getText(pane, "About the value").contains(u"<b>bold</b>"));
        QVERIFY(getCell("label").data(Qt::ToolTipRole).toString().contains(u"&lt;b&gt;"));
    }

    void saysWhatWasEstimatedOrSkipped()
    {
        PaneFixture runs("statistics");
        const DetailPane pane(runs.workspace);
        runs.workspace.select(runs.getPair("Functional.softmax"));
        QVERIFY(getText(pane, "About the value").contains(u"estimate"));
        runs.workspace.select(runs.getPair("Torch.relu"));
        QVERIFY(getText(pane, "About the node").contains(u"no such node"));
    }

    void aSingleRunHasNoBench()
    {
        PaneFixture runs("tensor", false);
        const DetailPane pane(runs.workspace);
        runs.workspace.select(runs.getPair("Torch.abs"));
        QVERIFY(getValues(pane).isColumnHidden(2));
        QVERIFY(getText(pane, "About the value").contains(u"Maximum"));
        QVERIFY(!getText(pane, "About the value").contains(u"Bench"));
    }
};

DRIFTSCOPE_TEST(DetailPaneTest)
#include "DetailPaneTest.moc"
