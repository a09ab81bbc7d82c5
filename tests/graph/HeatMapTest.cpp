// SPDX-License-Identifier: GPL-3.0-or-later
#include "views/plots/HeatMap.h"

#include "tests/support/TestRegistry.h"

#include <QSignalSpy>

using namespace driftscope;

class HeatMapTest : public QObject
{
    Q_OBJECT

    static void show(HeatMap &map, QSize size, QPoint marked, Status status)
    {
        HeatGrid grid;
        for (int row = 0; row < size.height(); ++row)
            grid.rows << QString::number(row);
        for (int column = 0; column < size.width(); ++column)
            grid.columns << QString::number(column);
        grid.cells.assign(grid.rows.size() * grid.columns.size(), {Status::Rounding, 0});
        grid.at(marked) = {status, 1};
        grid.at({0, 0}) = {};
        map.setGrid(std::move(grid));
        map.resize(500, 300);
        map.show();
    }

private Q_SLOTS:
    void oneBadCellAmongMillionsIsSeenAndCanBeClicked()
    {
        const QPoint bad(7001, 333);
        HeatMap map;
        show(map, {10'000, 500}, bad, Status::Inherited);
        const QPoint index = map.computeRect(bad).center().toPoint();
        const QImage picture = map.viewport()->grab(QRect(index - QPoint(3, 3), QSize(7, 7))).toImage();
        bool isSeen = false;
        for (int pixel = 0; pixel < 49; ++pixel)
            isSeen |= picture.pixelColor(pixel % 7, pixel / 7) == heatColor({Status::Inherited, 1}, map.palette());
        QVERIFY(isSeen);

        const QSignalSpy spy(&map, &HeatMap::activated);
        QTest::mousePress(map.viewport(), Qt::LeftButton, {}, index);
        QCOMPARE(spy.at(0).at(0).toPoint(), bad);
    }

    void theKeyboardReachesEveryCellButOpensNoBlank()
    {
        HeatMap map;
        show(map, {100, 64}, {41, 17}, Status::Origin);
        const QSignalSpy spy(&map, &HeatMap::activated);
        QTest::keyClick(&map, Qt::Key_Right);
        QTest::keyClick(&map, Qt::Key_Return);
        QVERIFY(map.current() == QPoint(0, 0) && spy.empty());
        for (const Qt::Key key : {Qt::Key_N, Qt::Key_Down, Qt::Key_Left, Qt::Key_Space})
            QTest::keyClick(&map, key);
        QCOMPARE(spy.at(0).at(0).toPoint(), QPoint(40, 18));

        map.zoomBy(8);
        QVERIFY(map.computeRect({40, 18}).width() > 20);
        QTest::keyClick(&map, Qt::Key_End);
        QVERIFY(map.getCellAt(map.computeRect({99, 18}).center()) == QPoint(99, 18));
    }
};

DRIFTSCOPE_TEST(HeatMapTest)
#include "HeatMapTest.moc"
