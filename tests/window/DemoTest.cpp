// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/ComparisonPage.h"
#include "tests/support/Files.h"
#include "tests/support/TestRegistry.h"
#include "tests/window/WindowDriver.h"
#include "views/source/Editor.h"

#include <QAction>
#include <QFile>
#include <QPushButton>
#include <QTest>

#include <unzip.h>

using namespace driftscope;
using namespace driftscope::test;

namespace {

QByteArray getFirstSheet(const QString &workbook)
{
    const std::unique_ptr<void, int (*)(unzFile)> zip(unzOpen(qPrintable(workbook)), unzClose);
    if (!zip || unzLocateFile(zip.get(), "xl/worksheets/sheet1.xml", 1) != UNZ_OK
        || unzOpenCurrentFile(zip.get()) != UNZ_OK)
        return {};
    QByteArray sheet(1 << 22, '\0');
    sheet.resize(std::max(0, unzReadCurrentFile(zip.get(), sheet.data(), sheet.size())));
    return sheet;
}

void openDemo(const WindowDriver &driver)
{
    QTest::mouseClick(&driver.find<QPushButton>("openDemo"), Qt::LeftButton);
    driver.settle();
}

} // namespace

/// The embedded demo, in whose third block a matrix product has a faulty kernel.
class DemoTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void leadsToTheFaultySourceLine()
    {
        const WindowDriver driver;
        openDemo(driver);
        QVERIFY2(driver.verdict().startsWith(u"Diverged"), qPrintable(driver.verdict()));
        QCOMPARE(driver.selectedNode(), u"Torch.matmul.4.forward");
        QVERIFY(driver.getText("findingCard").contains(u"float64"));
        QVERIFY(driver.getText("sourcePane").contains(u"* self.scale"));
        QVERIFY(driver.getText("sourcePane").contains(u"tiny_gpt.py:20"));

        // The "editor" copies the file that it is given to a name that holds the line.
        setEditorCommand(QStringLiteral("cp %f \"") + driver.path("line%l") + u'"');
        const auto actions = driver.find<QWidget>("sourcePane").findChildren<QAction *>();
        const auto open = std::ranges::find_if(
            actions, [](const QAction *action) { return action->iconText().startsWith(u"Open"); });
        QVERIFY(open != actions.end());
        (*open)->trigger();
        QTRY_VERIFY(QFile(driver.path("line20")).size() > 0);
        QVERIFY(
            toQString(readFile(driver.path("line20").toStdString())).split(u'\n').value(19).contains(u"* self.scale"));
    }

    void filtersToTheErrorsAndExportsThem()
    {
        const WindowDriver driver;
        openDemo(driver);
        driver.trigger("view:table");
        const qsizetype allCount = driver.lines("table").size();
        driver.trigger("showOrigin");
        const QStringList errors = driver.lines("table");
        QVERIFY(errors.size() < allCount / 10);

        driver.click("table", int(errors.indexOf(u"Torch.matmul.4.forward.output.0")));
        const TensorMetrics *metrics
            = driver.workspace().comparison()->measurements->measured(driver.workspace().selectedRow());
        QVERIFY(metrics);
        QVERIFY(std::abs(metrics->all.relativeError() - 0.41) < 0.01);
        QVERIFY(driver.getText("detailPane").contains(u"Cosine"));
        QVERIFY(driver.getText("detailPane").contains(u"0.4"));

        driver.saveAs("exportFilteredXlsx", driver.path("errors.xlsx"));
        QCOMPARE(getFirstSheet(driver.path("errors.xlsx")).count("<row "), errors.size() + 1);
        driver.saveAs("exportCsv", driver.path("all.csv"));
        QVERIFY(std::ranges::count(readFile(driver.path("all.csv").toStdString()), '\n') > allCount);
        driver.saveAs("exportHtml", driver.path("report.html"));
        QVERIFY(readFile(driver.path("report.html").toStdString()).contains("tiny_gpt.py"));
    }

    void writesTheNextSteps()
    {
        const WindowDriver driver;
        openDemo(driver);
        driver.saveAs("config", driver.path("config.json"));
        QVERIFY(readFile(driver.path("config.json").toStdString()).contains("\"tensor\""));
        driver.saveAs("replay", driver.path("replay.py"));
        QVERIFY(readFile(driver.path("replay.py").toStdString()).contains("matmul"));
    }
};

DRIFTSCOPE_TEST(DemoTest)
#include "DemoTest.moc"
